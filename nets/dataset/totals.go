package dataset

import (
	"math"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// A row of totals may have a row or two under it, such as one of means.
const lastRows = 3

// noteTotals points out a row at the foot of one file's table that holds the sums of those above.
// Earlier describes any rows above x.
func (r *Reader) noteTotals(path string, earlier scaling.Totals, x nets.Matrix, lastPlaces []string) {
	const fewRows = 5 // among which one column can add up by chance
	for i, place := range lastPlaces {
		row, sums := x.Rows-len(lastPlaces)+i, 0
		rowsAbove := row
		for j := range x.Cols {
			var above scaling.Summary
			if earlier.Features != nil {
				above = earlier.Features[j]
			}
			if rowsAbove = max(rowsAbove, row+above.Rows); !r.isCategorical(j) && isSum(above, x, row, j) {
				sums++
			}
		}
		if sums > 0 && 4*sums >= x.Cols-len(r.coders) && (sums > 1 || rowsAbove >= fewRows) {
			r.noteOn(path, "%s holds the sums of the rows above it, so it looks like a row of totals, which distorts the scaling; delete it", place)
			return
		}
	}
}

// isSum is true only of a sum that stands out from all of its terms.
func isSum(earlier scaling.Summary, x nets.Matrix, row, column int) bool {
	const standsOut, tolerance = 2, 2e-3 // a spreadsheet may show its numbers rounded
	total, sum := float64(x.Row(row)[column]), earlier.Mean*float64(earlier.Rows)
	if earlier.Rows > 0 && standsOut*max(earlier.Greatest, -earlier.Least) >= math.Abs(total) {
		return false
	}
	for i := range row {
		v := float64(x.Row(i)[column])
		if math.IsNaN(v) {
			continue
		}
		if standsOut*math.Abs(v) >= math.Abs(total) {
			return false
		}
		sum += v
	}
	return row+earlier.Rows > 0 && math.Abs(sum-total) <= tolerance*math.Abs(total)
}
