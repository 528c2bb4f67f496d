package checks

import (
	"cmp"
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
	"github.com/vkann/vkann/nets/transform"
)

// Bounds gathers the evidence of data far outside what a model was trained on. Held-out rows often lie a little outside, and
// a rare feature's values far outside. So a stop takes most of the rows, and a warning many of them, or one wild value.
type Bounds struct {
	model           *columns.Features
	features        []featureBounds
	usual           [][2]float32 // each feature's inner interval in float32, so that most rows pass quickly
	least, greatest float64      // of all features in training
	pooled          bool         // the features are pixels, which share one range
	largestMean     float64
	classes         map[string]bool

	values     int             // checked so far
	weight     int             // the rows that a checked one stands for
	rows       int             // since the counts began
	skip       int             // rows to pass over before the next one is checked
	largest    float32         // the largest absolute value
	fractional bool            // some value lies between 0 and 1
	shrunk     []shrunkFeature // those whose values have all been tiny so far
}

// featureBounds has four intervals, each within the next, and counts the values outside each.
type featureBounds struct {
	unbounded bool // it holds the codes of categories, or has no influence
	intervals [wild + 1]interval
	counts    [wild + 1]int
	first     [wild + 1]*sighting
}

// shrunkFeature follows a positive feature that may be in a larger unit, as kilograms for grams. Its values can then lie within its bounds.
type shrunkFeature struct {
	feature  int
	tiny     float32 // the greatest value that counts as such
	positive int     // rows
	first    *sighting
}

// How far a value lies outside the training data.
const (
	outside = iota
	wellOutside
	far
	wild
)

type interval struct{ low, high float64 }

func (i interval) holds(v float64) bool { return v >= i.low && v <= i.high }

func (i interval) widened(margin float64) interval { return interval{i.low - margin, i.high + margin} }

type sighting struct {
	value       float64
	path, place string // the place is empty in a whole picture
}

// The margins are multiples of a feature's range in training.
const (
	wellMargin, farMargin, pixelMargin, wildMargin = 0.5, 2, 8, 20
	farShare, leastFarRows                         = 0.05, 3
	leastRowsToStop, half, nearlyAll               = 20, 0.5, 0.9
	// After the first values, only one row in rowsPerCheck is checked, so that a long stream is not slowed.
	valuesCheckedInFull, rowsPerCheck = 1 << 19, 127
)

// NewBounds returns nil without a model, or if the model has no bounds or is to find what lies outside them.
func NewBounds(model *columns.Features) *Bounds {
	s := model.Schema
	if model.Model == nil || s.FindsAnomalies || len(s.Least) != len(s.Means) || len(s.Greatest) != len(s.Means) {
		return nil
	}
	c := &Bounds{
		model: model, features: make([]featureBounds, len(s.Means)), least: slices.Min(s.Least), greatest: slices.Max(s.Greatest),
		pooled: s.Pattern == nets.Image || s.Pattern != nets.TableRow && s.Columns != nil && s.Bands == nil, classes: map[string]bool{},
	}
	for _, class := range s.Classes {
		c.classes[class] = true
	}
	for j := range c.features {
		f, own := &c.features[j], interval{s.Least[j], s.Greatest[j]}
		f.unbounded = !scaler.Finite(s.Means[j]) || !c.pooled && model.IsConstant(j)
		if f.unbounded {
			c.usual = append(c.usual, [2]float32{-math.MaxFloat32, math.MaxFloat32})
			continue
		}
		c.largestMean = max(c.largestMean, math.Abs(float64(s.Means[j])))
		spread := own.high - own.low
		f.intervals = [...]interval{own, own.widened(wellMargin * spread), own.widened(farMargin * spread), own.widened(wildMargin * spread)}
		f.intervals[wild] = interval{min(f.intervals[wild].low, c.least), max(f.intervals[wild].high, c.greatest)}
		if c.pooled { // a picture of one colour has no spread, but still a scale
			all := interval{c.least, c.greatest}.widened(pixelMargin * max(c.greatest-c.least, c.greatest))
			f.intervals = [...]interval{all, all, all, {math.Inf(-1), math.Inf(1)}}
		}
		c.usual = append(c.usual, [2]float32{float32(f.intervals[outside].low), float32(f.intervals[outside].high)})
	}
	c.startCounts()
	return c
}

