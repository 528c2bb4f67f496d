package art

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/transform"
)

const kindFuzzyART, kindARTMAP = "fuzzyart", "artmap"

// Model is a trained net. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	common model.Common
	config Config
	grid   int32
	epochs int // presented so far, so that resuming goes on with new shuffles

	boxes     kernel.Boxes
	patterns  []int64 // that each category has learned
	votes     model.Votes
	classes   []int32  // of each category, or −1
	vigilance *float64 // for classifying, if it was set by WithVigilance
	cache     model.Cache[*Classifier]
}

// Category describes a category as the box that it covers.
type Category struct {
	// Low and High bound each feature, in the data's own units. Under unit scaling they are scaled values.
	Low, High []float32
	// Patterns is how many times it has won in training.
	Patterns int
}

func (m *Model) stride() int { return kernel.Stride(m.common.Features) }

// Config returns the settings that the model was trained with, for one more epoch or to finish a checkpoint's run.
func (m *Model) Config() Config {
	config := m.config
	if run := m.common.Unfinished; run != nil {
		config.Epochs = run.Epochs
	}
	return config
}

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return m.common.Kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.common.CloneScaling() }

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return m.common.PublicSchema() }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.common.Classes) }

// Len returns the number of categories. They are numbered from 0, oldest first.
func (m *Model) Len() int { return m.boxes.Len() }

// Label returns a category's class: in Fuzzy ART, the commonest among the rows that
// it learned. It is empty if there is none, or no such category.
func (m *Model) Label(category int) string { return m.common.Label(m.classes, category) }

// Weights returns a row of complement-coded weights for each category, in scaled space. They have more digits
// than float32 holds, so read them with At, which adds the remainders.
func (m *Model) Weights() nets.Matrix {
	features := m.common.Features
	weights := nets.Matrix{Rows: m.Len(), Cols: 2 * features, Values: make([]float32, m.Len()*2*features), Remainders: map[int][]float64{}}
	set := func(category, column int, steps int32) {
		w := float64(steps) / float64(m.grid)
		weights.Row(category)[column] = float32(w)
		weights.Remainders[column] = append(weights.Remainders[column], w-float64(float32(w)))
	}
	for j := range m.Len() {
		low, high := m.boxes.Corners(j, m.stride())
		for i := range features {
			set(j, i, low[i])
			set(j, features+i, m.grid-high[i])
		}
	}
	return weights
}

// Categories describes every category.
func (m *Model) Categories() []Category {
	categories := make([]Category, m.Len())
	for j := range categories {
		low, high := m.boxes.Corners(j, m.stride())
		categories[j] = Category{Low: m.unscale(low), High: m.unscale(high), Patterns: int(min(m.patterns[j], math.MaxInt))}
	}
	return categories
}

// unscale drops the decimals that are finer than the grid, so that 0.3 comes back as 0.3.
func (m *Model) unscale(corner []int32) []float32 {
	s, grid := &m.common.Scaling, float64(m.grid)
	values := make([]float32, m.common.Features)
	for i := range values {
		v, stepsInOne := s.InvertValue(i, float64(corner[i])/grid), grid/s.Span[i]
		if transform.At(s.Transforms, i).Function != transform.None { // its steps are uneven in the data's units
			stepsInOne = 1 / max(s.InvertValue(i, float64(corner[i]+1)/grid)-v, math.SmallestNonzeroFloat32)
		}
		decimals := math.Pow(10, math.Floor(math.Log10(stepsInOne/2)))
		values[i] = float32(math.Round(v*decimals)/decimals) + 0
	}
	return values
}

// assignClasses works out each category's class.
func (m *Model) assignClasses() {
	m.classes = m.boxes.Labels
	if !m.config.Supervised {
		m.classes = m.votes.Winners(m.Len())
	}
}
