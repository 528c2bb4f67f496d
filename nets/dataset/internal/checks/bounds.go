package checks

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/message"
)

// Bounds gathers the evidence of data far outside what a model was trained on. Held-out rows often lie a little outside, and
// a rare feature's values far outside. So a finding takes many rows with a far value, or one wild value, which nothing explains.
type Bounds struct {
	model           *columns.Features
	features        []featureBounds
	usual           [][2]float32 // each feature's far interval in float32, so that most rows pass quickly
	least, greatest float64      // of all features in training
	pooled          bool         // the features are pixels, which share one range
	largestMean     float64

	values, rows int     // checked so far
	skip         int     // rows to pass over before the next one is checked
	largest      float32 // the largest absolute value
	fractional   bool    // some value lies between 0 and 1
}

// featureBounds has the intervals outside which a value is far or wild, and the first such values.
type featureBounds struct {
	coded            bool // it holds the codes of categories, which have no bounds
	far, wild        interval
	count            int // of far values
	first, firstWild *sighting
}

type interval struct{ low, high float64 }

func (i interval) holds(v float64) bool { return v >= i.low && v <= i.high }

func (i interval) widened(margin float64) interval { return interval{i.low - margin, i.high + margin} }

type sighting struct {
	value       float64
	path, place string // the place is empty in a picture
}

// The margins are multiples of a feature's range in training.
const (
	farMargin, pixelMargin, wildMargin = 2, 8, 20
	farShare, leastFarRows             = 0.05, 3
	// After the first values, only one row in rowsPerCheck is checked, so that a long stream is not slowed.
	valuesCheckedInFull, rowsPerCheck = 1 << 19, 127
)

// NewBounds returns nil without a model, or if the model has no bounds.
func NewBounds(model *columns.Features) *Bounds {
	s := model.Schema
	if model.Model == nil || len(s.Least) != len(s.Means) || len(s.Greatest) != len(s.Means) {
		return nil
	}
	c := &Bounds{
		model: model, features: make([]featureBounds, len(s.Means)), least: slices.Min(s.Least), greatest: slices.Max(s.Greatest),
		pooled: s.Pattern == nets.Image || s.Pattern != nets.TableRow && s.Columns != nil,
	}
	for j := range c.features {
		f, own := &c.features[j], interval{s.Least[j], s.Greatest[j]}
		f.coded = !scaler.Finite(s.Means[j])
		if f.coded {
			c.usual = append(c.usual, [2]float32{columns.UnseenCode, math.MaxFloat32})
			continue
		}
		c.largestMean = max(c.largestMean, math.Abs(float64(s.Means[j])))
		spread, size := own.high-own.low, max(-own.low, own.high)
		rounding := size / (1 << 20)
		if _, precise := s.Precise[j]; precise {
			rounding = size / (1 << 50)
		}
		f.far, f.wild = own.widened(max(farMargin*spread, rounding)), interval{math.Inf(-1), math.Inf(1)}
		switch {
		case c.pooled: // a picture of one colour has no spread, but still a scale
			f.far = interval{c.least, c.greatest}.widened(pixelMargin * max(c.greatest-c.least, c.greatest))
		case spread > 0:
			wild := own.widened(max(wildMargin*spread, rounding))
			f.wild = interval{min(wild.low, c.least), max(wild.high, c.greatest)}
		case size != 0 && size == math.Trunc(size): // such as a year; a constant 0 is more often a rare feature
			f.wild = f.far
		}
		c.usual = append(c.usual, [2]float32{float32(f.far.low), float32(f.far.high)})
	}
	return c
}

// Add takes a batch that still holds all of its rows.
func (c *Bounds) Add(b *batch.Batch) {
	i := c.skip
	for ; i < b.Rows; i++ {
		if !b.IsAbsent(i) {
			c.addRow(b, i)
		}
		c.values += b.Cols
		if c.values > valuesCheckedInFull {
			i += rowsPerCheck - 1
		}
	}
	c.skip = i - b.Rows
}

// mayBeFractions is true while the data could be from 0 to 1, for a model of larger values.
func (c *Bounds) mayBeFractions() bool { return c.largest <= 1 && c.largestMean > 4 }

func (c *Bounds) isUsual(row []float32) bool {
	for j, bounds := range c.usual[:len(row)] {
		if v := row[j]; v < bounds[0] || v > bounds[1] {
			return false
		}
	}
	return true
}

func (c *Bounds) addRow(b *batch.Batch, row int) {
	c.rows++
	if b.Remainders == nil && !c.mayBeFractions() && c.isUsual(b.Row(row)) {
		return
	}
	for j, narrow := range b.Row(row) {
		f, v := &c.features[j], float64(narrow)
		if f.coded {
			continue
		}
		if b.Remainders != nil {
			v = b.At(row, j)
		}
		if narrow > c.largest || -narrow > c.largest {
			c.largest = max(narrow, -narrow)
		}
		c.fractional = c.fractional || c.largest <= 1 && narrow > 0 && narrow < 1
		if f.far.holds(v) || !scaler.Finite(narrow) {
			continue
		}
		f.count++
		if f.first == nil {
			f.first = newSighting(v, b, row)
		}
		if f.firstWild == nil && !f.wild.holds(v) {
			f.firstWild = newSighting(v, b, row)
		}
	}
}

func newSighting(value float64, b *batch.Batch, row int) *sighting {
	if b.NameRow == nil {
		return &sighting{value, b.Path, ""}
	}
	return &sighting{value, b.Path, b.NameRow(row)}
}

// findOutside names the first feature that lies far out, or says that all values are fractions where training had larger ones.
func findOutside(c *Bounds) *Finding {
	const cure = "give it in the units of the training data, or train on data like it"
	schema := c.model.Schema
	// A few values of a table can all be small by chance.
	if c.fractional && c.mayBeFractions() && (schema.Pattern != nets.TableRow || c.rows*len(c.features) >= 64 && c.rows >= leastFarRows) {
		return &Finding{Message: message.New("no value is beyond %s, and the training data had %s, so the results cannot be trusted; %s",
			spell(float64(c.largest)), spellRange(c.least, c.greatest), cure)}
	}
	var found *sighting
	feature, count := 0, 0
	for j, f := range slices.Backward(c.features) {
		switch {
		case f.count > 0 && (f.count == c.rows || f.count >= leastFarRows && float64(f.count) >= farShare*float64(c.rows)):
			found, feature, count = f.first, j, count+1
		case f.firstWild != nil:
			found, feature, count = f.firstWild, j, count+1
		}
	}
	if found == nil {
		return nil
	}
	trained, others := spellRange(schema.Least[feature], schema.Greatest[feature]), ""
	if c.pooled {
		trained = spellRange(c.least, c.greatest)
	}
	if count > 1 {
		others = fmt.Sprintf(" (%d features are that far out)", count)
	}
	where := strings.TrimPrefix(found.place+", "+c.model.Name(feature), ", ")
	text := message.New("%s is %s, and the training data had %s%s, so the results of such rows cannot be trusted; %s", where, spell(found.value), trained, others, cure)
	return &Finding{File: found.path, Column: c.model.Column(feature), Place: found.place, Message: text}
}

func spell(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e19 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	if float64(float32(v)) == v {
		return strconv.FormatFloat(v, 'g', -1, 32)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func spellRange(least, greatest float64) string {
	if least == greatest {
		return "only " + spell(least)
	}
	return spell(least) + " to " + spell(greatest)
}
