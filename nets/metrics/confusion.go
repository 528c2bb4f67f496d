package metrics

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
)

// Confusion counts rows by their label and by the class that a model gave them.
type Confusion struct {
	classes []string
	rows    int
	truths  map[string]*answerCounts
}

// answerCounts counts the answers for the rows of one label. Most rows get the same answer as
// the one before, so the latest run is counted outside the map.
type answerCounts struct {
	counts map[int32]int
	latest int32
	run    int
}

type labelPair struct{ truth, answer string }

// NewConfusion takes a model's classes.
func NewConfusion(classes []string) *Confusion {
	return &Confusion{classes: classes, truths: map[string]*answerCounts{}}
}

// Add takes each row's label, and its answer as in a prediction's Classes. It passes over a row whose label is empty.
func (c *Confusion) Add(labels []string, answers []int32) { c.count(c.countersOf(labels), answers) }

// countersOf finds each row's counter, which is nil for an empty label.
func (c *Confusion) countersOf(labels []string) []*answerCounts {
	counters := make([]*answerCounts, len(labels))
	for row, label := range labels {
		counters[row] = c.truths[label]
		if counters[row] == nil && label != "" {
			counters[row] = &answerCounts{counts: map[int32]int{}}
			c.truths[label] = counters[row]
		}
	}
	return counters
}

func (c *Confusion) count(counters []*answerCounts, answers []int32) {
	for row, counter := range counters {
		if counter == nil {
			continue
		}
		if answers[row] != counter.latest {
			counter.endRun()
			counter.latest = answers[row]
		}
		counter.run++
		c.rows++
	}
}

func (a *answerCounts) endRun() {
	if a.run > 0 {
		a.counts[a.latest] += a.run
	}
	a.run = 0
}

// reset forgets the counts, and keeps the counters.
func (c *Confusion) reset() {
	c.rows = 0
	for _, counter := range c.truths {
		counter.run = 0
		clear(counter.counts)
	}
}

// pairs counts a label that only spells a class differently, such as 0.0 for 0, as that class.
func (c *Confusion) pairs() map[labelPair]int {
	aliases, pairs := labelset.Aliases(c.classes, slices.Collect(maps.Keys(c.truths))), map[labelPair]int{}
	for truth, counter := range c.truths {
		counter.endRun()
		for class, count := range counter.counts {
			pair := labelPair{truth: cmp.Or(aliases[truth], truth)}
			if class >= 0 {
				pair.answer = c.classes[class]
			}
			pairs[pair] += count
		}
	}
	return pairs
}

// Classes measures each of the model's classes, and each other label that the rows had.
func (c *Confusion) Classes() []Class {
	var m Measures
	c.measureClasses(&m)
	return m.Classes
}

// measureClasses sets all the measures of a classifier but its confusion matrix.
func (c *Confusion) measureClasses(m *Measures) {
	m.pairs = c.pairs()
	rowsOf, givenTo := map[string]int{}, map[string]int{}
	for pair, count := range m.pairs {
		rowsOf[pair.truth] += count
		givenTo[pair.answer] += count
	}
	right, chance := 0.0, 0.0
	labels := labelset.Sort(c.classes, slices.Collect(maps.Keys(rowsOf)))
	for i, class := range labelset.Indices(c.classes, labels) {
		label := labels[i]
		hits, rows, given := float64(m.Given(label, label)), rowsOf[label], givenTo[label]
		right += hits
		chance += ratio(float64(rows), c.rows) * ratio(float64(given), c.rows)
		m.Classes = append(m.Classes, Class{label, rows, ratio(hits, given), ratio(hits, rows), ratio(2*hits, rows+given), ratio(hits, rows+given-int(hits))})
		if class < 0 {
			m.Unknown = append(m.Unknown, label)
		}
	}
	m.Accuracy, m.Labelled, m.Kappa = new(ratio(right, c.rows)), c.rows, new(0.0)
	if chance < 1 {
		*m.Kappa = (*m.Accuracy - chance) / (1 - chance)
	}
}

func (c *Confusion) measure(m *Measures) {
	const largestMatrix = 1024
	c.measureClasses(m)
	if len(m.Classes) > largestMatrix {
		return
	}
	for _, truth := range m.Classes {
		row := make([]int, len(m.Classes))
		for j, answer := range m.Classes {
			row[j] = m.Given(truth.Label, answer.Label)
		}
		m.Confusion = append(m.Confusion, row)
	}
}
