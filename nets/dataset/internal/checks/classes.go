package checks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// decoration is what a terminal, HTML, Markdown or a sentence leaves around a word.
var decoration = regexp.MustCompile(`\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|\*\*|[.,;:!]+$`)

func undecorated(word string) string {
	return columns.Fold(decoration.ReplaceAllString(norm.NFKC.String(word), ""))
}

// Categories is the evidence of the values that training took for one categorical feature.
type Categories struct {
	Features *columns.Features
	Feature  int
	Values   []string
}

func findAlikeCategories(c Categories) *Finding {
	byKey := map[string]string{}
	for _, value := range c.Values {
		key := undecorated(value)
		if other, seen := byKey[key]; seen && len(key) > 1 { // a and A may be two letters of an alphabet
			text := message.New("%s has the values %.40q and %.40q, which look alike and are separate categories; if they are one, spell them alike", c.Features.Name(c.Feature), other, value)
			return &Finding{Column: c.Features.Column(c.Feature), Message: text}
		}
		byKey[key] = value
	}
	return nil
}

// findUnseen counts the cells whose values the model has no feature for. Its evidence is the features, once all rows have been coded.
func findUnseen(f *columns.Features) *Finding {
	count := 0
	var features []int
	for j, coder := range f.Coders {
		if coder.Unseen > 0 {
			count, features = count+coder.Unseen, append(features, j)
		}
	}
	cells := fmt.Sprintf("%d cells have values", count)
	switch {
	case count == 0:
		return nil
	case count == 1:
		cells = "1 cell has a value"
	case len(features) > 1:
		cells = fmt.Sprintf("%d cells in %d columns have values", count, len(features))
	}
	j := slices.Min(features)
	first := f.Coders[j].Example
	text := message.New("%s unseen in training, such as %.40q at %s, %s; an unseen value counts as none of the column's categories", cells, first.Text, first.Place, f.Name(j))
	return &Finding{File: first.Path, Column: f.Column(j), Place: first.Place, Message: text}
}

// Labels is the evidence of how many rows have each label.
type Labels map[string]int

// findAlikeLabels looks for a label that is probably another one mistyped: the same letters encoded in another way, a rare
// variant in case or decoration, or one fraction in two spellings. They stay apart all the same.
func findAlikeLabels(counts Labels) *Finding {
	const rare = 5
	byKey := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		value, _ := labelset.Value(label)
		key := cmp.Or(value, undecorated(label), label)
		other, seen := byKey[key]
		m, n := counts[other], counts[label]
		slip := rare*min(m, n) <= max(m, n) || min(m, n) == 1 && utf8.RuneCountInString(label) > 1 // a and A may be two letters of an alphabet
		if seen && (slip || value != "" || norm.NFKC.String(label) == norm.NFKC.String(other)) {
			return &Finding{Message: message.New("the labels %+.40q and %+.40q look alike, and are separate classes; if they are one, spell them alike", other, label)}
		}
		byKey[key] = label
	}
	return nil
}

// TrainingLabels is the evidence of the labels that the caller chose for a new model.
type TrainingLabels struct {
	Labels
	// Column is their column as the caller named it, and Index its place in the table. It is empty if they come from a file or a mask.
	Column string
	Index  int
}

// findMeasurement looks for labels that are probably a quantity, and no classes.
func findMeasurement(t TrainingLabels) *Finding {
	if !isMeasurement(t.Labels) {
		return nil
	}
	target := message.Set("Options.Targets", "NAME")
	what, cure := "the labels are", message.New("name it with %s", target)
	if t.Column != "" {
		target.Value = table.OptionValue(t.Column, t.Index)
		what = fmt.Sprintf("the label column %.40q has", t.Column)
		cure = message.New("give %s in place of %s", message.Set(target.Name, fmt.Sprintf("%.40s", target.Value)), message.Name("Options.Label"))
	}
	text := message.New("%s %d different numbers, and each is learned as a class; if it is a measurement, %v, for a regression by mlp, knn, parzen or som", what, len(t.Labels), cure)
	return &Finding{Column: t.Column, Message: text, Options: []message.Option{target}}
}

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
