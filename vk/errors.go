package vk

import (
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/dl"
	"github.com/vkann/vkann/vk/internal/abi"
)

// Errors to test for with [errors.Is].
var (
	// ErrUnavailable means that there is no Vulkan loader, driver or usable device.
	ErrUnavailable = errors.New("no Vulkan device")
	// ErrOutOfMemory means that the device or its driver ran out of memory.
	ErrOutOfMemory = errors.New("out of device memory")
	// ErrDeviceLost is permanent: close the device and open it again.
	ErrDeviceLost = errors.New("the Vulkan device was lost (a driver reset or fault); open it again")
	// ErrClosed means that a device, buffer or pipeline was used after Close.
	ErrClosed = errors.New("used after Close")
)

const memoryHint = "close other programs that use the device, or use less data, a smaller model or the cpu device"

// resultError is a Vulkan command's failure.
type resultError struct {
	command string
	result  abi.Result
}

func (e resultError) Error() string {
	if errors.Is(e, ErrOutOfMemory) {
		return fmt.Sprintf("%v (%s: %v); %s", ErrOutOfMemory, e.command, e.result, memoryHint)
	}
	if cause := e.Unwrap(); cause != nil {
		return fmt.Sprintf("%v (%s: %v)", cause, e.command, e.result)
	}
	return fmt.Sprintf("%s: %v", e.command, e.result)
}

func (e resultError) Unwrap() error {
	switch e.result {
	case abi.ErrorOutOfHostMemory, abi.ErrorOutOfDeviceMemory, abi.ErrorTooManyObjects:
		return ErrOutOfMemory
	case abi.ErrorDeviceLost:
		return ErrDeviceLost
	}
	return nil
}

func check(command string, result abi.Result) error {
	if result >= abi.Success {
		return nil
	}
	return resultError{command, result}
}

func unavailable(cause error) error {
	if !dl.Available {
		return fmt.Errorf("%w: Vulkan was %w; use the cpu device", ErrUnavailable, cause)
	}
	return fmt.Errorf("%w (%w); %s", ErrUnavailable, cause, abi.InstallHint)
}
