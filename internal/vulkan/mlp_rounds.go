package vulkan

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// A round's mean losses are two rows, with a column for each net.
const trainingLoss, validationLoss = 0, 1

// orderRows is about how much of the order is uploaded at once. The host shuffles the next part while the device learns.
const orderRows = 1 << 18

func (t *trainer) Learn(ctx context.Context, epochs int, order []int32, losses []float64) error {
	found, err := t.LearnRounds(ctx, kernel.MLPRounds{Count: 1, Epochs: epochs, Order: func(int) []int32 { return order }})
	copy(losses, found[0].Training)
	return err
}

func (t *trainer) Measure(ctx context.Context, first, count int, losses []float64) error {
	s := t.begin(ctx, 1)
	t.measureRows(s, first, count)
	t.takeMeans(s, validationLoss, count)
	found, err := t.end(s, 1)
	copy(losses, found[0].Validation)
	return err
}

func (t *trainer) LearnRounds(ctx context.Context, r kernel.MLPRounds) ([]kernel.MLPLosses, error) {
	s := t.begin(ctx, r.Count)
	if r.HeldOut > 0 {
		t.uploadStandings(s, r)
	}
	for done := 0; done < r.Count && s.err == nil; {
		var order []int32
		rounds := 0
		for ; done+rounds < r.Count && len(order) < orderRows; rounds++ {
			order = append(order, r.Order(done+rounds)...)
		}
		t.uploadOrder(s, order)
		t.repeat(s, rounds, func() { t.round(s, r) })
		s.submit()
		done += rounds
	}
	t.steps += r.Count * r.Epochs * t.training.StepsPerEpoch()
	return t.end(s, r.Count)
}

func (t *trainer) round(s *stream, r kernel.MLPRounds) {
	t.scheme.learn(s, r.Epochs)
	t.takeMeans(s, trainingLoss, r.Epochs*t.training.Rows)
	if r.HeldOut > 0 {
		t.measureRows(s, t.training.Rows, r.HeldOut)
		t.takeMeans(s, validationLoss, r.HeldOut)
		push := mlpJudgePush{nets: t.training.Nets, patience: min(r.Patience, r.Count), maxLoss: boundBits(r.MaxLoss)}
		mlpJudge.on(s, none{}).items(t.training.Nets, 8, push, t.cursor, t.means, t.standings, t.chosen)
		t.keepChosen(s)
	}
	if r.Count > 1 {
		t.advance(s, mlpAdvancePush{rounds: 1})
	}
}

// boundBits returns the bits of the least float32 that is at least bound. A float32 is below that exactly when it is below bound.
func boundBits(bound float64) uint32 {
	rounded := float32(max(bound, 0))
	return math.Float32bits(rounded) + uint32(oneIf(float64(rounded) < bound))
}

func (t *trainer) uploadStandings(s *stream, r kernel.MLPRounds) {
	var standings []uint32
	for _, net := range r.Standings {
		standings = append(standings, boundBits(net.Best), uint32(max(0, min(net.RoundsLeft, r.Count))))
	}
	s.upload(&t.standings, raw(standings))
	s.reserve(&t.chosen, t.training.Nets)
}

// begin also clears the slots, which a cancelled call may have left part filled.
func (t *trainer) begin(ctx context.Context, rounds int) *stream {
	s := t.newStream(ctx, &t.pacer)
	s.upload(&t.cursor, pack(cursor{step: min(t.steps, lastStep)}))
	s.zero(&t.means, 2*rounds*t.training.Nets)
	for i, g := range t.netGroups {
		s.zero(&t.losses[i], g.nets*t.scheme.slots())
	}
	return s
}

// takeMeans turns the summed training or validation losses into means over the given number of rows.
func (t *trainer) takeMeans(s *stream, kind, rows int) {
	const fewSlots = 32
	slots, team := t.scheme.slots(), 1
	if slots > fewSlots {
		team = t.shape.lanes
	}
	for i, g := range t.netGroups {
		push := mlpMeanPush{nets: g.nets, slots: slots, firstMean: kind*t.training.Nets + g.first, roundStride: 2 * t.training.Nets, scale: 1 / float64(rows)}
		mlpMean.on(s, mlpMeanConstants{team: team}).items(g.nets*team, 8*ceilDiv(slots, team), push, t.cursor, t.losses[i], t.means)
	}
}

func (t *trainer) end(s *stream, rounds int) ([]kernel.MLPLosses, error) {
	nets := t.training.Nets
	means := make([]float32, 2*rounds*nets)
	s.read(t.means, raw(means))
	err := s.finish()
	wide, losses := make([]float64, len(means)), make([]kernel.MLPLosses, rounds)
	for i, mean := range means {
		wide[i] = float64(mean)
	}
	for i := range losses {
		losses[i] = kernel.MLPLosses{Training: wide[(2*i+trainingLoss)*nets:][:nets], Validation: wide[(2*i+validationLoss)*nets:][:nets]}
	}
	return losses, err
}
