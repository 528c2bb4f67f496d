package vulkan

import (
	"cmp"
	"context"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

const (
	// A submission this long keeps far from the watchdog and answers Ctrl-C in time.
	submissionTime = 50 * time.Millisecond
	// minBudget takes about that long on the slowest devices.
	minBudget = 1 << 22
	// multiprocessorBudget takes about that long on one multiprocessor of a recent GPU.
	multiprocessorBudget = 1 << 29
	// maxGrowth bounds a budget, as a multiple of work that has been timed.
	maxGrowth = 8
	// maxStepsPerSubmission bounds the commands held at once.
	maxStepsPerSubmission = 512
	// stepOverhead is the work that two dispatches and their barriers are worth.
	stepOverhead = 1 << 13
)

// pacer sizes submissions from the speed that earlier ones showed. Work is counted
// in any unit near one vector operation. Results never depend on it.
type pacer struct {
	learned    float64
	calibrated bool // a submission has come near the time that it should take
	fixed      bool
}

// budget is the work that the next submission should hold.
func (p *pacer) budget() int { return int(max(p.learned, minBudget)) }

// learn takes a submission's time. Uncertain work may not have been done, so it gives a range of speeds, and the budget moves only to stay within that.
func (p *pacer) learn(done load, elapsed time.Duration) {
	if done.work == 0 || p.fixed {
		return
	}
	if elapsed <= submissionTime/maxGrowth { // a short one is mostly overhead, and says only that more would fit
		p.learned = max(p.learned, maxGrowth*float64(done.work))
		return
	}
	gain := float64(submissionTime) / float64(elapsed)
	p.learned, p.calibrated = min(max(p.learned, gain*float64(done.work)), gain*float64(done.atMost())), true
}

// load is the size of some commands. Uncertain is the most work that they may do besides, depending on what they find on the device.
type load struct{ work, uncertain, commands int }

func (l load) atMost() int { return l.work + l.uncertain }

func (l load) plus(more load) load {
	return load{l.work + more.work, l.uncertain + more.uncertain, l.commands + more.commands}
}

// inFlight is one call's submissions that have not been waited for. After an error it starts no more.
type inFlight struct {
	ctx     context.Context
	pacer   *pacer
	timed   *kernel.Clock
	err     error
	running []submission // oldest first
	started int          // submissions so far
}

type submission struct {
	*vk.Submission
	load
}

// maxInFlight is the number of submissions that the runtime holds.
const maxInFlight = 3

// start submits commands that hold the given work, unless ctx is done.
func (in *inFlight) start(commands *vk.Commands, size load) {
	if len(in.running) == maxInFlight {
		in.endOldest()
	}
	in.err = cmp.Or(in.err, in.ctx.Err())
	if in.err != nil {
		return
	}
	started, err := commands.Submit()
	if err != nil {
		in.err = err
		return
	}
	in.running = append(in.running, submission{started, size})
	in.started++
}

func (in *inFlight) endOldest() {
	oldest := in.running[0]
	elapsed, err := oldest.Wait()
	in.running, in.err = in.running[1:], cmp.Or(in.err, err)
	if err == nil && oldest.work > 0 {
		in.pacer.learn(oldest.load, elapsed)
		in.timed.Add(elapsed)
	}
}

// waitForFirst waits for the first count submissions, and leaves later ones running.
func (in *inFlight) waitForFirst(count int) {
	for len(in.running) > in.started-count {
		in.endOldest()
	}
}

// wait does so after an error too, since a submission may yet write to the caller's memory.
func (in *inFlight) wait() error {
	in.waitForFirst(in.started)
	return in.err
}
