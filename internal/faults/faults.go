// Package faults lets tests make Vulkan calls fail.
package faults

// Intercept is set by a test, and may replace the address of each of a device's commands as the device opens.
var Intercept func(command string, address uintptr) uintptr
