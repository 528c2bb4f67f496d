package vulkan

import (
	"context"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

const (
	// A submission this long keeps far from the watchdog and answers Ctrl-C in time.
	submissionTime = 50 * time.Millisecond
	// firstBudget takes about that long on the slowest devices.
	firstBudget = 1 << 22
	// maxStepsPerSubmission bounds the commands held at once.
	maxStepsPerSubmission = 512
	// stepOverhead is the work that two dispatches and their barriers are worth.
	stepOverhead = 1 << 13
)

// pacer sizes submissions from the speed that earlier ones showed. Work is counted
// in any unit near one vector operation. Results never depend on it.
type pacer struct{ learned float64 }

// budget is the work that the next submission should hold.
func (p *pacer) budget() int { return int(max(p.learned, firstBudget)) }

// each records count steps, which return their work, and submits them a budget at a time.
func (p *pacer) each(ctx context.Context, device *vk.Device, count int, record func(*vk.Commands, int) int) error {
	for i := 0; i < count; {
		commands, work := device.NewCommands(), 0
		for first := i; i < count && i < first+maxStepsPerSubmission && work < p.budget(); i++ {
			work += record(commands, i)
		}
		if err := p.run(ctx, commands, work); err != nil {
			return err
		}
	}
	return nil
}

// run submits commands that hold the given work, unless ctx is done.
func (p *pacer) run(ctx context.Context, commands *vk.Commands, work int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	done := kernel.Computing(ctx)
	err := commands.Run()
	done()
	if work == 0 { // only transfers
		return err
	}
	fitting := float64(work) * float64(submissionTime) / float64(max(time.Since(start), time.Microsecond))
	p.learned = min(fitting, 8*float64(max(work, p.budget())))
	return err
}
