package validate

import (
	"context"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/models"
)

// mostSampledRows and mostSampledValues bound a [Sample], so wide rows are fewer.
const mostSampledRows, mostSampledValues = 50_000, 1 << 24

const importanceRepeats = 5

// Sample keeps a bounded number of the rows that stream past, each with the same chance, to measure importance on.
type Sample struct {
	model     nets.Predictor
	data      nets.Data
	mostRows  int
	reservoir *seeded.Reservoir
}

// NewSample returns one for up to 50,000 rows.
func NewSample(m nets.Predictor) *Sample { return newSample(m, mostSampledRows) }

// NewQuickSample returns one for only as many rows as can be measured quickly, or nil if those are too few.
// It goes by a count of operations, so that the result does not depend on the machine's speed.
func NewQuickSample(m nets.Predictor) *Sample {
	const mostOperations, operationsPerValue, leastRows = 3e11, 200, 100 // each value is copied and scaled
	schema := m.Schema()
	rowCost := models.Describe(m).RowCost + operationsPerValue*float64(len(schema.Means))
	rows := mostOperations / (importanceRepeats * float64(len(schema.Sources())) * rowCost)
	if rows < leastRows {
		return nil
	}
	return newSample(m, int(min(rows, mostSampledRows)))
}

func newSample(m nets.Predictor, mostRows int) *Sample {
	features := len(m.Schema().Means)
	s := &Sample{model: m, mostRows: min(mostRows, mostSampledValues/features)}
	s.data.Cols, s.data.Remainders, s.reservoir = features, map[int][]float64{}, seeded.NewReservoir(s.mostRows)
	return s
}

// Cost is roughly the arithmetic operations that Importance takes after a number of rows, for [nets.OpenFor].
func (s *Sample) Cost(rows float64) float64 {
	return min(rows, float64(s.mostRows)) * importanceRepeats * float64(len(s.model.Schema().Sources())) * models.Describe(s.model).RowCost
}

// Add offers more rows. Of data with labels or targets, it takes only the rows that have them.
func (s *Sample) Add(part nets.Data) {
	if s.data.Targets == nil {
		s.data.Targets = model.NewColumns(len(part.Targets), 0)
	}
	for row := range part.Rows {
		if part.Labels != nil && part.Labels[row] == "" || part.Targets != nil && !model.Columns(part.Targets).Has(row) {
			continue
		}
		if place := s.reservoir.Offer(); place >= 0 {
			s.data.Rows = max(s.data.Rows, place+1)
			s.put(place, part, row)
		}
	}
}

// Importance is [PermutationImportance] on the sample, with five shuffles of each column. It is nil if there are no rows.
func (s *Sample) Importance(ctx context.Context, device *nets.Device, progress func(nets.Progress)) (*Importances, error) {
	if s.data.Rows == 0 {
		return nil, nil
	}
	all, err := PermutationImportance(ctx, device, s.model, s.data, importanceRepeats, progress)
	if err != nil {
		return nil, err
	}
	all.SampledFrom = s.reservoir.Offered
	return &all, nil
}

func (s *Sample) put(place int, part nets.Data, row int) {
	s.data.Values, s.data.Gaps = lengthened(s.data.Values, s.data.Rows*s.data.Cols), s.data.Gaps || part.Gaps
	copy(s.data.Row(place), part.Row(row))
	if part.Labels != nil {
		s.data.Labels = lengthened(s.data.Labels, s.data.Rows)
		s.data.Labels[place] = part.Labels[row]
	}
	for t, targets := range part.Targets {
		s.data.Targets[t] = lengthened(s.data.Targets[t], s.data.Rows)
		s.data.Targets[t][place] = targets[row]
	}
	for j := range s.data.Remainders { // which only some parts may have
		s.data.Remainders[j] = lengthened(s.data.Remainders[j], s.data.Rows)
		s.data.Remainders[j][place] = 0
	}
	for j, remainders := range part.Remainders {
		s.data.Remainders[j] = lengthened(s.data.Remainders[j], s.data.Rows)
		s.data.Remainders[j][place] = remainders[row]
	}
}

func lengthened[T any](values []T, length int) []T {
	return append(values, make([]T, length-len(values))...)
}
