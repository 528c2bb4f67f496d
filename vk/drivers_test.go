//go:build vulkan

package vk

import (
	"errors"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/vktest"
)

func TestARejectedPipelineCacheIsLeftOut(t *testing.T) {
	saved := expect.Must(open(t, Options{}).PipelineCache())
	for name, atCreation := range map[string]bool{"as it is created": true, "as it is used": false} {
		t.Run(name, func(t *testing.T) {
			failures := vktest.RejectSavedPipelines(t, atCreation)
			commands, result := chain(open(t, Options{PipelineCache: saved}), 2)
			expect.Must(0, commands.Run())
			holds(t, result, 4, 5, 6)
			expect.Equal(t, *failures, 1)
		})
	}
}

func TestAFullHeapGivesWayToTheNextMemoryType(t *testing.T) {
	const size = 2 * blockSize
	vktest.PoseAsGPU(t)
	used := vktest.SplitMemory(t, 2*size, 2*size)
	d := open(t, Options{})
	first, second := expect.Must(d.NewBuffer(size)), expect.Must(d.NewBuffer(size))
	if used[0] != 2*size || used[1] > blockSize {
		t.Errorf("with room in the device's heap, the heaps hold %v", *used)
	}
	third, commands := expect.Must(d.NewBuffer(size)), d.NewCommands()
	commands.Write(first.Range(0, 8), Bytes([]float32{1, 2}))
	commands.Copy(third.Range(0, 8), first.Range(0, 8))
	expect.Must(0, commands.Run())
	holds(t, third, 1, 2)
	if _, err := d.NewBuffer(size); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("with both heaps full: %v", err)
	}
	second.Close()
	expect.Must(d.NewBuffer(size))
	if used[0] != 2*size {
		t.Errorf("once the device's heap has room again, the heaps hold %v", *used)
	}
}
