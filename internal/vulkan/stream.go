package vulkan

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// stream records one call's work, and submits it a budget at a time without waiting. After an
// error it does nothing, and finish reports that error. Every stream must be finished.
type stream struct {
	*backend
	inFlight

	commands      *vk.Commands
	open, total   load   // recorded since the last submission, and in all
	transferBytes [2]int // in the open submission, by direction
	repeating     bool   // the commands will be replayed, and are submitted whole
}

// maxCommands bounds one submission.
const maxCommands = 2 * maxStepsPerSubmission

func (b *backend) newStream(ctx context.Context, p *pacer) *stream {
	if *p == (pacer{}) {
		*p = b.firstPacer
	}
	return &stream{backend: b, inFlight: inFlight{ctx: ctx, pacer: p, timed: &b.clock, err: ctx.Err()}, commands: b.device.NewCommands()}
}

func (s *stream) add(command load) {
	command.commands = 1
	s.open, s.total = s.open.plus(command), s.total.plus(command)
}

// dispatch runs count workgroups that each have a load, in as many dispatches as the budget and the device's limit need.
func (s *stream) dispatch(p program, count int, each load, push any, ranges []vk.Range) {
	for first := 0; first < count && s.err == nil; {
		s.makeRoom((count - first) * each.atMost())
		part := min(count-first, s.device.Limits().Workgroups[0], s.partGroups(max(1, each.atMost())))
		s.dispatchWhole(p, groups(part), load{work: part * each.work, uncertain: part * each.uncertain}, pack(streamPush{first}, push), ranges)
		first += part
	}
}

// partGroups is the most workgroups for one dispatch. To fill the device it may take two budgets, and no more.
func (s *stream) partGroups(workEach int) int {
	budget := s.pacer.budget()
	return max(budget/workEach, min(s.shape.minGroups, ceilDiv(2*budget, workEach)))
}

// dispatchWhole records one dispatch, which the caller has kept within about a budget.
func (s *stream) dispatchWhole(p program, workgroups [3]int, size load, push []byte, ranges []vk.Range) {
	s.makeRoom(size.atMost())
	if s.err != nil {
		return
	}
	s.commands.Dispatch(p.compiled, workgroups, push, ranges...)
	s.add(size.plus(load{work: stepOverhead / 2}))
	if s.trace != nil {
		s.trace(Dispatch{p.shader, workgroups[0] * workgroups[1] * workgroups[2], size.work, s.checking != ""})
	}
}

// makeRoom submits what is recorded, if the given work would not fit in the same submission.
func (s *stream) makeRoom(work int) {
	if s.repeating || s.open.work == 0 || s.open.atMost()+work <= s.pacer.budget() && s.open.commands < maxCommands {
		return
	}
	full := s.open.work >= s.pacer.budget()/2
	s.submit()
	// Until the device's speed is known, more submissions of this size would leave most of it idle.
	if full && !s.pacer.calibrated {
		_ = s.wait()
	}
}

// repeat records a step a number of times. The step must make the same dispatches each time, and no transfer.
// A list of many steps is encoded once and replayed.
func (s *stream) repeat(times int, step func()) {
	if times == 0 {
		return
	}
	before := s.total
	step() // which also reserves its buffers
	one := load{work: max(1, s.total.work-before.work), commands: max(1, s.total.commands-before.commands)}
	const listCommands = 128 // enough to hide the cost of a submission
	fitting := func() int { return min(s.pacer.budget()/one.work, ceilDiv(listCommands, one.commands)) }
	for times--; times > 0 && s.err == nil; {
		steps := fitting()
		if steps == 0 || times < 2*steps {
			step()
			times--
			continue
		}
		s.submit()
		s.repeating = true
		for range steps {
			step()
		}
		s.repeating = false
		list, size := s.take()
		for ; times >= steps && s.err == nil && steps <= 2*fitting() && fitting() < 2*steps; times -= steps {
			s.start(list, size)
		}
	}
}

// take ends the recording of a submission.
func (s *stream) take() (commands *vk.Commands, size load) {
	commands, size = s.commands, s.open
	s.commands, s.open, s.transferBytes = s.device.NewCommands(), load{}, [2]int{}
	return commands, size
}

// submit starts what is recorded, and does not wait for it.
func (s *stream) submit() {
	if s.repeating {
		s.err = errors.New("a repeated step made a transfer or grew a buffer")
	}
	if s.open.commands > 0 {
		s.start(s.take())
	}
}

// flush submits what is recorded, and waits for all the stream's work and reads.
func (s *stream) flush() {
	s.submit()
	_ = s.wait()
}

func (s *stream) finish() error {
	s.flush()
	return s.err
}

// finishLater is finish, but leaves the waiting to the caller unless pending is nil.
func (s *stream) finishLater(pending *kernel.Pending) error {
	s.submit()
	if s.err != nil || pending == nil {
		return s.wait()
	}
	pending.Leave(s.wait)
	return nil
}

// finishSetup submits the uploads for a model that stays on the device, and closes the model if they failed.
func finishSetup[T interface{ Close() }](s *stream, resident T) (zero T, _ error) {
	if err := s.finish(); err != nil {
		resident.Close()
		return zero, err
	}
	return resident, nil
}
