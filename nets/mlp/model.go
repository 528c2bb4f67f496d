package mlp

import (
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

const kind = "mlp"

// Model is one trained net, or an ensemble. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	common  model.Common
	config  Config
	targets []model.TargetScale // of a regression
	// state has the best net first. The optimizer's part is nil if early stopping went back to earlier weights.
	state      kernel.MLPState
	epochs     int // presented so far, so that resuming goes on with new shuffles
	curve      []Point
	search     *Search     // of the latest run, if it had one
	checkpoint *checkpoint // nil once the run is finished
	cache      model.Cache[*Classifier]
}

// Point is a place on the best net's loss curve. Losses are means over rows, without the L2 term.
// A regression's are ½|t − z|² of the standardised targets.
type Point struct {
	Epoch int `json:"epoch"` // from 1
	// Loss is over the training rows as they were presented, since the point before.
	Loss float64 `json:"loss"`
	// Validation is over the held-out rows after the epoch, or 0 without any.
	Validation float64 `json:"validation,omitempty"`
}

// Layer is one layer of a net: its sums are x·Weights + Biases, where x is in scaled space for the first.
type Layer struct {
	Weights nets.Matrix // a row for each input
	Biases  []float32
	// BiasRemainders is for [Model.UnscaledNets] with precise features, whose weights have remainders too.
	BiasRemainders []float64
}

// Config returns the settings that the model was trained with, with the scaling filled in.
func (m *Model) Config() Config { return m.config.clone() }

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.common.CloneScaling() }

// TargetScaling returns the map from a regression's targets to the nets' outputs, and is nil for a classifier.
// Target t, after any transform, is Offset[t] + Span[t]·output. The span of a constant target is 0.
func (m *Model) TargetScaling() *nets.Scaling {
	if m.targets == nil {
		return nil
	}
	s := &nets.Scaling{Scale: nets.Scale{Method: nets.Standard}, Transforms: slices.Clone(m.common.Schema.TargetTransforms)}
	for _, t := range m.targets {
		s.Offset, s.Span = append(s.Offset, t.Mean), append(s.Span, t.Deviation)
	}
	return s
}

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return m.common.PublicSchema() }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.common.Classes) }

// Curve returns the loss over all training so far. A long run has a point for every few epochs.
func (m *Model) Curve() []Point { return slices.Clone(m.curve) }

// Search tells how the latest run chose its number of epochs. It is nil if that run was given Epochs or Validation.
func (m *Model) Search() *Search { return m.search.clone() }

func (m *Model) layers() kernel.Layers { return m.config.layers(&m.common) }

// Len returns the number of nets.
func (m *Model) Len() int { return len(m.state.Weights) / max(1, m.layers().Parameters()) }

// Nets returns each net's layers, the best net first.
func (m *Model) Nets() [][]Layer {
	all, l, values := make([][]Layer, m.Len()), m.layers(), slices.Clone(m.state.Weights)
	take := func(count int) (taken []float32) {
		taken, values = values[:count:count], values[count:]
		return taken
	}
	for net := range all {
		for i := range l.Count() {
			rows, cols := l.Sizes[i], l.Sizes[i+1]
			all[net] = append(all[net], Layer{Weights: nets.Matrix{Rows: rows, Cols: cols, Values: take(rows * cols)}, Biases: take(cols)})
		}
	}
	return all
}

// UnscaledNets is [Model.Nets] with the scaling folded into each first layer, which then takes rows in the data's
// own units, once they have been given the scaling's Transforms.
// Under unit scaling a row must also be given the scaling's Constants, and be divided by its length.
func (m *Model) UnscaledNets() [][]Layer {
	all := m.Nets()
	for _, net := range all {
		net[0].BiasRemainders = scaling.Fold(&m.common.Scaling, &net[0].Weights, net[0].Biases)
	}
	return all
}
