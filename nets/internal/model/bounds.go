package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// This file keeps a model's bounds up to date with the rows that it learns, and its constants with its bounds.

// findConstants has the scaling hold each feature that has not varied at its mean. It makes a new map, since models share the old one.
func (c *Common) findConstants() {
	c.Scaling.Constants = nil
	for j := range c.Schema.Least {
		if c.Schema.CountsConstants || !c.Schema.IsConstant(j) {
			continue
		}
		if c.Scaling.Constants == nil {
			c.Scaling.Constants = map[int]float64{}
		}
		c.Scaling.Constants[j] = float64(c.Schema.Means[j]) + c.Schema.Precise[j]
	}
}

// FittedInRange is asked before Cover. It reports whether the scaling has just been fitted to the run's own rows, which shows that they are
// finite, and whether their bounds show that it leaves them in a kernel's range.
func (c *Common) FittedInRange() bool {
	s := &c.Scaling
	inRange := c.justFitted && len(s.Transforms) == 0 && len(c.Schema.Least) == c.Features
	for j := 0; inRange && j < c.Features; j++ {
		inRange = max(math.Abs(c.Schema.Least[j]-s.Offset[j]), math.Abs(c.Schema.Greatest[j]-s.Offset[j])) < s.Span[j]*kernel.MaxValue/2
	}
	return inRange
}

// Cover makes the model describe data that it is resumed on. It comes before the data is scaled, because a constant that
// varies there is a feature from now on. It changes nothing that the model shares with its source.
func (c *Common) Cover(ctx context.Context, rows Rows, read nets.Schema) error {
	if c.justFitted {
		c.justFitted = false
		return nil
	}
	c.startCovering(read)
	x, err := rows.Extremes(ctx)
	if err != nil {
		return err
	}
	for row := range x.Rows {
		c.widenBounds(x, row)
	}
	c.findConstants()
	return nil
}

// startCovering notes how more data's gaps were read, and gives the model bounds of its own to widen.
// Its test is dropped, since that was of the model as it was.
func (c *Common) startCovering(read nets.Schema) {
	s := &c.Schema
	s.NoData, s.NoDataText = missing.Union(s.NoData, read.NoData), missing.Union(s.NoDataText, read.NoDataText)
	s.Unlabelled = missing.Union(s.Unlabelled, read.Unlabelled)
	s.Missing, s.Test = cmp.Or(read.Missing, s.Missing), ""
	s.Least, s.Greatest = slices.Clone(s.Least), slices.Clone(s.Greatest)
}

// widenBounds takes in a row, and reports whether a bound moved. A model without bounds gets none, since what it learned before is not known.
func (c *Common) widenBounds(x nets.Matrix, row int) (moved bool) {
	s := &c.Schema
	for j := range s.Least {
		if v, outside := c.outsideBounds(x, row, j); outside {
			s.Least[j], s.Greatest[j], moved = min(s.Least[j], v), max(s.Greatest[j], v), true
		}
	}
	return moved
}

// outsideBounds gives a value as the model reads it, and reports whether it is finite and beyond those of training.
func (c *Common) outsideBounds(x nets.Matrix, row, feature int) (v float64, outside bool) {
	s, narrow := &c.Schema, x.Values[row*x.Cols+feature]
	v = float64(narrow)
	if _, precise := s.Precise[feature]; precise {
		v = x.At(row, feature)
	}
	return v, (v < s.Least[feature] || v > s.Greatest[feature]) && scaler.Finite(narrow)
}

// ChangedRows lists those of rows [first, first+count) in which a constant may differ from training. Of
// rows that the host cannot read, it lists all or none.
func (c *Common) ChangedRows(ctx context.Context, rows Rows, first, count int) (changed []int, _ error) {
	if len(c.Scaling.Constants) == 0 {
		return nil, nil
	}
	x, err := rows.Extremes(ctx)
	if err != nil {
		return nil, err
	}
	differs := func(row int) bool {
		for j := range c.Scaling.Constants {
			if _, outside := c.outsideBounds(x, row, j); outside {
				return true
			}
		}
		return false
	}
	_, readable := rows.(InMemory)
	all := !readable && (differs(0) || differs(1))
	for row := first; row < first+count; row++ {
		if all || readable && differs(row) {
			changed = append(changed, row)
		}
	}
	return changed, nil
}
