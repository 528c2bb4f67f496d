package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

// profileColumn is one of a model's input columns, with its value in each group.
type profileColumn struct {
	nets.Source
	groups models.Groups
	span   float64 // of a column of numbers, between the groups
}

// Value is a group's weight or, in a categorical column, the category with the greatest weight and that one's weight.
func (c profileColumn) Value(group int) (value float64, category int) {
	if c.Categories != nil {
		shares := c.groups.Centres.Row(group)[c.First:][:c.Len()]
		category = slices.Index(shares, slices.Max(shares))
	}
	return c.groups.Centres.At(group, c.First+category), category
}

// Text is a group's number, with the digits that tell the groups apart.
func (c profileColumn) Text(group int) string { return rounded(c.groups.Value(group, c.First), c.span) }

// rounded gives four digits of a value, or more where that is needed to place it within a span.
func rounded(value, span float64) string { return precision.Format(value, span, 4) }

// columnChoice has the columns of a model in which its groups differ most.
type columnChoice struct {
	Shown []profileColumn
	// All counts the model's columns.
	All int
	// Overall has each feature's mean over all rows, or else over the groups by their counts.
	Overall []float64
	// The groups' values in scaled space with Overall as a last row, and the greatest standard deviation of a feature among them.
	scaled nets.Matrix
	spread float64
}

// differingColumns chooses the columns in which the groups differ most, up to a number, and keeps the model's order.
// It goes by the variance of the groups' values in scaled space, with their counts as weights.
func differingColumns(g models.Groups, m nets.Predictor, most int) columnChoice {
	sources, names := m.Schema().Sources(), m.Schema().ColumnNames()
	weights, values, variances := make([]float64, len(g.Counts)), make([]float64, len(g.Counts)), make([]float64, len(sources))
	for i, count := range g.Counts {
		weights[i] = float64(count) + 1e-9 // a checkpoint may have no counts
	}
	c := columnChoice{All: len(sources), Overall: g.Overall}
	for j := 0; g.Overall == nil && j < g.Centres.Cols; j++ {
		c.Overall = append(c.Overall, stat.Mean(mat.Col(values, j, g.Centres), weights))
	}
	c.scaled = scaledValues(g, c.Overall, m)
	for s, source := range sources {
		for j := source.First; j < source.First+source.Len(); j++ {
			for i := range values {
				values[i] = float64(c.scaled.Row(i)[j])
			}
			variance := stat.PopVariance(values, weights)
			variances[s], c.spread = variances[s]+variance, max(c.spread, math.Sqrt(max(0, variance)))
		}
	}
	for _, s := range slices.Sorted(slices.Values(greatest(variances, most))) {
		sources[s].Name = names[s]
		c.Shown = append(c.Shown, profileColumn{sources[s], g, g.Span(sources[s].First)})
	}
	return c
}

// scaledValues scales the groups' values and then the overall ones, which stand in where a group has none. Unit scaling is
// left out, since it could put a value below the overall one that is above it.
func scaledValues(g models.Groups, overall []float64, m nets.Predictor) nets.Matrix {
	values, trained := mat.NewDense(len(g.Counts)+1, len(overall), nil), m.Schema().Means
	for j, usual := range overall {
		if math.IsNaN(usual) {
			usual = float64(trained[j])
		}
		for group := range len(g.Counts) + 1 {
			values.Set(group, j, usual)
			if group < len(g.Counts) && !math.IsNaN(g.Value(group, j)) {
				values.Set(group, j, g.Value(group, j))
			}
		}
	}
	plain := nets.FromGonum(values)
	scaled := m.Scaling().Apply(plain)
	if m.Scaling().Method == nets.Unit || scaled.Err() != nil { // only a forged file has means outside a transform's domain
		return plain
	}
	return scaled
}

// above says how far a group lies above all rows in a feature, on a scale that all features share, where ±1 is far.
func (c columnChoice) above(group, feature int) float64 {
	return (float64(c.scaled.Row(group)[feature]) - float64(c.scaled.Row(c.scaled.Rows - 1)[feature])) / max(2*c.spread, 1e-30)
}

// greatest gives the indices of the greatest values, up to a number, in falling order. The first wins a tie.
func greatest[T cmp.Ordered](values []T, most int) []int {
	order := seeded.Sequence(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(most, len(order))]
}
