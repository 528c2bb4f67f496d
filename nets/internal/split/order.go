package split

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
)

// Check refuses data that could be held out in two ways with different outcomes, unless its Split says which is meant.
func Check(data nets.Data) error {
	switch {
	case data.Split != "" && data.Split != nets.RandomSplit && data.Split != nets.OrderedSplit:
		return invalid.Errorf("split %.40q: want %s or %s", data.Split, nets.RandomSplit, nets.OrderedSplit)
	case data.Split != "" || data.Groups != nil || !FollowsRowBefore(data):
		return nil
	}
	ordered := message.Set("Options.Split", string(nets.OrderedSplit))
	text := message.New("%w: the answers and the features follow those of the row before, as in a time series, so rows that are held out at random "+
		"would flatter any model; %s judges later rows by earlier ones, %s keeps related rows together, and %s deals them at random all the same",
		errOrderInDoubt, ordered, message.Set("Options.Group", "COLUMN"), message.Set("Options.Split", string(nets.RandomSplit)))
	return &message.Refusal{Findings: []message.Finding{{Check: "row-order", Outcome: message.Stop, Message: text, Options: []message.Option{ordered}}}, Options: []message.Option{ordered}}
}

var errOrderInDoubt = invalid.Errorf("the order of the rows may matter")

// FollowsRowBefore reports whether a table's answers, and some feature, change little from one row to the next without being
// sorted. It is false for rows that are not in memory.
func FollowsRowBefore(data nets.Data) bool {
	const leastRows, mostRows = 30, 20_000
	_, isCoded := data.Backing().(*nets.CodedRows)
	if data.Backing() != nil && !isCoded || data.Schema.Pattern != nets.TableRow || data.Rows < leastRows {
		return false
	}
	data = data.Slice(0, min(data.Rows, mostRows))
	order := seeded.Sequence(data.Rows)
	seeded.Shuffle(order, 1, 0)
	closeness := 0.5 // which is a correlation of 0.75 between neighbouring rows
	var answers []series
	for _, column := range data.Targets {
		answers = append(answers, newSeries(order, func(row int) float64 { return column[row] }))
	}
	answers = slices.DeleteFunc(answers, func(s series) bool { return !s.creeps(closeness) })
	switch {
	case labelsComeInSpells(data.Labels):
		closeness = 0.2 // many tables of classes are grouped in some way, so the features must be as smooth as a sensor's
	case len(answers) == 0:
		return false
	}

	hasKey, near, far := false, false, false
	nearLag, farLag := 3, max(3, min(16, data.Rows/30))
	for j := range data.Cols {
		if slices.ContainsFunc(data.Schema.Categorical, func(c nets.Source) bool { return j >= c.First && j < c.First+c.Len() }) {
			continue
		}
		feature := newSeries(order, func(row int) float64 { return data.At(row, j) })
		hasKey = hasKey || feature.sorted && feature.spread > 0
		if feature.creeps(closeness) {
			near, far = near || feature.wanders(nearLag), far || feature.wanders(farLag)
		}
	}
	// A file that is sorted by one feature has trends in all that goes with it. Over a few rows, those are lost in the noise.
	lag, wanders := farLag, far
	if hasKey {
		lag, wanders = nearLag, near
	}
	return wanders && (len(answers) == 0 || slices.ContainsFunc(answers, func(s series) bool { return s.wanders(lag) }))
}

// labelsComeInSpells reports whether the label seldom changes, and yet some class comes back after another.
func labelsComeInSpells(labels []string) bool {
	const leastMeanSpell = 12
	spells, classes := 0, map[string]bool{}
	for row, label := range labels {
		if row == 0 || label != labels[row-1] {
			spells, classes[label] = spells+1, true
		}
	}
	return spells > len(classes) && spells*leastMeanSpell <= len(labels)
}

// series is one column's values, in the order of the rows.
type series struct {
	values []float64
	// spread is the typical difference between two rows that are taken at random.
	spread float64
	// sorted says that nearly all steps go one way, as they do in a key of the sort, even within the blocks of another key.
	sorted bool
}

// newSeries takes the rows in a random order, for the spread.
func newSeries(shuffled []int, at func(row int) float64) series {
	const mostContrarySteps = 0.05
	s := series{values: make([]float64, len(shuffled))}
	for row := range s.values {
		s.values[row] = at(row)
	}
	rises, falls := 0, 0
	for row, v := range s.values[1:] {
		if v > s.values[row] {
			rises++
		} else if v < s.values[row] {
			falls++
		}
	}
	s.sorted = float64(min(rises, falls)) <= mostContrarySteps*float64(len(s.values))
	s.spread = typicalSize(len(shuffled), func(row int) float64 { return s.values[row] - s.values[shuffled[row]] })
	return s
}

// creeps reports whether the column is not sorted, and its typical step is less than a share of its spread.
func (s series) creeps(share float64) bool {
	return !s.sorted && typicalSize(len(s.values)-1, func(row int) float64 { return s.values[row+1] - s.values[row] }) < share*s.spread
}

// wanders reports whether the second differences grow with the lag. In a random walk they grow as its square root.
// They do not grow in independent rows about a trend, or in blocks of such rows.
func (s series) wanders(lag int) bool {
	const leastGrowth = 1.4
	bend := func(lag int) float64 {
		return typicalSize(len(s.values)-2*lag, func(row int) float64 { return s.values[row] - 2*s.values[row+lag] + s.values[row+2*lag] })
	}
	return bend(lag) > leastGrowth*bend(1)
}

// typicalSize is the square of the mean of √|term|, over the n terms that no gap makes NaN. As in Cressie and Hawkins'
// variogram, the roots keep a few jumps from deciding it.
func typicalSize(n int, term func(i int) float64) float64 {
	sum, count := 0.0, 0.0
	for i := range n {
		if root := math.Sqrt(math.Abs(term(i))); !math.IsNaN(root) {
			sum, count = sum+root, count+1
		}
	}
	return (sum / count) * (sum / count)
}
