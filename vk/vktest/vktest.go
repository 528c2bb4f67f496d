//go:build vulkan

// Package vktest lets tests stand in for the driver. It exists only with -tags vulkan, and is not part of the API.
package vktest

import (
	"sync"
	"testing"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
	"github.com/vkann/vkann/vk/internal/abi"
)

// Values of VkResult.
const (
	OutOfDeviceMemory    = -2
	InitializationFailed = -3
	DeviceLost           = -4
)

// Call is one call of a Vulkan command that has at most six arguments.
type Call struct {
	Command string
	Args    [6]uintptr
	address uintptr
}

// Real has the driver answer the call.
func (c Call) Real() int32 {
	result := dl.Call(c.address, c.Args[:]...)
	return int32(result)
}

// pointer views an argument as a pointer.
func pointer[T any](c Call, index int) *T { return *(**T)(unsafe.Pointer(&c.Args[index])) }

type entry struct {
	command string
	address uintptr
}

var (
	mu        sync.Mutex
	standIns  = map[string]func(Call) int32{}
	callbacks = map[entry]uintptr{} // which are never freed
)

func init() { abi.Intercept = intercept }

// Replace has standIn answer some commands, for the instances and devices that open until the test ends.
func Replace(t testing.TB, standIn func(Call) int32, commands ...string) {
	mu.Lock()
	defer mu.Unlock()
	for _, command := range commands {
		standIns[command] = standIn
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, command := range commands {
			delete(standIns, command)
		}
	})
}

func intercept(command string, address uintptr) uintptr {
	mu.Lock()
	defer mu.Unlock()
	if standIns[command] == nil || address == 0 {
		return address
	}
	key := entry{command, address}
	if callbacks[key] == 0 {
		callbacks[key] = dl.Callback(func(a, b, c, d, e, f uintptr) uintptr {
			mu.Lock()
			standIn := standIns[command]
			mu.Unlock()
			if standIn == nil {
				standIn = Call.Real
			}
			return uintptr(standIn(Call{command, [...]uintptr{a, b, c, d, e, f}, address}))
		})
	}
	return callbacks[key]
}
