package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Column is one of an input's own columns, as Options.AllColumns reads it: no gap in it is filled. A picture has one for each feature.
// Labels and targets from another file are columns too. Identifiers, and the columns of Options.Ignore, are not.
type Column struct {
	// Name is the same in all inputs, and differs from that of any other column.
	Name string
	// Numbers is nil unless the column holds numbers. They have all the digits of a float64, and NaN for a gap.
	Numbers []float64
	// Texts is nil unless it holds words or is Categorical. A gap is empty.
	Texts []string
	// Categorical marks the label, the model's categorical features, and the columns of Options.Categorical.
	Categorical bool
	// Unread counts the cells among Numbers that are neither numbers nor missing, which are taken as gaps. FirstUnread quotes one, with its place.
	Unread      int
	FirstUnread string
}

// addColumns gives its Columns to a batch that still holds all of its rows, with their gaps. The plan is nil if the input is no table.
func (r *Reader) addColumns(b *batch.Batch, plan *columns.Plan) error {
	o := r.inputs.options
	if plan != nil {
		plan.DecodeCopies(b)
	} else {
		b.Columns = featureColumns(b.Matrix, o.Model.FeatureNames())
	}
	addAnswer := func(name string, cells table.Cells) {
		for slices.ContainsFunc(b.Columns, func(c batch.Column) bool { return c.Name == name }) {
			name += " (given)"
		}
		b.Columns = append(b.Columns, batch.Column{Name: name, Cells: cells, Categorical: cells.Texts != nil})
	}
	if b.Labels != nil {
		addAnswer(cmp.Or(o.Model.Label, "label"), table.Cells{Texts: slices.Clone(b.Labels)})
	}
	for t, targets := range b.Targets {
		addAnswer(o.Model.Targets[t], table.Cells{Numbers: slices.Clone(targets)})
	}
	if o.GroupBy == "" || slices.ContainsFunc(b.Columns, func(c batch.Column) bool { return c.Groups != nil }) || b.Rows == 0 {
		return nil
	}
	return groupByName(b, o.GroupBy, plan)
}

func featureColumns(x nets.Matrix, names []string) []batch.Column {
	all := make([]batch.Column, x.Cols)
	for j := range all {
		numbers, remainders := make([]float64, x.Rows), x.Remainders[j]
		for i := range numbers {
			v := x.Values[i*x.Cols+j]
			numbers[i] = float64(v)
			if !scaler.Finite(v) {
				numbers[i] = math.NaN()
			} else if remainders != nil {
				numbers[i] += remainders[i]
			}
		}
		all[j] = batch.Column{Name: names[j], Cells: table.Cells{Numbers: numbers}}
	}
	return all
}

// groupByName is for a name that no table's header has: that of a band, of labels from another file, or one that only the model knows.
func groupByName(b *batch.Batch, name string, plan *columns.Plan) error {
	var names []string
	for k, c := range b.Columns {
		if category.Fold(c.Name) != category.Fold(name) {
			names = append(names, c.Name)
			continue
		}
		groups := make([]string, b.Rows)
		copy(groups, c.Texts)
		for row, v := range c.Numbers {
			if c.Texts == nil && !math.IsNaN(v) {
				groups[row] = strconv.FormatFloat(v, 'f', -1, 64)
			}
		}
		b.Columns[k].Groups = groups
		return nil
	}
	if plan != nil {
		return plan.NoGroup
	}
	return fmt.Errorf("there is no column %q; it has %s", name, columns.List(names))
}

// presentColumns gives a resolved batch's columns, and its groups, without the absent rows.
func presentColumns(b *batch.Batch) (all []Column, groupBy nets.IDColumn) {
	for _, c := range b.Columns {
		if c.Groups != nil {
			groupBy = nets.IDColumn{Name: c.Name, Cells: batch.Without(c.Groups, b.Absent)}
		}
		if c.Hidden {
			continue
		}
		column := Column{Name: c.Name, Numbers: batch.Without(c.Numbers, b.Absent), Texts: batch.Without(c.Texts, b.Absent), Categorical: c.Categorical}
		first := math.MaxInt
		for row := range c.Unread {
			if !b.IsAbsent(row) {
				column.Unread, first = column.Unread+1, min(first, row)
			}
		}
		if column.Unread > 0 {
			column.FirstUnread = fmt.Sprintf("%.40q in %s", c.Unread[first], b.Where(first))
		}
		all = append(all, column)
	}
	return all, groupBy
}
