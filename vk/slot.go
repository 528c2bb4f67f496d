package vk

import (
	"math/bits"
	"slices"

	"github.com/vkann/vkann/vk/internal/abi"
)

const (
	workStages = abi.PipelineStageDrawIndirectBit | abi.PipelineStageComputeShaderBit | abi.PipelineStageTransferBit
	workWrites = abi.AccessShaderWriteBit | abi.AccessTransferWriteBit
	workAccess = workWrites | abi.AccessShaderReadBit | abi.AccessUniformReadBit | abi.AccessIndirectCommandReadBit | abi.AccessTransferReadBit
)

// slot holds all that one submission in flight needs. Its Vulkan objects are made on first use.
type slot struct {
	device *Device
	index  int
	busy   bool

	work, uploads commandBuffer
	uploaded      abi.Semaphore
	fence         abi.Fence
	descriptors   descriptors
	clock         clock
	staging       [2]*Buffer // by direction
	encoded       encoding
}

// encoding says what a slot's command buffers hold, without keeping the list's data alive.
type encoding struct {
	id       uint64
	length   int // a list only grows
	routes   []route
	repeated bool // the list had been submitted before
}

func (s *slot) holds(c *Commands) bool {
	return s.encoded.id == c.id && s.encoded.length == len(c.list)
}

// open makes what is missing, since an earlier call may have failed part way.
func (s *slot) open() error {
	d := s.device
	if err := s.work.open(d, d.physical.queueFamily); err != nil {
		return err
	}
	if s.fence == 0 {
		if err := check("vkCreateFence", d.api.CreateFence(d.handle, &abi.FenceCreateInfo{SType: abi.TypeFenceCreateInfo}, nil, &s.fence)); err != nil {
			return err
		}
	}
	if d.queue.uploads == 0 || s.uploaded != 0 {
		return nil
	}
	if err := s.uploads.open(d, d.physical.uploadFamily); err != nil {
		return err
	}
	return check("vkCreateSemaphore", d.api.CreateSemaphore(d.handle, &abi.SemaphoreCreateInfo{SType: abi.TypeSemaphoreCreateInfo}, nil, &s.uploaded))
}

func (s *slot) stagingBuffer(dir direction, size int) (_ *Buffer, err error) {
	if old := s.staging[dir]; old != nil {
		if old.size >= size {
			return old, nil
		}
		old.destroy()
	}
	s.encoded = encoding{}
	where := [...]placement{upload: uploadPlacement, download: downloadPlacement}[dir]
	s.staging[dir], err = s.device.newBuffer(1<<bits.Len(uint(size-1)), where)
	return s.staging[dir], err
}

// encode fills the command buffers, unless they already hold the same.
func (s *slot) encode(c *Commands, routes []route, resolved resolvedList) error {
	if !s.holds(c) || !slices.Equal(s.encoded.routes, routes) {
		s.encoded = encoding{}
		if len(resolved.uploads) > 0 {
			if err := s.uploads.record(s.device, func() error { return s.encodeUploads(resolved.uploads) }); err != nil {
				return err
			}
		}
		if err := s.work.record(s.device, func() error { return s.encodeWork(resolved.work) }); err != nil {
			return err
		}
	}
	s.encoded, c.submitted = encoding{c.id, len(c.list), routes, c.submitted}, true
	return nil
}

func (s *slot) encodeUploads(uploads []copyCommand) error {
	for _, c := range uploads {
		c.encodeIn(s.device, s.uploads.handle)
	}
	return nil
}

func (s *slot) encodeWork(list []command) error {
	d, commands := s.device, s.work.handle
	if err := s.descriptors.reset(); err != nil {
		return err
	}
	if err := s.clock.start(commands); err != nil {
		return err
	}
	var pending hazards
	for _, cmd := range list {
		if pending.needBarrier(cmd.accesses()) {
			s.barrier(workStages, workAccess)
		}
		if err := cmd.encode(s); err != nil {
			return err
		}
	}
	s.barrier(workStages, workAccess)
	s.clock.mark(commands, endQuery)
	d.api.CmdFillBuffer(commands, d.queue.completed.handle, uint64(4*s.index), 4, 1)
	// The last barrier serves the host, and the next submission.
	s.barrier(workStages|abi.PipelineStageHostBit, workAccess|abi.AccessHostReadBit)
	return nil
}

// barrier finishes all earlier work and makes its writes visible to the given stages.
func (s *slot) barrier(stages, access uint32) {
	memory := abi.MemoryBarrier{SType: abi.TypeMemoryBarrier, SrcAccessMask: workWrites, DstAccessMask: access}
	s.device.api.CmdPipelineBarrier(s.work.handle, workStages, stages, 0, 1, &memory, 0, nil, 0, nil)
}

func (s *slot) close(d *Device) {
	d.api.DestroyCommandPool(d.handle, s.work.pool, nil)
	d.api.DestroyCommandPool(d.handle, s.uploads.pool, nil)
	d.api.DestroySemaphore(d.handle, s.uploaded, nil)
	d.api.DestroyFence(d.handle, s.fence, nil)
	s.descriptors.close()
	s.clock.close()
}

// commandBuffer is alone in its pool, so that it can be reset while others run.
type commandBuffer struct {
	pool   abi.CommandPool
	handle abi.CommandBuffer
}

func (b *commandBuffer) open(d *Device, family uint32) error {
	if b.pool == 0 {
		info := abi.CommandPoolCreateInfo{SType: abi.TypeCommandPoolCreateInfo, QueueFamilyIndex: family}
		if err := check("vkCreateCommandPool", d.api.CreateCommandPool(d.handle, &info, nil, &b.pool)); err != nil {
			return err
		}
	}
	if b.handle != 0 {
		return nil
	}
	info := abi.CommandBufferAllocateInfo{SType: abi.TypeCommandBufferAllocateInfo, CommandPool: b.pool, CommandBufferCount: 1}
	return check("vkAllocateCommandBuffers", d.api.AllocateCommandBuffers(d.handle, &info, &b.handle))
}

func (b *commandBuffer) record(d *Device, contents func() error) error {
	if err := check("vkResetCommandPool", d.api.ResetCommandPool(d.handle, b.pool, 0)); err != nil {
		return err
	}
	if err := check("vkBeginCommandBuffer", d.api.BeginCommandBuffer(b.handle, &abi.CommandBufferBeginInfo{SType: abi.TypeCommandBufferBeginInfo})); err != nil {
		return err
	}
	if err := contents(); err != nil {
		return err
	}
	return check("vkEndCommandBuffer", d.api.EndCommandBuffer(b.handle))
}
