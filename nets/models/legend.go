package models

import (
	"image/color"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/metrics"
)

// This file lets a user's legend set the codes and colours of a class map.

// OfMap gives the legend of a picture's class map, and the winners that it shows of a prediction. Those are the model's own, or else their grouping.
func (l Legend) OfMap() (Legend, func(nets.Prediction) []int32) {
	if g := l.Grouping; g != nil && g.Legend != nil {
		return *g.Legend, g.Of
	}
	return l, func(p nets.Prediction) []int32 { return p.Winners }
}

// shown is the legend that [Legend.OfMap] gives, for changing.
func (l *Legend) shown() *Legend {
	if g := l.Grouping; g != nil && g.Legend != nil {
		return g.Legend
	}
	return l
}

// MakesMap is false for a model that gives each pixel only numbers.
func (l Legend) MakesMap() bool {
	return l.Grouping != nil && l.Grouping.Legend != nil || l.Scoring != metrics.NoScore && l.Scoring != metrics.LogDensity
}

// keys names each winner as a legend does: by its class, or else by its number.
func (l Legend) keys() []string {
	keys := make([]string, l.Winners)
	for winner := range keys {
		keys[winner] = l.Cells(winner)[0]
	}
	return keys
}

// entriesOf gives the index of each label's entry, or −1. Case, spacing and the spelling of a number do not count.
func entriesOf(labels []string, entries []nets.LegendEntry) []int32 {
	listed := make([]string, len(entries))
	for i, entry := range entries {
		listed[i] = entry.Label
	}
	found := labelset.Indices(listed, labels)
	for i, label := range labels {
		if found[i] < 0 {
			found[i] = int32(category.Find(listed, label))
		}
	}
	return found
}

func (l *Legend) follow(entries []nets.LegendEntry) {
	if entries == nil || !l.MakesMap() {
		return
	}
	palette := l.Colors()
	l.Codes, l.Colors = map[int]int{}, func() []color.NRGBA { return slices.Clone(palette) }
	for winner, i := range entriesOf(l.keys(), entries) {
		if i < 0 {
			continue
		}
		if c, given := colors.Parse(entries[i].Color); given {
			palette[winner] = c
		}
		if code := entries[i].Code; code != nil {
			l.Codes[winner] = *code
		}
	}
}

// CheckLegend refuses a legend that lacks some of a classifier's classes or, for a model without any, that numbers nothing.
// Calling it first spares a training that [WithLegend] would waste.
func CheckLegend(entries []nets.LegendEntry, classes []string) error {
	isNumbered := func(entry nets.LegendEntry) bool { return strings.Trim(entry.Label, "0123456789") == "" }
	if len(classes) == 0 && !slices.ContainsFunc(entries, isNumbered) {
		return invalid.Errorf("this model's map shows no classes, so the legend's labels must be the numbers of its clusters, categories or units")
	}
	found := entriesOf(classes, entries)
	for i, entry := range found {
		if entry < 0 {
			return invalid.Errorf("the legend has no row for the class %.40q", classes[i])
		} else if first := slices.Index(found, entry); first < i {
			return invalid.Errorf("the legend's %.40q could be the class %.40q or %.40q; give each a row", entries[entry].Label, classes[first], classes[i])
		}
	}
	return nil
}

// WithLegend returns a copy of a model whose maps have the legend's codes and colours. That must have each of a classifier's
// classes, and may have more. For any other model, its labels are the numbers of some clusters, categories or units.
func WithLegend(m nets.Predictor, entries []nets.LegendEntry) (nets.Predictor, error) {
	legend := Describe(m).Legend
	switch shown := legend.shown(); {
	case !legend.MakesMap():
		return nil, invalid.Errorf("a legend is for a map of classes or clusters, and this %s model gives only numbers", m.Kind())
	case shown.ByClass:
		if err := CheckLegend(entries, m.Classes()); err != nil {
			return nil, err
		}
	case slices.Max(entriesOf(shown.keys(), entries)) < 0:
		return nil, invalid.Errorf("this model's map shows each %s, so the legend's labels must be their numbers, from 0 to %d", shown.Columns[0], shown.Winners-1)
	}
	return model.Amended(m, func(s *nets.Schema) { s.Legend = entries })
}
