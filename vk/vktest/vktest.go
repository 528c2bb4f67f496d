//go:build vulkan

// Package vktest lets tests stand in for the driver. It exists only with -tags vulkan, and is not part of the API.
package vktest

import (
	"slices"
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
	earlier []func(Call) int32
}

// Real has the stand-in that was there before answer the call, or else the driver.
func (c Call) Real() int32 {
	if last := len(c.earlier) - 1; last >= 0 {
		standIn := c.earlier[last]
		c.earlier = c.earlier[:last]
		return standIn(c)
	}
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
	standIns  = map[string][]func(Call) int32{} // oldest first
	callbacks = map[entry]uintptr{}             // which are never freed
)

func init() { abi.Intercept = intercept }

// Replace has standIn answer some commands, for the instances and devices that open until the test ends.
func Replace(t testing.TB, standIn func(Call) int32, commands ...string) {
	mu.Lock()
	defer mu.Unlock()
	for _, command := range commands {
		standIns[command] = append(slices.Clip(standIns[command]), standIn)
	}
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, command := range commands {
			standIns[command] = standIns[command][:len(standIns[command])-1]
		}
	})
}

func intercept(command string, address uintptr) uintptr {
	mu.Lock()
	defer mu.Unlock()
	if len(standIns[command]) == 0 {
		return address
	}
	key := entry{command, address}
	if callbacks[key] == 0 {
		callbacks[key] = dl.Callback(func(a, b, c, d, e, f uintptr) uintptr {
			mu.Lock()
			call := Call{command, [...]uintptr{a, b, c, d, e, f}, address, standIns[command]}
			mu.Unlock()
			return uintptr(call.Real())
		})
	}
	return callbacks[key]
}
