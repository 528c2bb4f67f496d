package nets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/precision"
)

// Record holds one row's values by the names of their columns. A column of numbers takes any Go number or a [json.Number], and a
// categorical one also takes a string or a bool. Nil or an empty string is a missing value. Keys that are not the model's columns are passed over.
type Record = map[string]any

// GapPolicy says what to do about a missing value.
type GapPolicy int

// The policies.
const (
	RefuseGaps GapPolicy = iota // fail, naming the row and the column
	FillGaps                    // use the column's mean in training, or each category's share
	KeepGaps                    // leave NaN in a matrix with Gaps, for a map or k-means
)

// GapPolicy is the one that the model was trained with, as its Missing names it. Rows that training would have skipped are refused.
func (s Schema) GapPolicy() GapPolicy {
	return map[string]GapPolicy{"mean": FillGaps, "keep": KeepGaps}[s.Missing]
}

// Unseen is a value of a categorical column that training did not have. Its features are all 0.
type Unseen struct {
	Row           int
	Column, Value string
}

// ColumnNames names each of [Schema.Sources]. A column that has no name is "feature 1", "feature 2" and so on, and a pixel's are its [Schema.BandNames].
func (s Schema) ColumnNames() (names []string) {
	if s.Pattern == Pixel && s.Bands != nil {
		return s.BandNames()
	}
	for i, source := range s.Sources() {
		names = append(names, cmp.Or(source.Name, fmt.Sprint("feature ", i+1)))
	}
	return names
}

// MakeRows turns records into the rows that a trained model with this schema takes, as package dataset does with the rows of a file.
// It encodes categories, and keeps every digit of a column with a large offset, such as a timestamp or a northing. NaN, an infinity,
// a fill value of 9e36 or more and the schema's NoData and NoDataText are missing values. Each record needs a key for each of [Schema.ColumnNames].
func (s Schema) MakeRows(records []Record, gaps GapPolicy) (x Matrix, unseen []Unseen, _ error) {
	if len(s.Means) == 0 {
		return Matrix{}, nil, invalid.Errorf("the schema is not a trained model's")
	}
	x = Matrix{Rows: len(records), Cols: len(s.Means), Values: make([]float32, len(records)*len(s.Means))}
	for feature := range s.Precise {
		x.addRemainders(feature)
	}
	sources, names := s.Sources(), s.ColumnNames()
	for row, record := range records {
		for i, source := range sources {
			value, given := record[names[i]]
			if !given {
				return Matrix{}, nil, invalid.Errorf("row %d: it has no column %q", row+1, names[i])
			}
			c, err := s.readCell(value, source)
			switch {
			case err == nil && c.missing && gaps == RefuseGaps:
				err = fmt.Errorf("%.40s is no value", c.text)
			case err != nil:
			case c.missing:
				s.setGap(&x, row, source, gaps)
			case source.Categories == nil:
				x.setNumber(row, source.First, float32(c.number), c.remainder)
			case !source.Encode(x.Row(row), c.text):
				unseen = append(unseen, Unseen{row, names[i], c.text})
			}
			if err != nil {
				return Matrix{}, nil, invalid.Errorf("row %d: column %d %q: %w", row+1, i+1, names[i], err)
			}
		}
	}
	return x, unseen, nil
}

// cell is one value of a record.
type cell struct {
	text      string // as a file would spell it
	number    float64
	remainder float64 // what float32 rounds off the number
	missing   bool
}

func (s Schema) readCell(value any, source Source) (c cell, _ error) {
	_, isJSONNumber := value.(json.Number)
	switch v := reflect.ValueOf(value); {
	case value == nil:
		return cell{text: "null", missing: true}, nil
	case v.CanFloat():
		c.text = strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	case v.CanInt(), v.CanUint():
		c.text = fmt.Sprintf("%d", value)
	case isJSONNumber:
		c.text = v.String()
	case v.Kind() != reflect.String && v.Kind() != reflect.Bool:
		return c, fmt.Errorf("a %T is neither a number nor text", value)
	case strings.TrimSpace(fmt.Sprint(value)) == "":
		return cell{text: "an empty text", missing: true}, nil
	case s.isNoDataText(fmt.Sprint(value)):
		return cell{text: fmt.Sprint(value), missing: true}, nil
	case source.Categories == nil:
		return c, fmt.Errorf("%.40q is not a number", fmt.Sprint(value))
	default:
		return cell{text: fmt.Sprint(value)}, nil
	}
	number, err := strconv.ParseFloat(c.text, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return c, fmt.Errorf("%.40q is not a number", c.text)
	}
	c.number, c.remainder = number, precision.Remainder(number)
	if whole, err := strconv.ParseInt(c.text, 10, 64); err == nil { // it may have more digits than float64, as nanoseconds do
		c.remainder = precision.WholeRemainder(whole, float32(number))
	}
	c.missing = math.IsNaN(number) || missing.IsFill(float32(number)) || missing.IsNoData(number, s.NoData)
	return c, nil
}

func (s Schema) isNoDataText(text string) bool {
	return slices.Contains(s.NoDataText, strings.TrimSpace(text))
}

// setGap fills in each feature of a column whose value is missing.
func (s Schema) setGap(x *Matrix, row int, source Source, gaps GapPolicy) {
	for feature := source.First; feature < source.First+source.Len(); feature++ {
		if gaps == KeepGaps {
			x.Row(row)[feature], x.Gaps = float32(math.NaN()), true
		} else {
			x.setNumber(row, feature, s.Means[feature], s.Precise[feature])
		}
	}
}

// setNumber drops the remainder unless the feature has them.
func (m Matrix) setNumber(row, feature int, value float32, remainder float64) {
	m.Row(row)[feature] = value
	if remainders := m.Remainders[feature]; remainders != nil {
		remainders[row] = remainder
	}
}
