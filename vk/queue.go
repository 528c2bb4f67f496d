package vk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/vkann/vkann/vk/internal/abi"
)

// maxInFlight lets the host fill one submission's staging while the device uploads a second and computes a third.
const maxInFlight = 3

// queue runs submissions in order, under the device's lock.
type queue struct {
	device  *Device
	work    abi.Queue
	uploads abi.Queue // or 0, where uploads go with the work
	slots   [maxInFlight]slot
	running []*Submission // oldest first

	// A wait on a lost device may report success, so each submission ends by setting its slot's word of this buffer.
	completed *Buffer
}

func (q *queue) open(d *Device, options Options) {
	q.device = d
	d.api.GetDeviceQueue(d.handle, d.physical.queueFamily, 0, &q.work)
	// Forced staging takes the path of an upload queue even where that is the same queue.
	if d.physical.hasUploadQueue() || options.ForceStaging {
		d.api.GetDeviceQueue(d.handle, d.physical.uploadFamily, 0, &q.uploads)
	}
	for i := range q.slots {
		q.slots[i] = slot{device: d, index: i, descriptors: descriptors{device: d}, clock: clock{device: d}}
	}
}

// Submission is a run of [Commands] that the device may still be working on.
type Submission struct {
	commands *Commands
	slot     *slot // nil once it has ended
	started  time.Time
	accesses map[access]struct{}
	reads    []hostCopy // from mapped memory, once the work is done

	elapsed time.Duration
	err     error
}

// Wait waits for the work and fills the data of its reads. It returns the time that the device took: by
// its own clock, or else at least that long by the host's. Waiting again gives the same at once.
func (s *Submission) Wait() (time.Duration, error) {
	d := s.commands.device
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.queue.waitFor(s)
	return s.elapsed, errors.Join(err, d.instance.validator.drain())
}

func (s *Submission) conflicts(later access) bool {
	for earlier := range s.accesses {
		if earlier.conflicts(later) {
			return true
		}
	}
	return false
}

// submit starts valid commands. If the caller will wait before it unlocks the device, reads need no staging.
func (q *queue) submit(c *Commands, willWait bool) (*Submission, error) {
	slot, err := q.freeSlot(c)
	if err != nil {
		return nil, err
	}
	routes := q.routeTransfers(c.list, willWait)
	resolved, err := slot.resolveTransfers(c.list, routes)
	if err != nil {
		return nil, err
	}
	if err := slot.encode(c, routes, resolved); err != nil {
		return nil, err
	}
	if err := q.start(slot, len(resolved.uploads) > 0); err != nil {
		return nil, err
	}
	s := &Submission{commands: c, slot: slot, started: time.Now(), accesses: c.accesses(), reads: resolved.reads}
	q.device.counters.addSubmission(c.list)
	slot.busy, q.running = true, append(q.running, s)
	return s, nil
}

// run submits valid commands and waits for them.
func (q *queue) run(c *Commands) error {
	s, err := q.submit(c, true)
	if err != nil {
		return err
	}
	return q.waitFor(s)
}

// freeSlot waits for a slot. It prefers one that has c encoded, and then one that holds nothing that is being replayed.
func (q *queue) freeSlot(c *Commands) (_ *slot, err error) {
	if q.completed == nil { // made late, so that a device that only compiles needs no memory
		q.completed, err = q.device.newBuffer(4*maxInFlight, downloadPlacement)
		if err != nil {
			return nil, err
		}
	}
	if len(q.running) == maxInFlight {
		if err := q.waitFor(q.running[0]); errors.Is(err, ErrDeviceLost) {
			return nil, err
		}
	}
	var best *slot
	for i := range q.slots {
		switch s := &q.slots[i]; {
		case s.busy:
		case s.holds(c):
			return s, nil
		case best == nil || best.encoded.repeated && !s.encoded.repeated:
			best = s
		}
	}
	return best, best.open()
}

func (q *queue) start(s *slot, hasUploads bool) error {
	d := q.device
	if err := check("vkResetFences", d.api.ResetFences(d.handle, 1, &s.fence)); err != nil {
		return err
	}
	clear(q.completed.mapped[4*s.index:][:4])
	var pins runtime.Pinner
	defer pins.Unpin()
	work := abi.SubmitInfo{SType: abi.TypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: pinned(&pins, new(s.work.handle))}
	if hasUploads {
		uploaded := pinned(&pins, new(s.uploaded))
		if err := check("vkQueueSubmit", d.api.QueueSubmit(q.uploads, 1, &abi.SubmitInfo{
			SType: abi.TypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: pinned(&pins, new(s.uploads.handle)),
			SignalSemaphoreCount: 1, PSignalSemaphores: uploaded,
		}, 0)); err != nil {
			return err
		}
		work.WaitSemaphoreCount, work.PWaitSemaphores, work.PWaitDstStageMask = 1, uploaded, pinned(&pins, new(uint32(workStages)))
	}
	err := check("vkQueueSubmit", d.api.QueueSubmit(q.work, 1, &work, s.fence))
	if err != nil && hasUploads { // nothing will wait for the semaphore
		return q.abandon(err)
	}
	return err
}

// abandon gives the device up, because work that may still be running cannot be waited for.
func (q *queue) abandon(cause error) error {
	q.device.api.DeviceWaitIdle(q.device.handle)
	if errors.Is(cause, ErrDeviceLost) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrDeviceLost, cause)
}

// waitFor ends a submission and those before it. It does so on a lost device too, so that what they use can be freed.
func (q *queue) waitFor(last *Submission) error {
	d := q.device
	if last.slot != nil && last == q.running[len(q.running)-1] {
		d.counters.Waits++
	}
	for last.slot != nil {
		s := q.running[0]
		s.err = q.finish(s)
		s.slot.busy, q.running = false, slices.Delete(q.running, 0, 1)
		s.slot, s.accesses, s.reads = nil, nil, nil
		if errors.Is(s.err, ErrDeviceLost) && d.broken == nil {
			d.broken = s.err
		}
	}
	return last.err
}

// waitForUses waits until no submission conflicts with the host's access.
func (q *queue) waitForUses(host access) error {
	for _, s := range slices.Backward(q.running) {
		if s.conflicts(host) {
			return q.waitFor(s)
		}
	}
	return nil
}

// drain leaves each error with its submission.
func (q *queue) drain() {
	if len(q.running) > 0 {
		_ = q.waitFor(q.running[len(q.running)-1])
	}
}

func (q *queue) finish(s *Submission) error {
	d := q.device
	start := time.Now()
	if err := check("vkWaitForFences", d.api.WaitForFences(d.handle, 1, &s.slot.fence, 1, math.MaxUint64)); err != nil {
		return q.abandon(err)
	}
	if errors.Is(d.broken, ErrDeviceLost) { // its input may come from work that failed
		return d.broken
	}
	if binary.LittleEndian.Uint32(q.completed.mapped[4*s.slot.index:]) == 0 {
		return fmt.Errorf("%w: a submission ended early", ErrDeviceLost)
	}
	byHost := time.Since(s.started)
	byDevice, err := s.slot.clock.read()
	d.counters.WaitingTime += time.Since(start) // lavapipe's clock waits for later submissions too
	if err != nil {
		return err
	}
	d.counters.DeviceTime += byDevice
	s.elapsed = byDevice
	if byDevice == 0 {
		s.elapsed = byHost
	}
	for _, read := range s.reads {
		copyOnHost(read.data, read.deviceSide.mapped())
	}
	return nil
}

func (q *queue) close(d *Device) {
	for i := range q.slots {
		q.slots[i].close(d)
	}
}