func (c *Bounds) startCounts() {
	c.rows, c.values, c.skip, c.largest, c.fractional, c.shrunk = 0, 0, 0, 0, false, nil
	for j, s := 0, &c.model.Schema; j < len(c.features); j++ {
		f := &c.features[j]
		clear(f.counts[:])
		clear(f.first[:])
		if !f.unbounded && !c.pooled && s.Least[j] >= 0 {
			c.shrunk = append(c.shrunk, shrunkFeature{feature: j, tiny: float32(tinyFor(s, j))})
		}
	}
}

// tinyFor is a value that many of a positive feature's training rows must have passed. Under a long tail, most rows may lie far below
// the mean, with a median near the geometric mean of the extremes. Zeros hide that, so the length of the tail must then serve.
// It counts twice where a transform says that the values span many powers of 10.
func tinyFor(s *nets.Schema, feature int) float64 {
	const belowLeast, belowMean, longTail = 4, 30, 4
	least, mean, greatest := s.Least[feature], float64(s.Means[feature]), s.Greatest[feature]
	tiny := mean / belowMean
	switch tail := greatest / mean; {
	case !(tail > longTail):
	case least > 0:
		tiny = min(tiny, math.Sqrt(least*greatest))
	case transform.At(s.Transforms, feature).Function == transform.None:
		tiny = min(tiny, mean/tail)
	default:
		tiny = min(tiny, mean/tail/tail)
	}
	return max(least/belowLeast, tiny)
}

// followShrunk keeps the features that are tiny in one more row. A whole number above the least in training has not been divided, but is a small count.
func (c *Bounds) followShrunk(b *batch.Batch, row int) {
	kept := c.shrunk[:0]
	for _, s := range c.shrunk {
		v := b.Row(row)[s.feature]
		if v < 0 || v > s.tiny {
			continue
		}
		if wide := float64(v); v > 0 && (wide != math.Trunc(wide) || wide < c.model.Schema.Least[s.feature]) {
			if s.positive += c.weight; s.first == nil {
				s.first = &sighting{wide, b.Path, b.Where(row)}
			}
		}
		kept = append(kept, s)
	}
	c.shrunk = kept
}

// Add takes a batch that still holds all of its rows. It passes over the rows of a new class, which may well lie elsewhere.
func (c *Bounds) Add(b *batch.Batch) {
	i := c.skip
	for ; i < b.Rows; i += c.weight {
		c.weight = 1
		if c.values > valuesCheckedInFull {
			c.weight = rowsPerCheck
		}
		if !b.IsAbsent(i) && (b.Labels == nil || len(c.classes) == 0 || b.Labels[i] == "" || c.classes[b.Labels[i]]) {
			c.addRow(b, i)
		}
		c.values += b.Cols
	}
	c.skip = i - b.Rows
}

// Judge gives the log the evidence so far. Before a file's end, only a table whose rows are nearly all far out is stopped,
// since its first rows may be unlike the others.
func (c *Bounds) Judge(log *Log, path string, atEnd bool) {
	switch {
	case c.rows < leastRowsToStop:
	case atEnd:
		log.Run(path, MostRows{c, half})
	case c.model.Schema.Pattern == nets.TableRow:
		log.Run(path, MostRows{c, nearlyAll})
	}
}

