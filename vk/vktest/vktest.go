//go:build vulkan

// Package vktest lets tests stand in for the driver. It exists only with -tags vulkan, and is not part of the API.
package vktest

import (
	"testing"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Intercept has replace choose the address of each command of the devices that open until the test ends.
func Intercept(t testing.TB, replace func(command string, address uintptr) uintptr) {
	abi.Intercept = replace
	t.Cleanup(func() { abi.Intercept = nil })
}
