package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Shuffler classifies a table again and again, each time with one column shuffled, in a time that does not grow with the columns.
//
// It keeps the first layers' sums. A smaller net takes those and the column's changes: its first layer passes the sums on, and has the
// column's own weights for the changes.
type Shuffler struct {
	model        *Model
	device       *nets.Device
	scaled, sums nets.Matrix
}

// NewShuffler returns nil if classifying whole rows is as quick, or is needed: under unit scaling or with gaps, a column's values
// depend on the others', and a very large value would leave its rounding error in the sums.
func (m *Model) NewShuffler(ctx context.Context, device *nets.Device, x nets.Matrix) (*Shuffler, error) {
	const largestValue = 1024
	l := m.layers()
	width := m.Len() * l.Sizes[1]
	if l.Features() < 2*width || m.common.Scaling.Method == nets.Unit || x.Gaps {
		return nil, nil
	}
	s := &Shuffler{model: m, device: device, scaled: m.common.Scaling.Apply(x)}
	if err := s.scaled.Err(); err != nil || !model.Within(s.scaled.Values, largestValue) {
		return nil, err
	}
	var weights []float32 // of all the nets' first layers, side by side
	for input := range l.Features() + 1 {
		for net := range slices.Chunk(m.state.Weights, l.Parameters()) {
			weights = append(weights, net[input*l.Sizes[1]:][:l.Sizes[1]]...)
		}
	}
	c, err := s.open(kernel.Layers{Sizes: []int{l.Features(), width}, Linear: true}, weights)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	s.sums = nets.Matrix{Rows: x.Rows, Cols: width, Values: make([]float32, x.Rows*width)}
	return s, c.batcher.Run(ctx, s.scaled, width, func(b *batch) error {
		return b.Kernel.Predict(ctx, b.Patterns.Input, s.sums.Slice(b.First, b.First+b.Rows).Values, nil)
	}, nil)
}

// open returns the model's classifier with other nets, which take their inputs as they are.
func (s *Shuffler) open(l kernel.Layers, weights []float32) (*Classifier, error) {
	m, unscaled := s.model, scaler.Scaling{Offset: make([]float64, l.Features()), Span: slices.Repeat([]float64{1}, l.Features())}
	c := &Classifier{common: m.common, shape: m.common.ClassifierShape(), targets: m.targets}
	return c, c.batcher.Open(s.device, scaler.New(unscaled, kernel.Stride(l.Features()), false), m.Len(), func(backend kernel.Backend) (kernel.MLP, error) {
		return backend.NewMLP(l, weights)
	})
}

// Classify answers the table in which each row i has the column's features of row order[i].
func (s *Shuffler) Classify(ctx context.Context, column nets.Source, order []int) (Result, error) {
	rows, width := s.scaled.Rows, s.sums.Cols
	if column.First < 0 || column.First+column.Len() > s.scaled.Cols || len(order) != rows || slices.ContainsFunc(order, func(row int) bool { return row < 0 || row >= rows }) {
		return Result{}, invalid.Errorf("the column or the order is not one of this table's")
	}
	x := nets.Matrix{Rows: rows, Cols: width + column.Len(), Values: make([]float32, rows*(width+column.Len()))}
	for i, from := range order {
		copy(x.Row(i), s.sums.Row(i))
		own, other := s.scaled.Row(i)[column.First:], s.scaled.Row(from)[column.First:]
		for j := range column.Len() {
			x.Row(i)[width+j] = other[j] - own[j]
		}
	}
	c, err := s.open(s.smallerNets(column))
	if err != nil {
		return Result{}, err
	}
	defer c.Close()
	return c.Classify(ctx, x)
}

func (s *Shuffler) smallerNets(column nets.Source) (smaller kernel.Layers, weights []float32) {
	l, width := s.model.layers(), s.sums.Cols
	units := l.Sizes[1]
	for net := range s.model.Len() {
		own, passing := s.model.state.Weights[net*l.Parameters():][:l.Parameters()], make([]float32, width*units)
		for unit := range units {
			passing[(net*units+unit)*units+unit] = 1
		}
		weights = slices.Concat(weights, passing, own[column.First*units:][:column.Len()*units], make([]float32, units), own[l.Offset(1):])
	}
	l.Sizes[0] = width + column.Len()
	return l, weights
}
