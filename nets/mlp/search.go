package mlp

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Search tells how a net that was given neither Epochs nor Validation chose its number of epochs. Trial nets learned
// without some of the rows, and were judged on those after each epoch. The model then learned from all rows.
type Search struct {
	// Epochs is the number chosen. It is 0 in a checkpoint from before the choice.
	Epochs int `json:"epochs"`
	// Folds is the number of trials, and HeldOut the rows that they held out in all. Both are 0 if the rows, or a scene's polygons, were too few.
	Folds   int `json:"folds"`
	HeldOut int `json:"held_out"`
	// Tried counts the trials' epochs. Their held-out loss was least, at Loss, after BestEpoch of them.
	// BestEpoch is 0 if they diverged before any epoch could be chosen.
	Tried     int     `json:"tried"`
	BestEpoch int     `json:"best_epoch"`
	Loss      float64 `json:"loss"`
	// Curve has the trials' losses, at up to 200 epochs.
	Curve []Point `json:"curve,omitempty"`
}

func (s *Search) clone() *Search {
	if s == nil {
		return nil
	}
	copied := *s
	copied.Curve = slices.Clone(s.Curve)
	return &copied
}

// record adds the latest epoch to the curve. Whenever the curve is full, it drops every second point.
func (s *Search) record(point Point) {
	const maxPoints = 200
	stride, first := 1<<bits.Len(uint((s.Tried-1)/maxPoints)), point.Epoch-s.Tried+1
	s.Curve = slices.DeleteFunc(append(s.Curve, point), func(p Point) bool { return (p.Epoch-first)%stride != 0 })
}

// isSound reports whether a search could have given these numbers.
func (s *Search) isSound() bool {
	return min(s.Epochs, s.Folds, s.HeldOut, s.BestEpoch) >= 0 && s.Loss >= 0 && s.BestEpoch <= s.Tried &&
		max(s.Epochs, s.Tried) <= budgetSteps && s.Folds <= maxFolds
}

// UsualEpochs is the most epochs of a run that is given Validation alone, and the least budget of a [Search].
const UsualEpochs = 200

const (
	// A trial holds out one row in maxFolds.
	maxFolds = 5
	// Fewer than minRows cannot judge a net, which then takes blindSteps.
	minRows, blindSteps = 20, 1000
	// Nor can fewer than minPolygons for each class. A held-out polygon is then often unlike all the others of its class,
	// and its loss would stop a net that has not yet learned the rest.
	minPolygons = 20
	// A trial has at most maxTrialNets of the restarts.
	maxTrialNets = 16
	// The budget is UsualEpochs, or budgetSteps if those are more. The patience is likewise at least usualPatience and patienceSteps,
	// which outlasts the plateau at the start of a problem such as two spirals.
	budgetSteps                  = 3000
	usualPatience, patienceSteps = 10, 500
	// Before minSteps, a net's answers owe more to its starting weights than to the rows.
	minSteps = 20
	// A loss must fall by this share to count as lower. Otherwise millions of rows would go on for gains in the fourth digit.
	minGain = 0.001
)

// stopping is the rule that ends a search and chooses from it. Its numbers are epochs.
type stopping struct {
	budget, first, blind int
	patience             int
	// ownPatience says that the config gave none. It then grows to half the best epoch, since a loss that fell slowly also turns slowly.
	ownPatience bool
	classifies  bool
}

func (c Config) stopping(rows int) stopping {
	rows = max(1, rows)
	// A larger batch counts as several steps, so that the budget bounds the rows presented too.
	perEpoch := ceilDiv(rows, min(c.BatchRows(rows), usualBatch))
	return stopping{
		budget: max(UsualEpochs, budgetSteps/perEpoch), first: ceilDiv(minSteps, perEpoch), blind: max(UsualEpochs, blindSteps/perEpoch),
		patience: cmp.Or(c.Patience, max(usualPatience, ceilDiv(patienceSteps, perEpoch))), ownPatience: c.Patience == 0,
	}
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }

// MostEpochs is the most epochs that a model with these settings learns for, from that many rows.
// Where it chooses the number itself, its trials take up to half as many first.
func (c Config) MostEpochs(rows int) int {
	return cmp.Or(c.withDefaults().Epochs, c.stopping(rows).budget)
}

// limit is the most epochs in a trial. Against the logarithm of the epochs the held-out loss is flat near its least,
// so one that still falls at half the budget loses little at the whole, and the other half need not be tried.
func (p stopping) limit() int { return p.budget / 2 }

// left is the number of epochs that the trials run for if their loss falls no further.
func (p stopping) left(s *Search) int {
	patience := p.patience
	if p.ownPatience {
		patience = max(patience, s.BestEpoch/2)
	}
	return min(p.limit(), max(p.first, s.BestEpoch)+min(patience, p.limit())) - s.Tried
}

// add takes the trials' losses after one more epoch, and chooses the number of epochs if the search is over.
func (p stopping) add(s *Search, point Point) {
	s.Tried++
	diverged := !(point.Loss < maxLoss && point.Validation < maxLoss)
	if !diverged && s.Tried >= p.first && (s.BestEpoch == 0 || point.Validation < (1-minGain)*s.Loss) {
		s.BestEpoch, s.Loss = s.Tried, point.Validation
	}
	if !diverged {
		s.record(point)
	}
	cutShort := !diverged && (s.Tried == p.limit() || p.hasLearnedAll(s, point))
	if !diverged && !cutShort && p.left(s) > 0 {
		return
	}
	first, last := p.valley(s, point.Epoch-s.Tried)
	switch {
	case s.BestEpoch == 0: // the run on all rows finds and reports the divergence
		s.Epochs = p.budget
	case cutShort && 2*first > s.Tried && 3*s.BestEpoch > 2*s.Tried: // the loss was still falling
		s.Epochs = max(UsualEpochs, 2*s.Tried)
	default:
		s.Epochs = int(math.Round(math.Sqrt(float64(first) * float64(last))))
	}
}

// hasLearnedAll reports whether further epochs could tell little. Either the nets know their training rows by heart, as soon
// happens on wide data, or a classifier is right about every held-out row, since a single wrong one would cost more than sureLoss.
func (p stopping) hasLearnedAll(s *Search, point Point) bool {
	const memorisedShare, sureLoss = 0.02, 0.1
	if !p.ownPatience || s.Tried < 2*p.first {
		return false
	}
	return point.Loss < memorisedShare*point.Validation || p.classifies && point.Validation*float64(s.HeldOut) < sureLoss
}

// valley gives the first and the last epoch whose loss was close to the least. The loss wavers from one
// epoch to the next, the more so on few rows, and so the very least may lie anywhere on the valley's floor.
// The curve's epochs count those before the search too.
func (p stopping) valley(s *Search, epochsBefore int) (first, last int) {
	floor := s.Loss * (1 + min(0.01, 0.25/math.Sqrt(float64(s.HeldOut))))
	first, last = s.BestEpoch, s.BestEpoch
	for _, point := range s.Curve {
		epoch := point.Epoch - epochsBefore
		if epoch >= p.first && point.Validation <= floor {
			first, last = min(first, epoch), max(last, epoch)
		}
	}
	return first, last
}
