package vk

import (
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/vkann/vkann/vk/internal/abi"
)

const (
	workStages = abi.PipelineStageComputeShaderBit | abi.PipelineStageTransferBit
	workWrites = abi.AccessShaderWriteBit | abi.AccessTransferWriteBit
	workAccess = workWrites | abi.AccessShaderReadBit | abi.AccessUniformReadBit | abi.AccessTransferReadBit
)

// queue encodes and runs one submission at a time, under the device's lock.
type queue struct {
	device      *Device
	handle      abi.Queue
	pool        abi.CommandPool
	commands    abi.CommandBuffer
	fence       abi.Fence
	descriptors descriptors
	clock       clock

	// A wait on a lost device may report success, so each submission ends by writing its serial number to this buffer.
	lastCompleted *Buffer
	serial        uint32
}

func (q *queue) open(d *Device) (err error) {
	*q = queue{device: d, descriptors: descriptors{device: d}, clock: clock{device: d}}
	d.api.GetDeviceQueue(d.handle, d.physical.queueFamily, 0, &q.handle)
	if err := check("vkCreateCommandPool", d.api.CreateCommandPool(d.handle, &abi.CommandPoolCreateInfo{
		SType: abi.TypeCommandPoolCreateInfo, QueueFamilyIndex: d.physical.queueFamily,
	}, nil, &q.pool)); err != nil {
		return err
	}
	if err := check("vkAllocateCommandBuffers", d.api.AllocateCommandBuffers(d.handle, &abi.CommandBufferAllocateInfo{
		SType: abi.TypeCommandBufferAllocateInfo, CommandPool: q.pool, CommandBufferCount: 1,
	}, &q.commands)); err != nil {
		return err
	}
	if err := check("vkCreateFence", d.api.CreateFence(d.handle, &abi.FenceCreateInfo{SType: abi.TypeFenceCreateInfo}, nil, &q.fence)); err != nil {
		return err
	}
	q.lastCompleted, err = d.newBuffer(4, downloadPlacement)
	if err == nil {
		clear(q.lastCompleted.mapped)
	}
	return err
}

// submit runs valid commands, waits, and returns their timestamps.
func (q *queue) submit(list []command) ([]time.Duration, error) {
	if err := q.encode(list); err != nil {
		return nil, err
	}
	d := q.device
	if err := check("vkResetFences", d.api.ResetFences(d.handle, 1, &q.fence)); err != nil {
		return nil, err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	info := abi.SubmitInfo{SType: abi.TypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: pinned(&pins, &q.commands)}
	if err := check("vkQueueSubmit", d.api.QueueSubmit(q.handle, 1, &info, q.fence)); err != nil {
		return nil, err
	}
	if err := check("vkWaitForFences", d.api.WaitForFences(d.handle, 1, &q.fence, 1, math.MaxUint64)); err != nil {
		// The work may still be running, so nothing that it uses can be used again.
		return nil, fmt.Errorf("%w: %w", ErrDeviceLost, err)
	}
	if binary.LittleEndian.Uint32(q.lastCompleted.mapped) != q.serial {
		return nil, fmt.Errorf("%w: a submission ended early", ErrDeviceLost)
	}
	return q.clock.read()
}

func (q *queue) encode(list []command) error {
	d := q.device
	if err := check("vkResetCommandPool", d.api.ResetCommandPool(d.handle, q.pool, 0)); err != nil {
		return err
	}
	if err := q.descriptors.reset(); err != nil {
		return err
	}
	if err := check("vkBeginCommandBuffer", d.api.BeginCommandBuffer(q.commands, &abi.CommandBufferBeginInfo{
		SType: abi.TypeCommandBufferBeginInfo, Flags: abi.CommandBufferUsageOneTimeSubmitBit,
	})); err != nil {
		return err
	}
	if err := q.clock.reset(q.commands, list); err != nil {
		return err
	}
	var pending hazards
	for _, cmd := range list {
		if pending.needBarrier(cmd.accesses()) {
			q.barrier(workStages, workAccess)
		}
		if err := cmd.encode(q); err != nil {
			return err
		}
	}
	q.barrier(workStages, workAccess)
	q.serial++
	d.api.CmdFillBuffer(q.commands, q.lastCompleted.handle, 0, 4, q.serial)
	// The last barrier serves the host, and the next submission.
	q.barrier(workStages|abi.PipelineStageHostBit, workAccess|abi.AccessHostReadBit)
	return check("vkEndCommandBuffer", d.api.EndCommandBuffer(q.commands))
}

// barrier finishes all earlier work and makes its writes visible to the given stages.
func (q *queue) barrier(stages, access uint32) {
	memory := abi.MemoryBarrier{SType: abi.TypeMemoryBarrier, SrcAccessMask: workWrites, DstAccessMask: access}
	q.device.api.CmdPipelineBarrier(q.commands, workStages, stages, 0, 1, &memory, 0, nil, 0, nil)
}

func (q *queue) close() {
	d := q.device
	d.api.DestroyCommandPool(d.handle, q.pool, nil)
	d.api.DestroyFence(d.handle, q.fence, nil)
	q.descriptors.close()
	q.clock.close()
}
