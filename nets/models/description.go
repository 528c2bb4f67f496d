package models

import (
	"image/color"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
)

// Description is what can be said of a model without knowing its kind.
type Description struct {
	Kind Kind
	// Summary gives its size in a few words, such as "12 categories", and Method explains how it works.
	Summary, Method string
	// RowCost is roughly the arithmetic operations that answering one row takes.
	RowCost float64
	Legend  Legend
	// Parameters holds the settings of its training, as values that encode as JSON objects. A later field replaces one of the same name.
	Parameters []any
	// TrainingRows is 0 if the model does not record it.
	TrainingRows int
	// Groups describes its clusters or categories. It is nil for a model that has none.
	Groups func() Groups
	// Weights gives a table of the weights, with names for its columns, in scaled space or in the data's own units.
	// It has a row for each unit, cluster, category or stored row, or for each weight of an MLP.
	Weights func(unscaled bool) ([]string, nets.Matrix)

	model nets.Predictor
	// measure is the kind's, or what suits this model better.
	measure metrics.Measure
	// spareResults counts the probabilities and neighbours of one row, which most callers do not need.
	spareResults int
	// treeCost estimates a row's operations on cpu, for a model whose rows that device keeps in a tree.
	treeCost func() float64
	// targetValues gives, for each target, values that span its usual range.
	targetValues func() [][]float64
	// details and inspect give the kind's own part of Details and Inspect.
	details func() map[string]any
	inspect func(inspection)
}

// Describe takes any model. Of one that no net's package trained or loaded, it knows only the schema and the classes.
func Describe(m nets.Predictor) *Description {
	d := &Description{
		Kind: Kind{Name: m.Kind(), Title: m.Kind()}, Summary: "unknown size", Legend: supervisedLegend(m), model: m,
		Weights: func(bool) ([]string, nets.Matrix) { return nil, nets.Matrix{} },
		details: func() map[string]any { return nil }, inspect: func(inspection) {}, targetValues: func() [][]float64 { return nil },
	}
	if kind, err := KindNamed(m.Kind()); err == nil && m.Schema().Means != nil {
		d.Kind, d.Method, d.measure = kind, kind.Method, kind.Measure
		kind.describe(m, d)
		d.Legend.Clustered = d.Groups != nil && !d.Legend.ByClass
	}
	d.Legend.shown().follow(m.Schema().Legend)
	return d
}

// Supervised reports whether a model was trained with labels or targets.
func Supervised(m nets.Model) bool { return len(m.Classes()) > 0 || m.Schema().Targets != nil }

// Answer names the field of a [nets.Prediction] that answers a row, where a caller wants only one.
type Answer string

// The answers.
const (
	ByCluster    Answer = "clusters"
	ByClass      Answer = "classes"
	ByValues     Answer = "values"
	ByLogDensity Answer = "log_densities"
	ByWinner     Answer = "winners" // a map's unit, or k-NN's nearest row
)

// Answer is what the model was trained to give. Labels only name the clusters of a model that has any.
func (d *Description) Answer() Answer {
	switch {
	case d.model.Schema().Targets != nil:
		return ByValues
	case d.Legend.Clustered:
		return ByCluster
	case len(d.model.Classes()) > 0:
		return ByClass
	case d.Legend.Scoring == metrics.LogDensity:
		return ByLogDensity
	}
	return ByWinner
}

// NeedsFloat64 reports whether float32 would round away the differences among a target's values, as it does for times or coordinates.
func (d *Description) NeedsFloat64() bool {
	const smallest, largest = 1e-30, 1e30 // well inside float32's range
	return slices.ContainsFunc(d.targetValues(), func(values []float64) bool {
		least, greatest := slices.Min(values), slices.Max(values)
		size := max(-least, greatest)
		return size > largest || size > 0 && size < smallest || precision.LargeOffset(float32(least), float32(greatest))
	})
}

// Legend says what a prediction's winners stand for, and how a table or a picture shows them.
type Legend struct {
	metrics.Output
	// Winners is how many there are.
	Winners int
	// Columns name the cells that identify a winner, and Score the number that follows them.
	Columns []string
	Score   string
	// Cells gives those cells, and Label gives the winner's class or nothing. Both also take −1.
	Cells func(winner int) []string
	Label func(winner int) string
	// Colors gives each winner a colour of its own.
	Colors func() []color.NRGBA
	// Codes has, by winner, the values that the user's legend gives some of them in a GeoTIFF.
	Codes map[int]int
	// Groups describes the winners if they are units, clusters or categories, and is otherwise nil.
	Groups func() Groups
	// Grouping is nil for most models.
	Grouping *Grouping
}

// Grouping is a last column of whole numbers: the cluster of a map's unit, or 1 for an anomaly.
type Grouping struct {
	Column string
	Of     func(nets.Prediction) []int32
	// Legend is set if a picture's class map should show those numbers in place of the winners.
	Legend *Legend
}

// Count is how many numbers the column can have, from 0.
func (g *Grouping) Count() int {
	if g.Legend == nil { // the anomalies of a regression
		return 2
	}
	return g.Legend.Winners
}

// Labels lists every winner's label.
func (l Legend) Labels() []string {
	labels := make([]string, l.Winners)
	for i := range labels {
		labels[i] = l.Label(i)
	}
	return labels
}

// numberedLegend is for winners that have only numbers.
func numberedLegend(kind Kind, winners int, scoring metrics.Scoring, label func(winner int) string) Legend {
	return Legend{
		Output: metrics.Output{Scoring: scoring}, Winners: winners, Columns: kind.Winner, Score: kind.Score, Label: label,
		Cells:  func(winner int) []string { return []string{strconv.Itoa(winner)} },
		Colors: func() []color.NRGBA { return colors.Classes(winners) },
	}
}

// classLegend is for a model whose winners are its classes.
func classLegend(classes []string, scoring metrics.Scoring) Legend {
	label := labelFrom(classes)
	return Legend{
		Output: metrics.Output{Scoring: scoring, ByClass: true}, Winners: len(classes), Columns: []string{"label"}, Score: "confidence", Label: label,
		Cells:  func(class int) []string { return []string{label(class)} },
		Colors: func() []color.NRGBA { return colors.OfLabels(classes) },
	}
}

// supervisedLegend is for a model that predicts either classes or targets.
func supervisedLegend(m nets.Model) Legend {
	if m.Schema().Targets == nil {
		return classLegend(m.Classes(), metrics.Probability)
	}
	return Legend{
		Output: metrics.Output{Scoring: metrics.NoScore}, Winners: 1, Label: labelFrom(nil),
		Cells: func(int) []string { return nil }, Colors: func() []color.NRGBA { return make([]color.NRGBA, 1) },
	}
}

// labelFrom looks winners up in a list. One that is not in it has no label.
func labelFrom(labels []string) func(winner int) string {
	return func(winner int) string {
		if winner < 0 || winner >= len(labels) {
			return ""
		}
		return labels[winner]
	}
}
