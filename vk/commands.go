package vk

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Commands is a list of work for one submission. It runs as if in order, and can be run
// again, which spares encoding it. Mistakes in recording are reported when it is submitted.
type Commands struct {
	device    *Device
	id        uint64
	list      []command
	submitted bool

	// uses has the accesses of the first usesLength commands. Submissions share it, so it is replaced and never changed.
	uses       map[access]struct{}
	usesLength int
}

// command is one recorded step.
type command interface {
	validate(d *Device) error
	accesses() []access
	encode(s *slot) error
}

// NewCommands returns an empty list. It holds no Vulkan object, and needs no closing.
func (d *Device) NewCommands() *Commands { return &Commands{device: d, id: d.lists.Add(1)} }

// Dispatch records a run of workgroups. The ranges go to the shader's bindings in
// order of their numbers; an optimising compiler may have dropped unused ones.
// Declare buffers readonly where they are, to spare barriers.
func (c *Commands) Dispatch(p *Pipeline, workgroups [3]int, pushConstants []byte, ranges ...Range) {
	c.list = append(c.list, dispatchCommand{p, workgroups, slices.Clone(pushConstants), slices.Clone(ranges), nil})
}

// DispatchIndirect is Dispatch, but the device reads the workgroups along x, y and z from three words of a
// buffer. They may be 0, and must be within the limits. [Counters] count no workgroups for it.
func (c *Commands) DispatchIndirect(p *Pipeline, workgroups Range, pushConstants []byte, ranges ...Range) {
	c.list = append(c.list, dispatchCommand{p, [3]int{}, slices.Clone(pushConstants), slices.Clone(ranges), &workgroups})
}

// Copy records a copy between two ranges of one size that do not overlap.
func (c *Commands) Copy(to, from Range) { c.list = append(c.list, copyCommand{to, from}) }

// Fill records setting every 32-bit word of a range.
func (c *Commands) Fill(to Range, word uint32) { c.list = append(c.list, fillCommand{to, word}) }

// Run submits the work and waits for it. Systems reset a GPU that stays busy for
// about two seconds, so keep one run well under that.
func (c *Commands) Run() error {
	return c.device.locked(func() error {
		if err := c.validate(); err != nil {
			return err
		}
		return c.device.queue.run(c)
	})
}

// Submit starts the work after all that was submitted before, and does not wait for it. With three
// submissions in flight, it first waits for the oldest.
func (c *Commands) Submit() (s *Submission, err error) {
	err = c.device.locked(func() error {
		if err := c.validate(); err != nil {
			return err
		}
		s, err = c.device.queue.submit(c, false)
		return err
	})
	if err != nil && s != nil { // a message from the validation layer
		_, _ = s.Wait()
		return nil, err
	}
	return s, err
}

func (c *Commands) accesses() map[access]struct{} {
	if c.usesLength < len(c.list) {
		c.uses, c.usesLength = map[access]struct{}{}, len(c.list)
		for _, cmd := range c.list {
			for _, a := range cmd.accesses() {
				c.uses[a] = struct{}{}
			}
		}
	}
	return c.uses
}

func (c *Commands) validate() error {
	for i, cmd := range c.list {
		if err := cmd.validate(c.device); err != nil {
			return fmt.Errorf("command %d: %w", i, err)
		}
	}
	return nil
}

type dispatchCommand struct {
	pipeline   *Pipeline
	workgroups [3]int
	push       []byte
	ranges     []Range
	indirect   *Range // in place of workgroups
}