// EndFile judges the rows so far and begins the counts again, unless there are too few rows to judge by and more files follow.
func (c *Bounds) EndFile(log *Log, path string, last bool) {
	if c.rows < leastRowsToStop && !last {
		return
	}
	c.Judge(log, path, true)
	if !log.Stopped() && !log.Allows("outside-training") && !slices.ContainsFunc(log.Findings, func(f Finding) bool { return f.Check == "far-values" }) {
		log.Run(path, c)
	}
	c.startCounts()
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
	c.rows += c.weight
	c.followShrunk(b, row)
	if b.Remainders == nil && !c.mayBeFractions() && c.isUsual(b.Row(row)) {
		return
	}
	for j, narrow := range b.Row(row) {
		f, v := &c.features[j], float64(narrow)
		if f.unbounded {
			continue
		}
		if b.Remainders != nil {
			v = b.At(row, j)
		}
		if narrow > c.largest || -narrow > c.largest {
			c.largest = max(narrow, -narrow)
		}
		c.fractional = c.fractional || c.largest <= 1 && narrow > 0 && narrow < 1
		for level := outside; level <= wild && scaler.Finite(narrow) && !f.intervals[level].holds(v); level++ {
			f.counts[level] += c.weight
			if f.first[level] == nil {
				f.first[level] = &sighting{v, b.Path, b.Where(row)}
			}
		}
	}
}

// MostRows is the evidence of the rows so far, with the share of them that must lie far out.
type MostRows struct {
	*Bounds
	share float64
}

const otherUnits = "give it in the units of the training data, or train on data like it"

// findOutside stops rows that lie far outside in some feature, or that all lie outside and mostly well outside, as pounds for kilograms do, or that are all tiny.
func findOutside(m MostRows) *Finding {
	most := func(count int, share float64) bool { return float64(count) > share*float64(m.rows) }
	return m.describe("most rows are that far out, as if in other units", func(feature int) *sighting {
		i, isShrunk := slices.BinarySearchFunc(m.shrunk, feature, func(s shrunkFeature, feature int) int { return s.feature - feature })
		switch f := &m.features[feature]; {
		case isShrunk && m.share == half && most(m.shrunk[i].positive, half): // only at the end, since a file may be sorted by it
			return m.shrunk[i].first
		case most(f.counts[far], m.share):
			return f.first[far]
		case most(f.counts[outside], nearlyAll) && most(f.counts[wellOutside], m.share):
			return f.first[wellOutside]
		}
		return nil
	})
}

// findFarValues warns of rows that are too few to stop the work. Their answers are the model's own, but it has seen nothing like them.
func findFarValues(c *Bounds) *Finding {
	return c.describe("the answers for such rows are extrapolated", func(feature int) *sighting {
		f := &c.features[feature]
		if count := f.counts[far]; count > 0 && (count == c.rows || count >= leastFarRows && float64(count) >= farShare*float64(c.rows)) {
			return f.first[far]
		}
		return f.first[wild]
	})
}

// describe names the first feature in which pick finds a value, or says that all values are fractions where training had larger ones.
func (c *Bounds) describe(consequence string, pick func(feature int) *sighting) *Finding {
	schema := c.model.Schema
	// A few values of a table can all be small by chance.
	if c.fractional && c.mayBeFractions() && (schema.Pattern != nets.TableRow || c.rows*len(c.features) >= 64 && c.rows >= leastFarRows) {
		return &Finding{Message: message.New("no value is beyond %s, and the training data had %s; %s", spell(float64(c.largest)), spellRange(c.least, c.greatest), otherUnits)}
	}
	var found *sighting
	var names []string
	feature := 0
	for j := range c.features {
		if seen := pick(j); seen != nil && found == nil {
			found, feature = seen, j
		} else if seen != nil {
			names = append(names, cmp.Or(c.model.Column(j), fmt.Sprint(j+1)))
		}
	}
	if found == nil {
		return nil
	}
	trained, others := spellRange(schema.Least[feature], schema.Greatest[feature]), ""
	if c.pooled {
		trained = spellRange(c.least, c.greatest)
	}
	if names != nil {
		others = " (likewise in " + columns.List(names) + ")"
	}
	where := strings.TrimPrefix(found.place+", "+c.model.Name(feature), ", ")
	text := message.New("%s is %s, and the training data had %s%s; %s: %s", where, spell(found.value), trained, others, consequence, otherUnits)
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
