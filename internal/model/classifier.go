package model

import (
	"github.com/vkann/vkann/internal/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// ErrNoLabels is the error of a classifier that has nothing to learn from.
var ErrNoLabels = invalid.Errorf("the data has no labels")

// Labelled lists the rows that have a label.
func Labelled(labels []string) (rows []int) {
	for row, label := range labels {
		if label != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// CheckClassCount is for a net that gives each class a probability.
func (c *Common) CheckClassCount() error {
	if len(c.Classes) > kernel.MaxClasses {
		return invalid.Errorf("the labels have %d different values, and the limit is %d classes; are they a measurement or an identifier?",
			len(c.Classes), kernel.MaxClasses)
	}
	return nil
}

// NewClassification makes room for x's results, or for none if x is not well formed.
func NewClassification(x nets.Matrix, classes int) nets.Classification {
	if CheckMatrix(x, 0) != nil {
		return nets.Classification{}
	}
	return nets.Classification{
		Classes: make([]int32, x.Rows), Confidences: make([]float32, x.Rows),
		Probabilities: nets.Matrix{Rows: x.Rows, Cols: classes, Values: make([]float32, x.Rows*classes)},
	}
}

// Rows returns the values of some rows.
func Rows(m nets.Matrix, first, count int) []float32 { return m.Values[first*m.Cols:][:count*m.Cols] }

// Decide picks the likeliest class of some rows.
func Decide(c nets.Classification, first, count int) {
	for i := first; i < first+count; i++ {
		best, row := 0, c.Probabilities.Row(i)
		for class, p := range row {
			if p > row[best] {
				best = class
			}
		}
		c.Classes[i], c.Confidences[i] = int32(best), min(1, row[best])
	}
}