func (c dispatchCommand) validate(d *Device) error {
	p, limits := c.pipeline, d.Limits()
	switch {
	case p == nil || p.device != d:
		return errors.New("the pipeline is not of this device")
	case p.handle == 0:
		return fmt.Errorf("pipeline %w", ErrClosed)
	case len(c.ranges) != len(p.shader.Bindings):
		return fmt.Errorf("%d ranges for the shader's %d bindings", len(c.ranges), len(p.shader.Bindings))
	case len(c.push) < p.shader.PushConstants || len(c.push)%4 != 0 || len(c.push) > p.pushCapacity():
		return fmt.Errorf("%d bytes for the shader's %d of push constants", len(c.push), p.shader.PushConstants)
	}
	if r := c.indirect; r != nil {
		if err := r.validate(d); err != nil {
			return fmt.Errorf("the workgroup counts: %w", err)
		}
		if r.start%4 != 0 || r.size() != 12 {
			return fmt.Errorf("the workgroup counts are bytes %d to %d, not three whole words", r.start, r.end)
		}
	}
	for axis, count := range c.workgroups {
		if c.indirect == nil && (count < 1 || count > limits.Workgroups[axis]) {
			return fmt.Errorf("%d workgroups along %c, where the device allows 1 to %d", count, "xyz"[axis], limits.Workgroups[axis])
		}
	}
	for i, binding := range p.shader.Bindings {
		r, largest := c.ranges[i], limits.StorageRange
		if binding.Uniform {
			largest = limits.UniformRange
		}
		switch err := r.validate(d); {
		case err != nil:
			return fmt.Errorf("binding %d: %w", binding.Number, err)
		case r.size() == 0 || r.size() > largest:
			return fmt.Errorf("binding %d: %d bytes, where the device allows 1 to %d", binding.Number, r.size(), largest)
		case r.start%limits.Alignment != 0:
			return fmt.Errorf("binding %d: offset %d is not a multiple of %d", binding.Number, r.start, limits.Alignment)
		}
	}
	return nil
}

func (c dispatchCommand) accesses() []access {
	all := make([]access, len(c.ranges))
	for i, binding := range c.pipeline.shader.Bindings {
		all[i] = access{c.ranges[i], binding.Writable}
	}
	if c.indirect != nil {
		all = append(all, access{*c.indirect, false})
	}
	return all
}

func (c dispatchCommand) encode(s *slot) error {
	api, p := &s.device.api, c.pipeline
	api.CmdBindPipeline(s.work.handle, abi.PipelineBindPointCompute, p.handle)
	if len(c.ranges) > 0 {
		set, err := s.descriptors.set(p, c.ranges)
		if err != nil {
			return err
		}
		api.CmdBindDescriptorSets(s.work.handle, abi.PipelineBindPointCompute, p.layout, 0, 1, &set, 0, nil)
	}
	if len(c.push) > 0 {
		api.CmdPushConstants(s.work.handle, p.layout, abi.ShaderStageComputeBit, 0, uint32(len(c.push)), unsafe.Pointer(&c.push[0]))
	}
	if c.indirect != nil {
		api.CmdDispatchIndirect(s.work.handle, c.indirect.buffer.handle, uint64(c.indirect.start))
		return nil
	}
	api.CmdDispatch(s.work.handle, uint32(c.workgroups[0]), uint32(c.workgroups[1]), uint32(c.workgroups[2]))
	return nil
}

type copyCommand struct{ to, from Range }

func (c copyCommand) validate(d *Device) error {
	switch err := errors.Join(c.to.validate(d), c.from.validate(d)); {
	case err != nil:
		return err
	case c.to.size() != c.from.size():
		return fmt.Errorf("a copy of %d bytes into %d", c.from.size(), c.to.size())
	case c.to.buffer == c.from.buffer && c.to.overlaps(c.from.span):
		return errors.New("a copy between overlapping ranges")
	}
	return nil
}

func (c copyCommand) accesses() []access { return []access{{c.to, true}, {c.from, false}} }

func (c copyCommand) encode(s *slot) error {
	c.encodeIn(s.device, s.work.handle)
	return nil
}

func (c copyCommand) encodeIn(d *Device, commands abi.CommandBuffer) {
	if c.to.size() > 0 {
		region := abi.BufferCopy{SrcOffset: uint64(c.from.start), DstOffset: uint64(c.to.start), Size: uint64(c.to.size())}
		d.api.CmdCopyBuffer(commands, c.from.buffer.handle, c.to.buffer.handle, 1, &region)
	}
}

type fillCommand struct {
	to   Range
	word uint32
}

func (c fillCommand) validate(d *Device) error {
	if c.to.start%4 != 0 || c.to.end%4 != 0 {
		return fmt.Errorf("a fill of bytes %d to %d is not of whole words", c.to.start, c.to.end)
	}
	return c.to.validate(d)
}

func (c fillCommand) accesses() []access { return []access{{c.to, true}} }

func (c fillCommand) encode(s *slot) error {
	if c.to.size() > 0 {
		s.device.api.CmdFillBuffer(s.work.handle, c.to.buffer.handle, uint64(c.to.start), uint64(c.to.size()), c.word)
	}
	return nil
}
