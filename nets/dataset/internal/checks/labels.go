package checks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// AlikeLabels is the evidence of the labels that were taken for others.
type AlikeLabels map[string]string

func findAlikeLabels(aliases AlikeLabels) *Finding {
	if len(aliases) == 0 {
		return nil
	}
	return &Finding{Message: message.New("some labels differ only in case or markup, so %s", describeAliases(aliases))}
}

// Labels counts the rows that have each label.
type Labels map[string]int

// findAlikeNumbers looks for one fraction in two spellings, which may be one class or two sections of a book.
func findAlikeNumbers(t TrainingLabels) *Finding {
	if isMeasurement(t.Labels) {
		return nil
	}
	byValue := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(t.Labels)) {
		value, whole := labelset.Value(label)
		if other, seen := byValue[value]; seen && value != "" && !whole {
			text := message.New("the labels %.40q and %.40q are one number, and would be separate classes; if they are one, spell them alike", other, label)
			return &Finding{Column: t.Column, Message: text, Options: []message.Option{allow("alike-numbers")}}
		}
		byValue[value] = label
	}
	return nil
}

// TrainingLabels is the evidence of the labels that the caller chose for a new model.
type TrainingLabels struct {
	Labels Labels
	// Column is their column as the caller named it. It is empty if they come from a file or a mask.
	Column string
	// Field is that of the polygons, if they come from those.
	Field string
}

// findMeasurement looks for labels that are probably a quantity, and no classes.
func findMeasurement(t TrainingLabels) *Finding {
	if !isMeasurement(t.Labels) {
		return nil
	}
	target := message.Set("Options.Targets", cmp.Or(t.Column, t.Field, "target"))
	what, cure := "the labels are", message.New("name it with %s", target)
	if t.Column != "" {
		what = fmt.Sprintf("the label column %.40q has", t.Column)
		cure = message.New("give %s in place of %s", target, message.Name("Options.Label"))
	}
	text := message.New("%s %d different numbers, and each would be a class; if it is a measurement, %v, for a regression by mlp, knn, parzen or som", what, len(t.Labels), cure)
	return &Finding{Column: t.Column, Message: text, Options: []message.Option{target}}
}

// isMeasurement tells a quantity from codes. Codes are whole, and either each has several rows or they count up without a gap.
func isMeasurement(counts map[string]int) bool {
	const few, many = 5, 20
	notation, least, greatest := table.NewNotation('.', 0), math.Inf(1), math.Inf(-1)
	var values, rows, single, fractional int
	for label, count := range counts {
		if q, ok := table.SplitUnit(label); ok && q.SureUnit() {
			label = q.Number
		}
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
