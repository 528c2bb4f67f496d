// Package vk is a thin Vulkan compute runtime that needs no cgo. It runs any
// compute shader whose resources are storage and uniform buffers in descriptor
// set 0, on Vulkan 1.1 and needs no optional features.
//
// Open a [Device], fill a [Buffer], build a [Pipeline] from SPIR-V, record
// dispatches in [Commands] and run them. Barriers are derived from what each
// shader may read and write. [Commands.Submit] lets the host go on while the
// device works. Sizes and offsets are in bytes.
//
// Devices, buffers and pipelines are safe for concurrent use: calls on one
// device take turns. A Commands value belongs to one goroutine at a time.
package vk
