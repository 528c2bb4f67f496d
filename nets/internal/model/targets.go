package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// MaxTarget keeps sums of targets, and of their squares, in range.
const MaxTarget = 1e100

// ErrNoTargets is the error of a regression that has nothing to learn from.
var ErrNoTargets = invalid.Errorf("no row has a value for every target")

// RefuseTargets is for a kind that has no regression.
func (c *Common) RefuseTargets() error {
	if c.Regression() {
		return invalid.Errorf("%s has no regression, so it takes no targets", c.Kind)
	}
	return nil
}

// Regression reports whether the model has targets.
func (c *Common) Regression() bool { return len(c.Schema.Targets) > 0 }

func (c *Common) checkTargetNames() error {
	names := slices.Sorted(slices.Values(c.Schema.Targets))
	switch {
	case names == nil:
		return nil
	case len(c.Classes) > 0:
		return invalid.Errorf("a model has classes or targets, not both")
	case len(names) > kernel.MaxTargets:
		return invalid.Errorf("%d targets: the limit is %d", len(names), kernel.MaxTargets)
	case names[0] == "" || len(slices.Compact(names)) != len(c.Schema.Targets):
		return invalid.Errorf("each target needs a name of its own")
	}
	return nil
}

// targetNames gives the schema's, or else "target", or "target1", "target2" and so on.
func targetNames(data nets.Data) (names []string, _ error) {
	switch given := data.Schema.Targets; {
	case len(given) == len(data.Targets):
		return append(names, given...), nil
	case len(given) > 0:
		return nil, invalid.Errorf("%d names for %d targets", len(given), len(data.Targets))
	case len(data.Targets) == 1:
		return []string{"target"}, nil
	}
	for t := range data.Targets {
		names = append(names, fmt.Sprint("target", t+1))
	}
	return names, nil
}

func checkTargets(data nets.Data) error {
	if len(data.Targets) > 0 && data.Labels != nil {
		return invalid.Errorf("the data has labels and targets: give one or the other")
	}
	for t, column := range data.Targets {
		if len(column) != data.Rows {
			return invalid.Errorf("target %d has %d values for %d rows", t+1, len(column), data.Rows)
		}
		if i := slices.IndexFunc(column, func(v float64) bool { return math.Abs(v) > MaxTarget }); i >= 0 {
			return invalid.Errorf("row %d, target %d is %v: want a number within ±%g, or NaN for none", i+1, t+1, column[i], MaxTarget)
		}
	}
	return nil
}

// Columns are targets or predictions, with a column for each target.
type Columns [][]float64

// NewColumns returns zeros, or nil for no targets.
func NewColumns(targets, rows int) (c Columns) {
	for range targets {
		c = append(c, make([]float64, rows))
	}
	return c
}

// Has reports whether a row has every target, of one or more.
func (c Columns) Has(row int) bool {
	return len(c) > 0 && !slices.ContainsFunc(c, func(column []float64) bool { return math.IsNaN(column[row]) })
}

// Complete lists the rows that have every target. It is nil if there are none.
func (c Columns) Complete() (rows []int) {
	for i := 0; len(c) > 0 && i < len(c[0]); i++ {
		if c.Has(i) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Select copies some rows.
func Select[I int | int32](c Columns, rows []I) Columns {
	chosen := NewColumns(len(c), len(rows))
	for t, column := range c {
		for i, row := range rows {
			chosen[t][i] = column[row]
		}
	}
	return chosen
}

// Append adds rows, as the built-in does.
func (c Columns) Append(more Columns) Columns {
	for t, column := range more {
		if t == len(c) {
			c = append(c, nil)
		}
		c[t] = append(c[t], column...)
	}
	return c
}

// Clone returns a copy that shares nothing.
func (c Columns) Clone() Columns { return Columns(nil).Append(c) }

// PutColumns adds an array of one column after another, unless there are none.
func (f *File) PutColumns(name string, c Columns) {
	if len(c) > 0 {
		Put(f, name, slices.Concat(c...))
	}
}

// Columns reads a column for each of the model's targets, which must have that number of rows.
func (f *File) Columns(name string, rows int) (Columns, error) {
	if !f.Regression() || rows < 1 {
		return nil, nil
	}
	values, err := Get[float64](f, name, limits.Product(rows, len(f.Schema.Targets)))
	if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= 2*MaxTarget) }) {
		return nil, Damaged("array %q is out of range", name)
	}
	return slices.Collect(slices.Chunk(values, rows)), err
}

// TargetScale standardises one target for the kernels. A constant one has a deviation of 0, and so comes back exactly.
type TargetScale struct{ Mean, Deviation float64 }

// FitTarget measures a column that has no gaps.
func FitTarget(column []float64) TargetScale { return targetScaleOf(scaling.SummariseColumn(column)) }

func targetScaleOf(f scaling.Summary) TargetScale { return TargetScale{f.Base + f.Mean, f.Deviation} }

// Apply standardises a value.
func (s TargetScale) Apply(v float64) float32 {
	if s.Deviation == 0 {
		return 0
	}
	return float32(scaler.Scale(v, s.Mean, s.Deviation))
}

// Invert gives a standardised value in the target's own units.
func (s TargetScale) Invert(z float32) float64 {
	return scaler.Unscale(float64(z), s.Mean, s.Deviation)
}
