package split

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// Census counts rows by group and label. That is all that choosing groups takes, so a stream's are chosen as those in memory are.
type Census struct {
	// Counts is in the order of the first rows.
	Counts []Count
	places map[[2]string]int
}

// Count is the number of rows with one group and one label. Rows with no name are one group.
type Count struct {
	Group, Label string
	Rows         int
}

// Add takes rows that follow those so far.
func (c *Census) Add(counts ...Count) {
	if c.places == nil {
		c.places = map[[2]string]int{}
	}
	for _, count := range counts {
		place := len(c.Counts) - 1
		if place < 0 || c.Counts[place].Group != count.Group || c.Counts[place].Label != count.Label { // most rows are like the one before
			var known bool
			place, known = c.places[[2]string{count.Group, count.Label}]
			if !known {
				place, c.Counts = len(c.Counts), append(c.Counts, Count{Group: count.Group, Label: count.Label})
				c.places[[2]string{count.Group, count.Label}] = place
			}
		}
		c.Counts[place].Rows += count.Rows
	}
}

// AddRow takes one row of data that has groups.
func (c *Census) AddRow(data *nets.Data, row int) {
	count := Count{Group: data.Groups[row], Rows: 1}
	if data.Labels != nil {
		count.Label = data.Labels[row]
	}
	c.Add(count)
}

func censusOf(data nets.Data, rows []int) *Census {
	var c Census
	for _, row := range rows {
		c.AddRow(&data, row)
	}
	return &c
}

// Groups counts them.
func (c *Census) Groups() int { return len(c.groups()) }

// group has its commonest label, which commonest of its rows have.
type group struct {
	name, label     string
	rows, commonest int
}

// groups lists them in the order of their first rows.
func (c *Census) groups() (groups []group) {
	places := map[string]int{}
	for _, count := range c.Counts {
		if _, known := places[count.Group]; !known {
			places[count.Group], groups = len(groups), append(groups, group{name: count.Group})
		}
		g := &groups[places[count.Group]]
		g.rows += count.Rows
		if count.Rows > g.commonest {
			g.label, g.commonest = count.Label, count.Rows
		}
	}
	return groups
}

// groupsByClass sorts groups by their labels, and keeps their order within each.
func groupsByClass(groups []group) [][]group {
	labels := make([]string, len(groups))
	for i, g := range groups {
		labels[i] = g.label
	}
	classes := labelset.Sort(labels)
	lists := make([][]group, 1+len(classes))
	for i, class := range labelset.Indices(classes, labels) {
		lists[1+class] = append(lists[1+class], groups[i])
	}
	return lists
}

// HoldOut takes each class's groups at random, passing over those that would bring it further from its share.
// A class with several groups gives at least one, and keeps at least one.
func (c *Census) HoldOut(share float64, seed uint64) (held map[string]bool) {
	groups, held := c.groups(), map[string]bool{}
	seeded.Shuffle(groups, seed, holdOutStream)
	for _, class := range groupsByClass(groups) {
		if len(class) < 2 {
			continue
		}
		lacking, taken := 0.0, 0
		for _, g := range class {
			lacking += share * float64(g.rows)
		}
		for _, g := range class {
			if size := float64(g.rows); size < 2*lacking && taken < len(class)-1 {
				held[g.name], lacking, taken = true, lacking-size, taken+1
			}
		}
		if taken == 0 {
			held[slices.MinFunc(class, func(a, b group) int { return cmp.Compare(a.rows, b.rows) }).name] = true
		}
	}
	return held
}

// HoldOutLast takes the groups that an ordered split does. That is none if there is only one.
func (c *Census) HoldOutLast(share float64) (held map[string]bool) {
	groups, held := c.groups(), map[string]bool{}
	if len(groups) < 2 {
		return held
	}
	t := timeline{borders: bordersOf(groups), grouped: true}
	total := t.borders[len(t.borders)-1] + groups[len(groups)-1].rows
	for _, g := range groups[1+slices.Index(t.borders, t.nearestBorder(total-RoundedShare(share, total))):] {
		held[g.name] = true
	}
	return held
}

// bordersOf counts the rows before each group but the first.
func bordersOf(groups []group) (borders []int) {
	rows := 0
	for i, g := range groups {
		if i > 0 {
			borders = append(borders, rows)
		}
		rows += g.rows
	}
	return borders
}
