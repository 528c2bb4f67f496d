package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// Limits on profiles.
const mostProfiles, mostProfileColumns, mostTellingCategories = 24, 40, 8

// profileTable compares the largest groups in the columns that differ most. It has a column for each of them, and a last one for all rows.
type profileTable struct {
	chart.Profiles
	groups  models.Groups
	columns columnChoice
	shown   []int // the groups' numbers
}

func profilesOf(g models.Groups, m nets.Predictor) *profileTable {
	t := &profileTable{groups: g, columns: differingColumns(g, m, mostProfileColumns), shown: slices.Sorted(slices.Values(greatest(g.Counts, mostProfiles)))}
	t.Title, t.Notes = "Each "+g.One+" has "+g.Shown, []string{t.colorKey()}
	t.addSizes()
	categoriesLeftOut := false
	for _, column := range t.columns.Shown {
		switch {
		case g.Bounds != nil:
			t.addRanges(column)
		case column.Categories != nil:
			categoriesLeftOut = t.addShares(column) || categoriesLeftOut
		default:
			t.add(column.Name, rounded(t.columns.Overall[column.First], column.span), func(group int) chart.Cell {
				return chart.Cell{Text: column.Text(group), Fill: colors.Diverging(t.columns.above(group, column.First))}
			})
		}
	}
	if len(t.shown) < len(g.Counts) {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("These are the largest %d of %d %s.", len(t.shown), len(g.Counts), g.Many))
	}
	if len(t.columns.Shown) < t.columns.All {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("These are the %d of %d columns in which the %s differ most.", len(t.columns.Shown), t.columns.All, g.Many))
	}
	if categoriesLeftOut {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("Of a categorical column, these are the values that most set a %s apart.", g.One))
	}
	return t
}

func (t *profileTable) colorKey() string {
	switch {
	case t.groups.Bounds != nil:
		return "Orange marks a range whose middle is above that of most, and blue one below it."
	case t.groups.Means == nil:
		return "Orange is above the mean of all " + t.groups.Many + ", and blue below it."
	}
	return "Orange is above the mean of all rows, and blue below it."
}

// row has a name, a cell for each group, and the text for all rows.
func (t *profileTable) row(name, overall string, cell func(group int) chart.Cell) []chart.Cell {
	row := []chart.Cell{{Text: name}}
	for _, group := range t.shown {
		row = append(row, cell(group))
	}
	return append(row, chart.Cell{Text: overall})
}

func (t *profileTable) add(name, overall string, cell func(group int) chart.Cell) {
	t.Rows = append(t.Rows, t.row(name, overall, cell))
}

// addSizes starts the table with the groups' numbers, their counts and shares, and any labels.
func (t *profileTable) addSizes() {
	g, total := t.groups, 0
	for _, count := range g.Counts {
		total += count
	}
	t.add(g.One, "all", func(group int) chart.Cell { return chart.Cell{Text: strconv.Itoa(group)} })
	t.add(g.Counted, strconv.Itoa(total), func(group int) chart.Cell { return chart.Cell{Text: strconv.Itoa(g.Counts[group])} })
	t.add("share", wholePercent(float64(total)/float64(total)), func(group int) chart.Cell {
		return chart.Cell{Text: wholePercent(float64(g.Counts[group]) / float64(total))}
	})
	if slices.ContainsFunc(t.shown, func(group int) bool { return g.Label(group) != "" }) {
		t.add("label", "", func(group int) chart.Cell { return chart.Cell{Text: g.Label(group)} })
	}
}

// wholePercent never rounds some to none, nor most to all.
func wholePercent(share float64) string {
	const rounding = 1e-9
	switch {
	case math.IsNaN(share):
		return "-"
	case share > rounding && share <= 0.005:
		return "<1%"
	case share >= 0.995 && share < 1-rounding:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*max(0, share))
}

// addShares gives a row to each category that sets a group apart, and reports whether that left some out.
// A share is coloured by its distance from that of all rows, in standard deviations of the category's 0 or 1.
func (t *profileTable) addShares(column profileColumn) (leftOut bool) {
	telling := t.tellingCategories(column)
	for _, k := range telling {
		usual := t.columns.Overall[column.First+k]
		t.add(column.Name+": "+column.Categories[k], wholePercent(usual), func(group int) chart.Cell {
			share := t.groups.Value(group, column.First+k)
			if math.IsNaN(share) {
				return chart.Cell{Text: wholePercent(share)}
			}
			return chart.Cell{Text: wholePercent(share), Fill: colors.Diverging((share - usual) / (2 * math.Sqrt(max(usual*(1-usual), 1e-12))))}
		})
	}
	return len(telling) < column.Len() && column.Len() > 2
}

// tellingCategories ranks a column's categories by the greatest p·ln(p/q) of any group, where p is the share in that group and q the share in
// all rows. That is high for a category that is both frequent in the group and rarer elsewhere. Of two categories, the rarer says it all.
func (t *profileTable) tellingCategories(column profileColumn) []int {
	const notable = 0.05 // as when 15% stands against 10%, or 55% against 50%
	usual, scores := t.columns.Overall[column.First:][:column.Len()], make([]float64, column.Len())
	if len(usual) == 2 && usual[0] < usual[1] {
		return []int{0}
	} else if len(usual) == 2 {
		return []int{1}
	}
	for k, q := range usual {
		for _, group := range t.shown {
			if p := t.groups.Value(group, column.First+k); p > q && q > 0 {
				scores[k] = max(scores[k], p*math.Log(p/q))
			}
		}
	}
	ranked := greatest(scores, max(mostTellingCategories, len(t.shown)))
	ranked = append(ranked[:1], slices.DeleteFunc(ranked[1:], func(k int) bool { return scores[k] < notable })...)
	slices.Sort(ranked)
	return ranked
}

// addRanges is for groups that are boxes.
func (t *profileTable) addRanges(column profileColumn) {
	t.add(column.Name, column.covered(seeded.Sequence(len(t.groups.Counts))...), func(group int) chart.Cell {
		_, category := column.Value(group)
		return chart.Cell{Text: column.covered(group), Fill: colors.Diverging(t.columns.above(group, column.First+category))}
	})
}

// covered gives the range, or the categories, that some boxes cover between them.
func (c profileColumn) covered(boxes ...int) string {
	bounds := func(feature int) (least, greatest float64) {
		least, greatest = math.Inf(1), math.Inf(-1)
		for _, box := range boxes {
			low, high := c.groups.Bounds(box, feature)
			least, greatest = min(least, low), max(greatest, high)
		}
		return least, greatest
	}
	if c.Categories == nil {
		low, high := bounds(c.First)
		return strings.Join(slices.Compact([]string{rounded(low, c.span), rounded(high, c.span)}), " to ")
	}
	var within []string
	_, likeliest := c.Value(boxes[0])
	for k, name := range c.Categories {
		if _, high := bounds(c.First + k); high > 0.5 || k == likeliest {
			within = append(within, name)
		}
	}
	if len(within) > 2 {
		return fmt.Sprint(len(within), " values")
	}
	return strings.Join(within, " or ")
}
