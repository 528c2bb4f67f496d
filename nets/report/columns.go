package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// profileColumn is one of a model's input columns, with its value in each group.
type profileColumn struct {
	nets.Source
	groups models.Groups
	span   float64 // of a column of numbers, between the centres
}

// Value is a group's number or, of a categorical column, its commonest category and that one's share.
func (c profileColumn) Value(group int) (value float64, category int) {
	if c.Categories != nil {
		shares := c.groups.Centres.Row(group)[c.First:][:c.Len()]
		category = slices.Index(shares, slices.Max(shares))
	}
	return c.groups.Centres.At(group, c.First+category), category
}

// Text is a group's value or range, with the digits that tell the groups apart.
func (c profileColumn) Text(group int) string {
	value, category := c.Value(group)
	switch bounds := c.groups.Bounds; {
	case bounds == nil && c.Categories == nil:
		return rounded(value, c.span)
	case bounds == nil:
		return fmt.Sprintf("%s %.0f%%", c.Categories[category], 100*value)
	case c.Categories == nil:
		low, high := bounds(group, c.First)
		return strings.Join(slices.Compact([]string{rounded(float64(low), c.span), rounded(float64(high), c.span)}), " to ")
	}
	var within []string
	for i, name := range c.Categories {
		if _, high := c.groups.Bounds(group, c.First+i); high > 0.5 || i == category {
			within = append(within, name)
		}
	}
	if len(within) > 2 {
		return fmt.Sprint(len(within), " values")
	}
	return strings.Join(within, " or ")
}

// rounded gives four digits of a value, or more where that is needed to place it within a span.
func rounded(value, span float64) string {
	size, digits := math.Abs(value), 4
	if size == 0 || size < span*1e-7 {
		return "0"
	}
	if span > 0 && size > span {
		digits = min(12, max(digits, 3+int(math.Log10(size/span))))
	}
	if size >= 1000 && size < 1e15 {
		digits = max(digits, int(math.Log10(size))+1)
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}

// columnChoice has the columns of a model in which its groups differ most.
type columnChoice struct {
	Shown []profileColumn
	// All counts the model's columns.
	All int
	// The groups' centres in scaled space, each feature's mean there, and the greatest standard deviation.
	scaled nets.Matrix
	means  []float64
	spread float64
}

// differingColumns chooses the columns in which the groups differ most, up to a number, and keeps the model's order.
// It goes by the variance of the groups' centres in scaled space, with their counts as weights.
func differingColumns(g models.Groups, m nets.Predictor, most int) columnChoice {
	sources, names := m.Schema().Sources(), m.Schema().ColumnNames()
	c := columnChoice{All: len(sources), scaled: m.Scaling().Apply(g.Centres), means: make([]float64, g.Centres.Cols)}
	weights, values, variances := make([]float64, len(g.Counts)), make([]float64, len(g.Counts)), make([]float64, len(sources))
	for i, count := range g.Counts {
		weights[i] = float64(count) + 1e-9 // a checkpoint may have no counts
	}
	for s, source := range sources {
		for j := source.First; j < source.First+source.Len(); j++ {
			for i := range values {
				values[i] = float64(c.scaled.Row(i)[j])
			}
			var variance float64
			c.means[j], variance = stat.PopMeanVariance(values, weights)
			variances[s], c.spread = variances[s]+variance, max(c.spread, math.Sqrt(max(0, variance)))
		}
	}
	for _, s := range slices.Sorted(slices.Values(greatest(variances, most))) {
		for i := range values {
			values[i] = g.Centres.At(i, sources[s].First)
		}
		sources[s].Name = names[s]
		c.Shown = append(c.Shown, profileColumn{sources[s], g, slices.Max(values) - slices.Min(values)})
	}
	return c
}

// greatest gives the indices of the greatest values, up to a number, in falling order. The first wins a tie.
func greatest[T cmp.Ordered](values []T, most int) []int {
	order := seeded.Sequence(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(most, len(order))]
}

// Limits on profiles.
const mostProfiles, mostProfileColumns = 24, 40

// profilesOf compares the largest groups in the columns that differ most.
func profilesOf(g models.Groups, m nets.Predictor) chart.Profiles {
	columns := differingColumns(g, m, mostProfileColumns)
	p := chart.Profiles{Group: g.One, Counted: g.Counted}
	for _, column := range columns.Shown {
		p.Columns = append(p.Columns, column.Name)
	}
	for _, group := range slices.Sorted(slices.Values(greatest(g.Counts, mostProfiles))) {
		profile := chart.Profile{Number: group, Count: g.Counts[group], Label: g.Label(group)}
		for _, column := range columns.Shown {
			_, category := column.Value(group)
			above := float64(columns.scaled.Row(group)[column.First+category]) - columns.means[column.First+category]
			profile.Cells = append(profile.Cells, chart.Cell{Text: column.Text(group), Fill: colors.Diverging(above / max(2*columns.spread, 1e-30))})
		}
		p.Groups = append(p.Groups, profile)
	}
	if len(p.Groups) < len(g.Counts) {
		p.LeftOut = append(p.LeftOut, fmt.Sprintf("These are the largest %d of %d %s.", len(p.Groups), len(g.Counts), g.Many))
	}
	if len(p.Columns) < columns.All {
		p.LeftOut = append(p.LeftOut, fmt.Sprintf("These are the %d of %d columns in which the %s differ most.", len(p.Columns), columns.All, g.Many))
	}
	return p
}
