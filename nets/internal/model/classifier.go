package model

import (
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// ErrNoLabels is the error of a classifier that has nothing to learn from.
var ErrNoLabels = invalid.Errorf("the data has no labels")

// CheckClassCount is for a net that gives each class a probability.
func (c *Common) CheckClassCount() error {
	if len(c.Classes) > kernel.MaxClasses {
		return invalid.Errorf("the labels have %d different values, and the limit is %d classes; are they a measurement or an identifier? A measurement is a target (--target)",
			len(c.Classes), kernel.MaxClasses)
	}
	return nil
}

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

// Predicted gives a classification the form that all kinds share.
func Predicted(c nets.Classification) nets.Prediction {
	return nets.Prediction{Winners: c.Classes, Scores: c.Confidences, Classes: c.Classes, Probabilities: c.Probabilities}
}

// ClassesOf gives each winner's class, from a list that has each unit's. It is nil for a model without labels.
func (c *Common) ClassesOf(winners, unitClasses []int32) []int32 {
	if len(c.Classes) == 0 {
		return nil
	}
	classes := slices.Clone(winners)
	for i, winner := range winners {
		if winner >= 0 {
			classes[i] = unitClasses[winner]
		}
	}
	return classes
}
