package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// Package scaler transforms the features. This file checks their domains before a model learns, and transforms the targets:
// a net is given those as they are after their transforms, keeps them so, and has its answers turned back as they leave it.

// checkTransforms holds a new model and a loaded one to the same rules.
func (c *Common) checkTransforms() error {
	s := &c.Schema
	if s.Transforms != nil && len(s.Transforms) != c.Features || s.TargetTransforms != nil && len(s.TargetTransforms) != len(s.Targets) {
		return invalid.Errorf("the transforms do not fit the features and targets")
	}
	if (s.Transforms == nil) != (nilIfNone(s.Transforms) == nil) || (s.TargetTransforms == nil) != (nilIfNone(s.TargetTransforms) == nil) {
		return invalid.Errorf("a list of transforms has none")
	}
	for j, t := range s.Transforms {
		if t.Refuses(float64(s.Means[j])) || t.Refuses(float64(s.Means[j])+s.Precise[j]) || s.Least != nil && t.Refuses(s.Least[j]) {
			return invalid.Errorf("feature %d lies outside the domain of %s", j+1, t)
		}
	}
	for _, source := range s.Categorical {
		if s.Transforms != nil && nilIfNone(s.Transforms[source.First:][:source.Len()]) != nil {
			return invalid.Errorf("categorical column %.40q has a transform", source.Name)
		}
	}
	return nil
}

// checkRules checks that more data asks for no other transforms than the model has.
func (c *Common) checkRules(rules []transform.Rule) error {
	asked, err := ResolveTransforms(rules, c.Schema, c.Features)
	if err == nil && len(rules) > 0 && !asked.Equal(TransformsOf(c.Schema)) {
		return invalid.Errorf("a model that goes on learning keeps its transforms: leave out the data's")
	}
	return err
}

// CheckTransforms makes the checks of [Begin] that have to do with the transforms of rows in memory. It tells a row by its place in the input.
func CheckTransforms(data nets.Data) (err error) {
	if len(data.Transforms) == 0 {
		return nil
	}
	s := data.Schema
	s.Targets, err = targetNames(data)
	if err := cmp.Or(err, CheckData(data, 0)); err != nil {
		return err
	}
	t, err := resolveChecked(data.Transforms, s, data.Cols)
	if err != nil {
		return err
	}
	place := func(row int, column string) string {
		if data.RowNumbers != nil {
			row = data.RowNumbers[row]
		}
		return fmt.Sprintf("row %d, %s", row+1, column)
	}
	if err := findRefused(context.Background(), RowsOf(&data), t.Features, s.FeatureNames(), place); err != nil {
		return err
	}
	for k, f := range t.Targets {
		if i := slices.IndexFunc(data.Targets[k], f.Refuses); i >= 0 {
			return scaler.OutsideDomain(place(i, fmt.Sprintf("the target %.60q", s.Targets[k])), data.Targets[k][i], f)
		}
	}
	return nil
}

// checkDomains refuses rows with a feature outside its transform's domain, whether or not the net would learn from that row.
func (c *Common) checkDomains(ctx context.Context, rows Rows) error {
	transforms := c.Schema.Transforms
	if transforms == nil {
		return nil
	}
	extremes, err := rows.Extremes(ctx)
	if err != nil {
		return err
	}
	row, feature := scaler.FindRefused(transforms, View(extremes))
	if row < 0 {
		return nil
	}
	names, before := c.Schema.FeatureNames(), 0
	if streamed, isStream := rows.(*Streamed); isStream {
		before = streamed.First
	}
	place := func(row int, column string) string { return fmt.Sprintf("row %d, %s", before+row+1, column) }
	if err := findRefused(ctx, rows, transforms, names, place); err != nil {
		return err
	}
	return invalid.Errorf("another rank has a row in which %s is %v, outside the domain of %s", columnName(names, feature), extremes.Row(row)[feature], transforms[feature])
}

// findRefused gives the error for the first of this rank's values that lies outside its feature's domain.
func findRefused(ctx context.Context, rows Rows, transforms []transform.Transform, names []string, place func(row int, column string) string) error {
	before := 0
	return rows.Scan(ctx, func(x nets.Matrix) error {
		if i, j := scaler.FindRefused(transforms, View(x)); i >= 0 {
			return scaler.OutsideDomain(place(before+i, columnName(names, j)), x.Row(i)[j], transforms[j])
		}
		before += x.Rows
		return nil
	})
}

func columnName(names []string, feature int) string {
	plain := fmt.Sprint("feature ", feature+1)
	if feature >= len(names) || names[feature] == plain {
		return plain
	}
	return fmt.Sprintf("%s (%.60q)", plain, names[feature])
}

// Transformed returns checked targets as a net takes them. It shares the columns that have no transform.
func (c Columns) Transformed(transforms []transform.Transform) (Columns, error) {
	if transforms == nil {
		return c, nil
	}
	all := slices.Clone(c)
	for t, column := range c {
		f := transform.At(transforms, t)
		if f.Function == transform.None {
			continue
		}
		all[t] = make([]float64, len(column))
		for i, v := range column {
			if f.Refuses(v) {
				return nil, scaler.OutsideDomain(fmt.Sprintf("row %d, target %d", i+1, t+1), v, f)
			}
			all[t][i] = f.Apply(v)
		}
	}
	return all, nil
}

// InOwnUnits undoes the transforms in place, and returns the columns.
func (c Columns) InOwnUnits(transforms []transform.Transform) Columns {
	for t, f := range transforms[:min(len(c), len(transforms))] {
		for i, v := range c[t] {
			c[t][i] = f.Invert(v)
		}
	}
	return c
}

// RestoreTargets puts a prediction's values in their own units. A net that extrapolates can give one that no float64 holds.
func (s *Shape) RestoreTargets(p *nets.Prediction) error {
	if s.TargetTransforms == nil {
		return nil
	}
	for t, column := range Columns(p.Values).InOwnUnits(s.TargetTransforms) {
		if i := slices.IndexFunc(column, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
			return invalid.Errorf("row %d is so far from the training data that target %d overflows when its transform is undone", i+1, t+1)
		}
	}
	return nil
}

// dataScale is the scale that the data suggests, as it is after the features' transforms. A range, such as 0 to 255 for pixels, is
// transformed as the values are. It is dropped if they have several transforms, or it starts outside the domain.
func dataScale(scale nets.Scale, transforms []transform.Transform) nets.Scale {
	if scale.Method != nets.Range || transforms == nil {
		return scale
	}
	t := transforms[0]
	if t.Refuses(scale.Low) || slices.ContainsFunc(transforms, func(other transform.Transform) bool { return other != t }) {
		return nets.Scale{}
	}
	return nets.Scale{Method: nets.Range, Low: t.Apply(scale.Low), High: t.Apply(scale.High)}
}
