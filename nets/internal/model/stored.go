package model

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Stored is a model that keeps its training rows, in the order in which they came.
type Stored struct {
	Common
	Patterns Patterns // without padding, so that a loaded model can use its file's memory
	Labels   []int32  // each row's class; all 0 if there are no classes
	Targets  Columns  // of a regression, after their transforms
	Origins  Origins
}

// BeginStored is [Begin] for a net that keeps its rows, and so takes no stream. The model that it returns has no rows yet.
func BeginStored(ctx context.Context, device *nets.Device, data nets.Data, config Config, kind string, scale *nets.Scale) (Stored, error) {
	if streamOf(data) != nil {
		return Stored{}, invalid.ErrStreamed
	}
	_, common, err := Begin(ctx, device, data, config, kind, scale, nets.Standard)
	return Stored{Common: common}, err
}

// With checks a Resume's arguments as [Common.BeginResume] does, and returns a model that also has data's rows.
// It counts those left out for having no label or target.
func (s Stored) With(ctx context.Context, device *nets.Device, data nets.Data, config Config, scale *nets.Scale) (_ Stored, unlabelled int, _ error) {
	if streamOf(data) != nil {
		return s, 0, invalid.ErrStreamed
	}
	in, err := s.BeginResume(ctx, device, data, config, scale)
	if err == nil {
		in, err = in.onHost()
	}
	if err == nil {
		data.Matrix, data.Targets = in.Data.Matrix, in.Data.Targets
	}
	if err := cmp.Or(err, s.Origins.check(data)); err != nil {
		return s, 0, err
	}
	rows := labelset.Labelled(data.Labels)
	switch {
	case s.Regression():
		rows = Columns(data.Targets).Complete()
		if rows == nil {
			return s, 0, ErrNoTargets
		}
	case s.Patterns.Rows > 0 && len(s.Classes) == 0 && rows != nil:
		return s, 0, errModelHasNoLabels
	case len(s.Classes) > 0 && rows == nil:
		return s, 0, ErrNoLabels
	case rows == nil:
		rows = seeded.Sequence(data.Rows)
	}
	if err := s.Cover(ctx, RowsOf(&data), data.Schema); err != nil {
		return s, 0, err
	}
	moved, err := s.AddClasses(data.Labels)
	added, subset := Patterns{large.Make[float32](len(rows) * s.Features), len(rows), s.Features, s.Features}, scaler.RowList(rows)
	if len(rows) == data.Rows { // consecutive rows are scaled where they lie
		subset = scaler.RowRange(0, data.Rows)
	}
	if err := errors.Join(err, s.CheckClassCount(), added.Scale(ctx, &s.Scaling, data.Matrix, subset)); err != nil {
		return s, 0, err
	}
	labels := make([]int32, s.Patterns.Rows+len(rows))
	if len(s.Classes) > 0 {
		for i, old := range s.Labels {
			labels[i] = moved[old]
		}
		classes := labelset.Indices(s.Classes, data.Labels)
		for i, row := range rows {
			labels[len(s.Labels)+i] = classes[row]
		}
	}
	if s.Patterns.Rows > 0 {
		added.Values, added.Rows = slices.Concat(s.Patterns.Values, added.Values), len(labels)
	}
	s.Patterns, s.Labels, s.Targets = added, labels, s.Targets.Clone().Append(Select(data.Targets, rows))
	s.Origins = s.Origins.frozen()
	s.Origins.add(data, s.Origins.number(data), rows...)
	return s, data.Rows - len(rows), nil
}

// Counts gives the number of rows in each class. Without classes there is one count.
func (s Stored) Counts() []int {
	counts := make([]int, max(1, len(s.Classes)))
	for _, class := range s.Labels {
		counts[class]++
	}
	return counts
}

// Data returns the rows, in scaled space or in the data's own units, with their labels or their targets in those units.
func (s Stored) Data(unscaled bool) nets.Data {
	data := nets.Data{Matrix: s.Patterns.Unpadded(), Targets: s.Targets.Clone().InOwnUnits(s.Schema.TargetTransforms), IDs: s.Origins.CloneIDs(), RowNumbers: slices.Clone(s.Origins.Numbers)}
	if unscaled {
		data.Matrix = s.Scaling.Invert(data.Matrix)
	}
	for i := 0; len(s.Classes) > 0 && i < data.Rows; i++ {
		data.Labels = append(data.Labels, s.Label(s.Labels, i))
	}
	return data
}

// NewFile starts a model file, with its net's parameters.
func (s Stored) NewFile(parameters any) *File {
	f := NewFile(s.Common, parameters)
	Put(f, "rows", s.Patterns.Values)
	Put(f, "labels", s.Labels)
	f.PutColumns("targets", s.Targets)
	s.Origins.put(f)
	return f
}

// Stored reads what [Stored.NewFile] wrote, but for the origins.
func (f *File) Stored(parameters any) (Stored, error) {
	labels, labelsErr := Get[int32](f, "labels", -1)
	rows, rowsErr := Get[float32](f, "rows", limits.Product(len(labels), f.Features))
	targets, targetsErr := f.Columns("targets", len(labels))
	if err := errors.Join(f.Parameters(parameters), labelsErr, rowsErr, targetsErr); err != nil {
		return Stored{}, err
	}
	s := Stored{Common: f.Common, Patterns: Patterns{rows, len(labels), f.Features, f.Features}, Labels: labels, Targets: targets}
	if len(labels) == 0 || slices.Min(labels) < 0 || int(slices.Max(labels)) >= max(1, len(f.Classes)) ||
		slices.Contains(s.Counts(), 0) || s.CheckClassCount() != nil || !Within(rows, 2*kernel.MaxValue) {
		return Stored{}, Damaged("its rows or their classes are out of range")
	}
	s.dropMagnifiedRounding()
	return s, nil
}

// dropMagnifiedRounding mends a file in which a constant's rounding errors were scaled up to a feature.
// They would count in every distance.
func (s *Stored) dropMagnifiedRounding() {
	for j, value := range s.Scaling.Constants {
		if s.Scaling.Span[j] == 1 || s.Scaling.Method == nets.Range {
			continue
		}
		s.Scaling.Offset[j], s.Scaling.Span[j] = value, 1
		for row := range s.Patterns.Rows {
			s.Patterns.Row(row)[j] = 0
		}
	}
}
