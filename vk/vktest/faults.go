//go:build vulkan

package vktest

import (
	"bytes"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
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

// DropAllWork makes the device infinitely fast, and its results meaningless. It keeps only the first words of a fill, and copies
// of a few words. Those are the counts that the host waits on.
func DropAllWork(t testing.TB) {
	const fewBytes = 16
	ignore(t, "vkCmdDispatch", "vkCmdPipelineBarrier", "vkCmdBindPipeline", "vkCmdBindDescriptorSets", "vkCmdPushConstants")
	Replace(t, func(c Call) int32 {
		c.Args[3] = min(c.Args[3], fewBytes)
		return c.Real()
	}, "vkCmdFillBuffer")
	Replace(t, func(c Call) int32 {
		if pointer[abi.BufferCopy](c, 4).Size > fewBytes {
			return 0
		}
		return c.Real()
	}, "vkCmdCopyBuffer")
}

// ignore puts a harmless C function in place of some commands, since a callback into Go would take longer than a driver does.
func ignore(t testing.TB, commands ...string) {
	libc, err := dl.Open("libc.so.6")
	if err != nil {
		t.Fatal(err)
	}
	harmless, err := libc.Symbol("abs")
	if err != nil {
		t.Fatal(err)
	}
	abi.Intercept = func(command string, address uintptr) uintptr {
		if slices.Contains(commands, command) {
			return harmless
		}
		return intercept(command, address)
	}
	t.Cleanup(func() { abi.Intercept = intercept })
}
