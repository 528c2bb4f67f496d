package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets"
)

// boundsCheck looks for data far outside what a model was trained on. Held-out rows often lie a little
// outside, and a rare feature's far outside, so it takes many such rows, or a value that nothing explains.
type boundsCheck struct {
	features        []featureBounds
	usual           [][2]float32 // each far interval, for a quick look at a row
	least, greatest float64      // of all features in training
	pooled          bool         // the features are pixels, which share one range
	largestMean     float64

	values, skip int     // seen so far, and rows to pass over before the next check
	rows         int     // checked
	size         float32 // the largest
	fractional   bool
}

// featureBounds has the limits beyond which a value is far, and wild: one of those is enough.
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
	path, place string
}

// The margins are in training ranges.
const (
	farMargin, pixelMargin, wildMargin = 2, 8, 20
	farShare, leastFarRows             = 0.05, 3
	// After so many values only every so many rows are checked, so that a long stream does not pay.
	valuesCheckedInFull, rowsPerCheck = 1 << 19, 127
)

func newBoundsCheck(s nets.Schema) *boundsCheck {
	if len(s.Least) != len(s.Means) || len(s.Greatest) != len(s.Means) {
		return nil
	}
	c := &boundsCheck{
		features: make([]featureBounds, len(s.Means)), least: slices.Min(s.Least), greatest: slices.Max(s.Greatest),
		pooled: s.Pattern == nets.Image || s.Pattern != nets.TableRow && s.Columns != nil,
	}
	for j := range c.features {
		f, own := &c.features[j], interval{s.Least[j], s.Greatest[j]}
		f.coded = isGap(s.Means[j])
		if f.coded {
			c.usual = append(c.usual, [2]float32{unseenCode, math.MaxFloat32})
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

// add takes a batch that still holds all of its rows.
func (c *boundsCheck) add(b *Batch, path string) {
	for i := c.skip; ; i++ {
		if i >= b.Rows {
			c.skip = i - b.Rows
			return
		}
		if b.Absent == nil || !b.Absent[i] {
			c.addRow(b, i, path)
		}
		c.values += b.Cols
		if c.values > valuesCheckedInFull {
			i += rowsPerCheck - 1
		}
	}
}

// mayBeFractions is true while the data could be from 0 to 1, for a model of larger values.
func (c *boundsCheck) mayBeFractions() bool { return c.size <= 1 && c.largestMean > 4 }

func (c *boundsCheck) isUsual(row []float32) bool {
	for j, bounds := range c.usual[:len(row)] {
		if v := row[j]; v < bounds[0] || v > bounds[1] {
			return false
		}
	}
	return true
}

func (c *boundsCheck) addRow(b *Batch, row int, path string) {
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
		if narrow > c.size || -narrow > c.size {
			c.size = max(narrow, -narrow)
		}
		c.fractional = c.fractional || c.size <= 1 && narrow > 0 && narrow < 1
		if f.far.holds(v) || isGap(narrow) {
			continue
		}
		f.count++
		if f.first == nil {
			f.first = &sighting{v, path, b.placeOf(row)}
		}
		if f.firstWild == nil && !f.wild.holds(v) {
			f.firstWild = &sighting{v, path, b.placeOf(row)}
		}
	}
}

// noteBounds says in one line what the check found.
func (r *Reader) noteBounds() {
	const cure = "give it in the units of the training data, or train on data like it"
	c := r.bounds
	// Any row of a few features can be small.
	if c.fractional && c.mayBeFractions() && (r.schema.Pattern != nets.TableRow || c.rows*len(c.features) >= 64 && c.rows >= leastFarRows) {
		r.noteOn(r.files[0].path, "no value is beyond %s, and the training data had %s, so the results cannot be trusted; %s",
			spell(float64(c.size)), spellRange(c.least, c.greatest), cure)
		return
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
		return
	}
	trained, others := spellRange(r.schema.Least[feature], r.schema.Greatest[feature]), ""
	if c.pooled {
		trained = spellRange(c.least, c.greatest)
	}
	if count > 1 {
		others = fmt.Sprintf(" (%d features are that far out)", count)
	}
	r.noteOn(found.path, "%s%s is %s, and the training data had %s%s, so the results of such rows cannot be trusted; %s",
		found.place, r.featureName(feature), spell(found.value), trained, others, cure)
}

// placeOf starts a message about a row's feature.
func (b *Batch) placeOf(row int) string {
	if b.place == nil {
		return ""
	}
	return b.place(row) + ", "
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
