package validate

import (
	"context"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/reservoir"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// mostSampledRows and mostSampledValues bound a [Sample], so wide rows are fewer.
const mostSampledRows, mostSampledValues = 50_000, 1 << 24

const importanceRepeats = 5

// Sample keeps a bounded number of the rows that stream past, each with the same chance, to measure importance on.
type Sample struct {
	// Measure defaults to that of [PermutationImportance].
	Measure metrics.Measure

	model    nets.Predictor
	rows     *reservoir.Rows
	mostRows int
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
	mostRows = min(mostRows, mostSampledValues/features)
	return &Sample{model: m, rows: reservoir.New(mostRows, features), mostRows: mostRows}
}

// Add offers more rows. Of data with labels or targets, it takes only the rows that have them.
func (s *Sample) Add(part nets.Data) {
	for row := range part.Rows {
		if part.Labels != nil && part.Labels[row] == "" || part.Targets != nil && !model.Columns(part.Targets).Has(row) {
			continue
		}
		s.rows.Offer(&part, row)
	}
}

// Importance is [PermutationImportance] on the sample, with five shuffles of each column. It is nil if there are no rows.
func (s *Sample) Importance(ctx context.Context, device *nets.Device, progress func(nets.Progress)) (*Importances, error) {
	if s.rows.Rows == 0 {
		return nil, nil
	}
	all, err := ImportanceBy(ctx, device, s.model, s.rows.Data, s.Measure, importanceRepeats, progress)
	if err != nil {
		return nil, err
	}
	all.SampledFrom = s.rows.Offered()
	return &all, nil
}
