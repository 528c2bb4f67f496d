package mlp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Plateau records a run that stops by scikit-learn's rule: once more than Patience epochs in a row have failed to beat the best
// so far by the Tolerance. Without Validation an epoch is judged by its loss, and the net keeps its last weights. With it, an
// epoch is judged by its score, and the net gets back the weights that scored best.
type Plateau struct {
	// Losses has each epoch's training loss, with its L2 term. A regression's is a mean over the targets too.
	Losses []float64
	// Scores has each epoch's accuracy on the held-out rows, or its mean R². It is nil if there are none.
	Scores []float64
	// Reached is false if the epochs ran out first.
	Reached bool
}

// learnToPlateau takes one epoch at a time, since the host judges each.
func (r *run) learnToPlateau(ctx context.Context, device *nets.Device, data nets.Data) (*Model, Report, error) {
	if len(r.Nets) > 1 || r.examples.heldOut > len(r.examples.heldRows) {
		return nil, Report{}, invalid.Errorf("a tolerance is for one net, and for held-out rows that are not streamed")
	}
	var p Plateau
	var kept kernel.MLPState
	best, stalled, decays, score := math.Inf(-1), 0, r.training.Decays(), r.scorer(device, data)
	for r.Epoch < r.epochs && !p.Reached {
		loss, state, err := r.learnEpoch(ctx)
		if err != nil {
			return nil, Report{}, err
		}
		if r.Nets[0].Diverged {
			break
		}
		p.Losses = append(p.Losses, loss/float64(max(1, len(r.examples.targets)))+penalty(decays, state.Weights))
		merit := -p.Losses[len(p.Losses)-1]
		if score != nil {
			merit, err = score(ctx, state.Weights)
			p.Scores, state = append(p.Scores, merit), kernel.MLPState{Weights: state.Weights}
		}
		if err != nil {
			return nil, Report{}, err
		}
		stalled++
		if merit >= best+*r.config.Tolerance {
			stalled = 0
		}
		if score == nil || merit > best || kept.Weights == nil {
			kept, r.Nets[0].BestEpoch = state, r.Epoch
		}
		best, p.Reached = max(best, merit), stalled > r.config.Patience
		if progress := r.config.Progress; progress != nil {
			progress(nets.Progress{Done: r.Epoch * r.training.Rows, Total: r.epochs * r.training.Rows, Loss: loss})
		}
	}
	if r.Nets[0].Diverged {
		return nil, Report{}, r.errDiverged()
	}
	last := r.curves[2*(r.Nets[0].BestEpoch-1):]
	if score != nil {
		last = last[1:]
	}
	m, report, err := r.choose(kept, []float64{float64(last[0])})
	report.Plateau = &p
	return m, report, err
}

// learnEpoch adds a point to the curve, and returns its training loss and the state after it.
func (r *run) learnEpoch(ctx context.Context) (loss float64, _ kernel.MLPState, _ error) {
	losses := make([]float64, 1)
	if err := r.resident.Learn(ctx, 1, r.examples.order(r, r.Epoch, 1), losses); err != nil {
		return 0, kernel.MLPState{}, err
	}
	validation, err := r.measure(ctx, r.examples.trained, r.examples.heldOut)
	if err != nil {
		return 0, kernel.MLPState{}, err
	}
	state, err := r.resident.State()
	r.Epoch++
	r.Points, r.curves = append(r.Points, r.Epoch), append(r.curves, float32(losses[0]), float32(validation[0]))
	r.Nets[0].Diverged = !(losses[0] < maxLoss && validation[0] < maxLoss && model.Within(state.Weights, maxWeight))
	return losses[0], state, err
}

// penalty is the L2 term, ½·Σ decay·w².
func penalty(decays, weights []float32) (sum float64) {
	for i, w := range weights {
		sum += float64(decays[i]) * float64(w) * float64(w)
	}
	return sum / 2
}

// scorer returns the function that scores a net's weights on the held-out rows, or nil if there are none.
func (r *run) scorer(device *nets.Device, data nets.Data) func(context.Context, []float32) (float64, error) {
	if r.examples.heldOut == 0 {
		return nil
	}
	held := data.Subset(r.examples.heldRows)
	rowWeights := slices.Repeat([]float64{1}, held.Rows)
	for i := 0; r.config.RowWeights != nil && i < held.Rows; i++ {
		rowWeights[i] = r.config.RowWeights[r.examples.heldRows[i]]
	}
	classes, common := labelset.Indices(r.common.Classes, held.Labels), r.common
	common.Schema.TargetTransforms = nil // which the data's targets have been through
	return func(ctx context.Context, weights []float32) (score float64, _ error) {
		classifier, err := (&Model{common: common, config: r.config, targets: r.examples.targets, state: kernel.MLPState{Weights: weights}}).NewClassifier(device)
		if err != nil {
			return 0, err
		}
		defer classifier.Close()
		p, err := classifier.Classify(ctx, held.Matrix)
		for i, class := range p.Classes {
			if class == classes[i] {
				score += rowWeights[i]
			}
		}
		score /= max(floats.Sum(rowWeights), math.SmallestNonzeroFloat64)
		for t, values := range p.Values {
			if r2 := stat.RSquaredFrom(values, held.Targets[t], rowWeights); r2 >= -math.MaxFloat64 { // a constant target has none
				score += r2 / float64(len(p.Values))
			}
		}
		return score, err
	}
}
