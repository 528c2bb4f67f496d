//go:build vulkan

package vulkan

import (
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk/vktest"
)

const heldOutRows = 8

// noiseTrainer has labels that cannot be learned, so its validation loss soon rises.
func noiseTrainer(t *testing.T, b *backend, c kernel.MLPTraining) *trainer {
	examples := noise((c.Rows+heldOutRows)*c.ExampleStride(), 1)
	for row := range slices.Chunk(examples, c.ExampleStride()) {
		row[c.Features()], row[c.Features()+1] = float32(oneIf(row[c.Features()] > 0)), 1
	}
	state := kernel.NewMLPState(c.Nets*c.Parameters(), 0)
	state.Weights = noise(len(state.Weights), 2)
	resident := expect.Must(b.NewMLPTrainer(c, kernel.OnHost(examples), state))
	t.Cleanup(resident.Close)
	return resident.(*trainer)
}

func smallTraining(scheme kernel.Scheme, rows int) kernel.MLPTraining {
	layers := kernel.Layers{Sizes: []int{3, 4, 2}, Activation: kernel.Tanh}
	return kernel.MLPTraining{Layers: layers, Nets: 6, Rows: rows, Batch: 4, Optimizer: kernel.Adam, Rate: 0.05, Scheme: scheme}
}

func shuffledRounds(c kernel.MLPTraining, count int) kernel.MLPRounds {
	const patience = 2
	return kernel.MLPRounds{
		Count: count, Epochs: 1, HeldOut: heldOutRows, Patience: patience, MaxLoss: 1e30,
		Standings: slices.Repeat([]kernel.MLPStanding{{Best: math.Inf(1), RoundsLeft: patience}}, c.Nets),
		Order: func(round int) (order []int32) {
			for row := range c.Rows {
				order = append(order, int32(row))
			}
			seeded.Shuffle(order, 1, round)
			return order
		},
	}
}

func TestAnMLPIsWaitedForOnceAndItsStepsAreReplayed(t *testing.T) {
	encoded := vktest.Count(t, "vkCmdDispatch")
	b := openBackend(t, Options{Multiprocessors: 132})
	for _, scheme := range []kernel.Scheme{kernel.Batched, kernel.PerInvocation, kernel.PerWorkgroup} {
		for _, size := range []struct{ rows, epochs int }{{6, 1}, {6, 250}, {2001, 1}} {
			c := smallTraining(scheme, size.rows)
			c.Nets = 1
			resident := noiseTrainer(t, b, c)
			expect.Must(resident.LearnRounds(t.Context(), shuffledRounds(c, 1))) // which grows the buffers
			before, encodedBefore := b.Counters(), *encoded
			expect.Must(resident.LearnRounds(t.Context(), shuffledRounds(c, size.epochs)))
			after := b.Counters()
			expect.Equal(t, []any{scheme, size, after.Waits - before.Waits}, []any{scheme, size, 1})
			if ran, recorded := after.Dispatches-before.Dispatches, *encoded-encodedBefore; ran > 1000 && recorded > 700 {
				t.Errorf("scheme %d, %v: %d of %d dispatches were encoded", scheme, size, recorded, ran)
			}
		}
	}
}

func TestRoundsGiveTheBitsOfSeparateCalls(t *testing.T) {
	b := openBackend(t, Options{})
	for _, scheme := range []kernel.Scheme{kernel.Batched, kernel.PerInvocation, kernel.PerWorkgroup} {
		c := smallTraining(scheme, 14)
		together, apart, job := noiseTrainer(t, b, c), noiseTrainer(t, b, c), shuffledRounds(c, 60)
		found, standings, lateBests := expect.Must(together.LearnRounds(t.Context(), job)), slices.Clone(job.Standings), 0
		for round, got := range found {
			want, chosen := kernel.MLPLosses{Training: make([]float64, c.Nets), Validation: make([]float64, c.Nets)}, make([]bool, c.Nets)
			expect.Must(0, apart.Learn(t.Context(), 1, job.Order(round), want.Training))
			expect.Must(0, apart.Measure(t.Context(), c.Rows, heldOutRows, want.Validation))
			expect.Equal(t, got, want)
			for k, net := range standings {
				standings[k].RoundsLeft--
				if better := want.Validation[k] < net.Best; better && net.RoundsLeft > 0 {
					standings[k], chosen[k] = kernel.MLPStanding{Best: want.Validation[k], RoundsLeft: job.Patience}, true
				} else if better {
					lateBests++
				}
			}
			expect.Must(0, apart.Keep(t.Context(), chosen))
		}
		expect.Equal(t, expect.Must(together.Kept()), expect.Must(apart.Kept()))
		expect.Equal(t, expect.Must(together.State()), expect.Must(apart.State()))
		if lateBests == 0 {
			t.Error("no net improved after it had stopped, so patience is untested")
		}
	}
}
