package som

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

const kind = "som"

// Model is a trained map. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	units  codebook.Codebook
	config Config
	run    Run
	epochs int // presented so far, so that resuming goes on with new shuffles

	clusters []int32 // of each unit, or nil
	cache    model.Cache[*Classifier]
}

// Config returns the settings that the model was trained with. The grid and the scaling are
// filled in; a schedule that was left to be chosen still is.
func (m *Model) Config() Config { return m.config.clone() }

// LastRun returns the schedule of the latest training.
func (m *Model) LastRun() Run { return m.run }

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.units.CloneScaling() }

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return m.units.PublicSchema() }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.units.Classes) }

// Len returns the number of units.
func (m *Model) Len() int { return m.units.Weights.Rows }

// Label returns a unit's class: the commonest among its training rows or, if it has no labelled
// rows, that of the unit with the nearest weights that has. It is empty for a map without labels.
func (m *Model) Label(unit int) string { return m.units.Label(m.units.Labels, unit) }

// Values returns a regression's predictions, Values()[target][unit]: the mean over the unit's training
// rows or, if none of them has targets, that of the unit with the nearest weights that has such rows.
func (m *Model) Values() [][]float64 {
	return m.units.Values.Clone().InOwnUnits(m.units.Schema.TargetTransforms)
}

// Hits returns the number of training rows that each unit won at the end of training.
func (m *Model) Hits() []int { return m.units.HitCounts() }

// Clusters returns each unit's cluster, or nil unless [Config] asked for some. They are numbered in the order of their first units.
func (m *Model) Clusters() []int32 { return slices.Clone(m.clusters) }

// Profiles describes the clusters by the rows of the latest training, and any that a [Learner] has had since.
// It is nil for a map without clusters, and for one from a file that lacks them.
func (m *Model) Profiles() *nets.Profiles { return m.units.Sums.Profiles() }

// Weights returns a row for each unit, in scaled space.
func (m *Model) Weights() nets.Matrix { return m.units.Weights.Unpadded() }

// Codebook returns the weights in the data's own units. Under unit scaling they stay scaled.
func (m *Model) Codebook() nets.Matrix { return m.units.Scaling.Invert(m.Weights()) }

// UMatrix returns each unit's mean distance from its neighbours, in the model's metric.
func (m *Model) UMatrix() []float64 {
	l, heights := m.config.lattice(), make([]float64, m.Len())
	for unit := range heights {
		neighbors := l.Neighbors(unit)
		for _, other := range neighbors {
			heights[unit] += m.config.Metric.distance(m.units.Weights.Row(unit), m.units.Weights.Row(other)) / float64(len(neighbors))
		}
	}
	return heights
}

func (metric Metric) distance(a, b []float32) float64 {
	var absolute, squares, dot, aSquares, bSquares float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		absolute, squares = absolute+math.Abs(x-y), squares+(x-y)*(x-y)
		dot, aSquares, bSquares = dot+x*y, aSquares+x*x, bSquares+y*y
	}
	switch {
	case metric == Manhattan:
		return absolute
	case metric == Euclidean:
		return math.Sqrt(squares)
	case aSquares == 0 || bSquares == 0:
		return 1
	}
	return max(0, 1-dot/math.Sqrt(aSquares*bSquares))
}
