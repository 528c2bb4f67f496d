package nets

import (
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// Errors to test for with [errors.Is]. A call that is cancelled returns its context's error.
var (
	// ErrInvalid means that a net or a product cannot take the data or the settings that it was given.
	ErrInvalid = invalid.Err
	// ErrClosed means that a device, a classifier or a device's matrix was used after Close.
	ErrClosed = vk.ErrClosed

	// ErrDeviceName means that a name is none of those that [Open] takes.
	ErrDeviceName = errors.New("want auto, vulkan, vulkan:N, cpu or ref")
	// ErrUnavailable means that there is no Vulkan loader, driver or device.
	ErrUnavailable = vk.ErrUnavailable
	// ErrOutOfMemory leaves the device usable, for smaller work.
	ErrOutOfMemory = vk.ErrOutOfMemory
	// ErrDeviceLost is permanent: close the device and open it again. Models stay valid.
	ErrDeviceLost = vk.ErrDeviceLost
	// ErrWrongResults means that a Vulkan device failed a check against the reference, and is no longer trusted.
	ErrWrongResults = kernel.ErrWrongResults

	// These come from loading a model.
	ErrNotModel = errors.New("not a vkann model")
	ErrDamaged  = errors.New("the model is damaged")
	ErrNewer    = errors.New("the model needs a newer vkann")
)
