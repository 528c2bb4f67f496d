package metrics

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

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
func (c *Confusion) Add(labels []string, answers []int32) {
	var counter *answerCounts
	for row, label := range labels {
		if label == "" {
			continue
		}
		if counter == nil || label != labels[row-1] {
			counter = c.counterOf(label)
		}
		if answers[row] != counter.latest {
			counter.endRun()
			counter.latest = answers[row]
		}
		counter.run++
		c.rows++
	}
}

func (c *Confusion) counterOf(label string) *answerCounts {
	counter := c.truths[label]
	if counter == nil {
		counter = &answerCounts{counts: map[int32]int{}}
		c.truths[label] = counter
	}
	return counter
}

func (a *answerCounts) endRun() {
	if a.run > 0 {
		a.counts[a.latest] += a.run
	}
	a.run = 0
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
	m.measureClasses(c.classes, c.pairs())
	return m.Classes
}

// Measures gives all that follows from the answers alone.
func (c *Confusion) Measures() Measures {
	m := Measures{Rows: c.rows}
	m.measureClasses(c.classes, c.pairs())
	m.fillConfusion()
	return m
}

// measureClasses sets all the measures of a classifier's answers but its confusion matrix.
func (m *Measures) measureClasses(classes []string, pairs map[labelPair]int) {
	m.pairs, m.Labelled, m.Classes = pairs, 0, nil
	rowsOf, givenTo := map[string]int{}, map[string]int{}
	for pair, count := range pairs {
		rowsOf[pair.truth] += count
		givenTo[pair.answer] += count
		m.Labelled += count
	}
	var right, chance float64
	var recalls, f1s []float64
	var rowCounts []int
	labels := labelset.Sort(classes, slices.Collect(maps.Keys(rowsOf)))
	for i, index := range labelset.Indices(classes, labels) {
		label := labels[i]
		hits, rows, given := float64(m.Given(label, label)), rowsOf[label], givenTo[label]
		class := Class{label, rows, ratio(hits, given), ratio(hits, rows), ratio(2*hits, rows+given), ratio(hits, rows+given-int(hits)), nil}
		m.Classes, rowCounts = append(m.Classes, class), append(rowCounts, rows)
		right += hits
		chance += ratio(float64(rows), m.Labelled) * ratio(float64(given), m.Labelled)
		if rows > 0 {
			recalls = append(recalls, class.Recall)
		}
		if rows+given > 0 {
			f1s = append(f1s, class.F1)
		}
		if index < 0 {
			m.Unknown = append(m.Unknown, label)
		}
	}
	m.Accuracy, m.Kappa = new(ratio(right, m.Labelled)), new(0.0)
	if chance < 1 {
		*m.Kappa = (*m.Accuracy - chance) / (1 - chance)
	}
	m.MajorityShare = new(ratio(float64(slices.Max(append(rowCounts, 0))), m.Labelled))
	m.BalancedAccuracy, m.F1 = new(ratio(floats.Sum(recalls), len(recalls))), new(ratio(floats.Sum(f1s), len(f1s)))
	if rarer, isBinary := rarerOfTwo(rowCounts); isBinary {
		m.Rarer, *m.F1 = labels[rarer], m.Classes[rarer].F1
	}
}

func (m *Measures) fillConfusion() {
	const largestMatrix = 1024
	m.Confusion = nil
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
