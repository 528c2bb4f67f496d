package nets

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cpuref"
	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
)

// Device is where a net computes. It is safe for concurrent use.
type Device kernel.Handle

// Open opens a device by name:
//
//	auto      the best hardware GPU, or else cpu; a GPU that does not open is a warning through log/slog
//	vulkan    the best Vulkan device, a software one included, or an error
//	vulkan:N  the Vulkan device at index N of [github.com/vkann/vkann/vk.Devices]
//	cpu       all of the host's cores
//	ref       the slow float64 reference
//
// A Vulkan device keeps its compiled shaders and its tuning in the user's cache folder. $VKANN_CACHE names another, or is "off".
func Open(name string) (*Device, error) {
	backend, err := openBackend(name)
	if err != nil {
		return nil, err
	}
	return (*Device)(kernel.NewHandle(backend)), nil
}

func openBackend(name string) (kernel.Backend, error) {
	switch name {
	case "cpu":
		return cpu.New(), nil
	case "ref":
		return cpuref.New(), nil
	case "vulkan":
		return openVulkan(0)
	case "auto":
		return openBest(), nil
	}
	if number, ok := strings.CutPrefix(name, "vulkan:"); ok {
		if index, err := strconv.ParseUint(number, 10, 16); err == nil {
			return openVulkan(int(index))
		}
	}
	return nil, fmt.Errorf("device %q: %w", name, ErrDeviceName)
}

func openBest() kernel.Backend {
	if !vulkan.HasGPU() {
		return cpu.New()
	}
	gpu, err := openVulkan(0)
	if err != nil {
		slog.Warn("vkann: the GPU does not open, so the cpu device is used", "error", err)
		return cpu.New()
	}
	return gpu
}

// openVulkan applies the debugging switches in $VKANN_VULKAN.
func openVulkan(index int) (kernel.Backend, error) {
	options, err := vulkan.ParseSwitches(os.Getenv("VKANN_VULKAN"))
	if err != nil {
		return nil, err
	}
	options.CacheFolder = cacheFolder()
	return vulkan.Open(index, options)
}

func cacheFolder() string {
	switch folder := os.Getenv("VKANN_CACHE"); folder {
	case "":
		if user, err := os.UserCacheDir(); err == nil {
			return filepath.Join(user, "vkann")
		}
	case "off":
	default:
		return folder
	}
	return ""
}

// Name says which device this is. Its first word is a name that [Open] takes.
func (d *Device) Name() string { return (*kernel.Handle)(d).Name() }

// Close frees the device and all that is on it. Models stay valid. Closing again does nothing.
func (d *Device) Close() error { return (*kernel.Handle)(d).Close() }
