package dataset

import (
	"fmt"
	"math"
	"strings"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// noteMeasurement points out labels that are probably a quantity, and no classes.
func (r *Reader) noteMeasurement(counts map[string]int) {
	if !isMeasurement(counts) {
		return
	}
	path, what, cure := r.files[0].path, "the labels are", "name it with --target NAME"
	switch o := r.options; {
	case o.Label != "":
		what, cure = fmt.Sprintf("the label column %.40q has", o.Label), fmt.Sprintf("give --target %.40s in place of --label", table.FlagValue(o.Label, max(0, r.labelIndex())))
	case o.LabelFile != "":
		path = o.LabelFile
	case len(o.Masks) > 0:
		path = o.Masks[0]
	default: // folders' names
		return
	}
	r.noteOn(path, "%s %d different numbers, and each is learned as a class; if it is a measurement, %s, for a regression by mlp, knn, parzen or som", what, len(counts), cure)
}

func (r *Reader) labelIndex() int { return strings.IndexByte(r.schema.Layout, byte(labelRole)) }

// isMeasurement tells a quantity from codes. Codes are whole, and either each has several rows or they count up without a gap.
func isMeasurement(counts map[string]int) bool {
	const few, many = 5, 20
	notation, least, greatest := table.NewNotation('.', 0), math.Inf(1), math.Inf(-1)
	var values, rows, single, fractional int
	for label, count := range counts {
		switch table.KindOf([]byte(label)) {
		case table.TextCell:
			return false
		case table.NumberCell:
			v, err := notation.Parse([]byte(label))
			values, rows, least, greatest = values+1, rows+count, min(least, v), max(greatest, v)
			if err != nil || v != math.Trunc(v) {
				fractional++
			}
			if count == 1 {
				single++
			}
		}
	}
	seldomRepeat := 2*values > rows
	if fractional > 0 {
		return values > many || values >= few && seldomRepeat
	}
	gapless := greatest-least+1 == float64(values)
	return values > many && (seldomRepeat || !gapless && 10*single >= values)
}
