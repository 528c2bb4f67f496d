//go:build glfw

package vk

import (
	"image"
	"runtime"
	"slices"

	"github.com/vkann/vkann/vk/internal/abi"
)

// fill paints the canvas, and copies it to an image.
func (s *Screen) fill(idle *slot, to abi.Image, paint func(*image.NRGBA)) error {
	staging, err := idle.stagingBuffer(upload, len(s.canvas.Pix))
	if err != nil {
		return err
	}
	paint(s.canvas)
	for i, pixels := 0, s.canvas.Pix; i < len(pixels) && slices.Contains(blueFirst, s.format.Format); i += 4 {
		pixels[i], pixels[i+2] = pixels[i+2], pixels[i]
	}
	copy(staging.mapped, s.canvas.Pix)
	commands := s.device.NewCommands()
	commands.list = []command{imageCopy{s, staging, to}}
	return s.device.queue.run(commands)
}

func (s *Screen) present(index uint32) abi.Result {
	var pins runtime.Pinner
	defer pins.Unpin()
	return s.chains.QueuePresentKHR(s.device.queue.work, &abi.PresentInfoKHR{
		SType: abi.TypePresentInfoKHR, SwapchainCount: 1, PSwapchains: pinned(&pins, new(s.chain)), PImageIndices: pinned(&pins, &index),
	})
}

// imageCopy leaves a swapchain's image ready to be presented.
type imageCopy struct {
	screen *Screen
	from   *Buffer
	to     abi.Image
}

func (imageCopy) validate(*Device) error { return nil }

func (imageCopy) accesses() []access { return nil }

func (c imageCopy) encode(s *slot) error {
	const ignored = 1<<32 - 1
	move := func(from, to, before, after uint32) {
		s.device.api.CmdPipelineBarrier(s.work.handle, abi.PipelineStageTransferBit, abi.PipelineStageTransferBit, 0, 0, nil, 0, nil, 1, &abi.ImageMemoryBarrier{
			SType: abi.TypeImageMemoryBarrier, SrcAccessMask: before, DstAccessMask: after, OldLayout: from, NewLayout: to,
			SrcQueueFamilyIndex: ignored, DstQueueFamilyIndex: ignored, Image: c.to,
			SubresourceRange: abi.ImageSubresourceRange{AspectMask: abi.ImageAspectColorBit, LevelCount: 1, LayerCount: 1},
		})
	}
	size := c.screen.canvas.Rect.Size()
	move(abi.ImageLayoutUndefined, abi.ImageLayoutTransferDstOptimal, 0, abi.AccessTransferWriteBit)
	c.screen.chains.CmdCopyBufferToImage(s.work.handle, c.from.handle, c.to, abi.ImageLayoutTransferDstOptimal, 1, &abi.BufferImageCopy{
		ImageSubresource: abi.ImageSubresourceLayers{AspectMask: abi.ImageAspectColorBit, LayerCount: 1},
		ImageExtent:      abi.Extent3D{Width: uint32(size.X), Height: uint32(size.Y), Depth: 1},
	})
	move(abi.ImageLayoutTransferDstOptimal, abi.ImageLayoutPresentSrcKhr, abi.AccessTransferWriteBit, 0)
	return nil
}
