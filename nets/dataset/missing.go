package dataset

import (
	"fmt"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaling"
)

const missingHint = table.MissingHint

func isGap(v float32) bool { return !scaling.Finite(v) }

// refuseGaps names the first missing value, unless the options allow them.
func (r *Reader) refuseGaps(values []float32, place func(index int) string) error {
	if r.options.Missing != Refuse {
		return nil
	}
	for i, v := range values {
		if isGap(v) {
			return fmt.Errorf("%s is %v, a missing or infinite value; %s", place(i), v, missingHint)
		}
	}
	return nil
}

// resolveGaps skips or fills what is missing, and takes the absent rows out of the matrix.
func (r *Reader) resolveGaps(b *Batch) {
	if r.options.Missing == Refuse && b.Absent == nil {
		return
	}
	kept := 0
	for i := range b.Rows {
		if b.Absent != nil && b.Absent[i] {
			continue
		}
		row := b.Row(i)
		if b.Labels != nil && b.Labels[i] == "" && len(r.options.Masks) == 0 || r.options.Missing == Skip && slices.ContainsFunc(row, isGap) {
			if b.Absent == nil {
				b.Absent = make([]bool, b.Rows)
			}
			b.Absent[i] = true
			r.report.SkippedRows++
			continue
		}
		if r.options.Missing == Mean && r.options.Model != nil {
			r.report.FilledValues += fill(row, r.schema.Means)
		}
		copy(b.Row(kept), row)
		if b.Labels != nil {
			b.Labels[kept] = b.Labels[i]
		}
		kept++
	}
	b.Rows, b.Values = kept, b.Values[:kept*b.Cols]
	if b.Labels != nil {
		b.Labels = b.Labels[:kept]
	}
}

func fill(row, means []float32) (filled int) {
	for j, v := range row {
		if isGap(v) {
			row[j] = means[j]
			filled++
		}
	}
	return filled
}
