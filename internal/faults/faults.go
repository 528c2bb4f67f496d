// Package faults lets tests make Vulkan calls fail.
package faults

// Intercept, if a test sets it, may replace the address of each of a device's commands as the device opens.
var Intercept func(command string, address uintptr) uintptr
