package mlp

import (
	"context"
	"math/bits"
	"time"

	"github.com/vkann/vkann/internal/kernel"
)

// A round is the epochs between two points of the curve. A GPU takes many rounds in
// one call, so that it seldom waits for the host. Results never depend on how many.

// callTime is about the longest that such a call should take, and so the time between reports of progress.
var callTime = 100 * time.Millisecond

// learn makes one call to the kernel, for count rounds that each have the given number of epochs. A kernel that does not take rounds runs one.
func (r *run) learn(ctx context.Context, count, epochs int) (rounds []kernel.MLPLosses, hasKept bool, err error) {
	resident, takesRounds := r.resident.(kernel.MLPRoundTrainer)
	if !takesRounds {
		losses := kernel.MLPLosses{Training: make([]float64, r.training.Nets)}
		if err := r.resident.Learn(ctx, epochs, r.examples.order(r, r.Epoch, epochs), losses.Training); err != nil {
			return nil, false, err
		}
		losses.Validation, err = r.measure(ctx, r.examples.trained, r.examples.heldOut)
		return []kernel.MLPLosses{losses}, false, err
	}
	job := kernel.MLPRounds{
		Count: count, Epochs: epochs, HeldOut: r.examples.heldOut, Patience: r.config.Patience, MaxLoss: maxLoss,
		Order: func(round int) []int32 { return r.examples.order(r, r.Epoch+round*epochs, epochs) },
	}
	for _, net := range r.Nets {
		job.Standings = append(job.Standings, kernel.MLPStanding{Best: net.Best, RoundsLeft: r.patienceLeft(net)})
	}
	start := time.Now()
	rounds, err = resident.LearnRounds(ctx, job)
	r.roundTime = max(1, time.Since(start)/time.Duration(job.Count))
	return rounds, true, err
}

func (r *run) patienceLeft(net netStatus) int {
	if net.Diverged {
		return 0
	}
	return r.config.Patience - (r.Epoch - net.BestEpoch)
}

func (r *run) roundsPerCall(epochs int) int {
	points := len(r.Points)
	// markDiverged may read the weights after each power of two.
	rounds := 1<<bits.Len(uint(points)) - points
	if r.examples.heldOut > 0 { // rounds after the last net stops are wasted, and so are at most half as many again
		rounds = points / 2
		for _, net := range r.Nets {
			rounds = max(rounds, r.patienceLeft(net))
		}
	}
	return r.roundsInTime(min(rounds, (r.epochs-r.Epoch)/epochs), 1)
}

// roundsInTime cuts the wanted rounds to those that fit in a call's time, if that many runs like this one share it.
func (r *run) roundsInTime(wanted, runs int) int {
	const maxLosses = 1 << 18
	if r.roundTime == 0 {
		return 1
	}
	limit := callTime
	if r.config.Checkpoint != nil {
		limit = min(limit, r.config.CheckpointEvery)
	}
	return max(1, min(wanted, int(limit/r.roundTime)/runs, maxLosses/r.training.Nets))
}
