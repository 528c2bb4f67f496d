//go:build vulkan

package vktest

import (
	"bytes"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// DropLastWorkgroup leaves out the last workgroup along x of each dispatch of some SPIR-V modules, or of all if none is given.
// It returns a count of the dispatches that it has cut.
func DropLastWorkgroup(t testing.TB, modules ...[]byte) *int {
	var mu sync.Mutex
	faultyModules, faultyPipelines, faultyBound, cut := map[abi.ShaderModule]bool{}, map[abi.Pipeline]bool{}, map[uintptr]bool{}, new(int)
	locked := func(command string, standIn func(Call) int32) {
		Replace(t, func(c Call) int32 {
			mu.Lock()
			defer mu.Unlock()
			return standIn(c)
		}, command)
	}
	locked("vkCreateShaderModule", func(c Call) int32 {
		info, result := pointer[abi.ShaderModuleCreateInfo](c, 1), c.Real()
		code := unsafe.Slice((*byte)(unsafe.Pointer(info.PCode)), info.CodeSize)
		faultyModules[*pointer[abi.ShaderModule](c, 3)] = len(modules) == 0 || slices.ContainsFunc(modules, func(m []byte) bool { return bytes.Equal(m, code) })
		return result
	})
	locked("vkCreateComputePipelines", func(c Call) int32 {
		result := c.Real()
		faultyPipelines[*pointer[abi.Pipeline](c, 5)] = faultyModules[pointer[abi.ComputePipelineCreateInfo](c, 3).Stage.Module]
		return result
	})
	locked("vkCmdBindPipeline", func(c Call) int32 {
		faultyBound[c.Args[0]] = faultyPipelines[abi.Pipeline(c.Args[2])]
		return c.Real()
	})
	locked("vkCmdDispatch", func(c Call) int32 {
		if faultyBound[c.Args[0]] {
			c.Args[1] = uintptr(uint32(c.Args[1]) - 1)
			*cut++
		}
		return c.Real()
	})
	return cut
}

// DropAllWork makes the device infinitely fast, and its results meaningless. It keeps only the fills and copies of a few words, such as
// the one that marks a submission's end.
func DropAllWork(t testing.TB) {
	const fewBytes = 16
	Replace(t, func(Call) int32 { return 0 }, "vkCmdDispatch")
	Replace(t, func(c Call) int32 {
		size := uint64(c.Args[3])
		if c.Command == "vkCmdCopyBuffer" {
			size = pointer[abi.BufferCopy](c, 4).Size
		}
		if size > fewBytes {
			return 0
		}
		return c.Real()
	}, "vkCmdFillBuffer", "vkCmdCopyBuffer")
}
