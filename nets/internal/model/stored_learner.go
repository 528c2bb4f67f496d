package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// StoredLearning adds rows to a model that keeps them. Kernels hold fixed rows, so the older ones stay on the device
// as the classifier C, and the few since are put there for each answer.
type StoredLearning[M any, C nets.Classifier] struct {
	Learning[M]
	// older holds the first olderRows rows, if that is above 0.
	older     C
	olderRows int

	stored Stored
	open   func(Stored) (C, error)
}

// Open starts from a model's rows, which it shares and never changes.
func (l *StoredLearning[M, C]) Open(device *nets.Device, s Stored, open func(Stored) (C, error)) error {
	l.stored, l.open = s.frozen(), func(part Stored) (C, error) {
		part.Schema.TargetTransforms = nil // Learn undoes them, once the parts' answers have been joined
		return open(part)
	}
	l.stored.Patterns.Features, l.stored.Patterns.Stride = s.Features, s.Features
	if s.Targets == nil {
		l.stored.Targets = NewColumns(len(s.Schema.Targets), 0)
	}
	return l.Learning.Open(device, &l.stored.Common)
}

// frozen returns the rows so far, such that adding to either leaves the other as it is.
func (s Stored) frozen() Stored {
	s.Patterns.Values, s.Labels, s.Targets = slices.Clip(s.Patterns.Values), slices.Clip(s.Labels), slices.Clone(s.Targets)
	for t := range s.Targets {
		s.Targets[t] = slices.Clip(s.Targets[t])
	}
	s.Origins = s.Origins.frozen()
	return s
}

// Stored returns the rows so far.
func (l *StoredLearning[M, C]) Stored() Stored { return l.stored.frozen() }

// Classes returns those so far.
func (l *StoredLearning[M, C]) Classes() []string { return l.stored.Classes }

// EachPart gives use a classifier of the older rows and then one of the recent rows, where there are any. Each comes with the number
// of its first row, and has only the classes of its own rows.
func (l *StoredLearning[M, C]) EachPart(use func(c C, firstRow int) error) error {
	if l.olderRows > 0 {
		if err := use(l.older, 0); err != nil {
			return err
		}
	}
	if l.olderRows == l.stored.Patterns.Rows {
		return nil
	}
	recent, err := l.open(l.recent())
	if err != nil {
		return err
	}
	defer recent.Close()
	return use(recent, l.olderRows)
}

// recent returns a model of the rows that are not among the older ones.
func (l *StoredLearning[M, C]) recent() Stored {
	s := &l.stored
	var rows []int
	for row := l.olderRows; row < s.Patterns.Rows; row++ {
		rows = append(rows, row)
	}
	part := Stored{Common: s.Common, Patterns: s.Patterns.Select(rows), Labels: slices.Clone(s.Labels[l.olderRows:]), Targets: Select(s.Targets, rows)}
	if len(s.Classes) > 0 {
		present := slices.Compact(slices.Sorted(slices.Values(part.Labels)))
		for i, class := range part.Labels {
			place, _ := slices.BinarySearch(present, class)
			part.Labels[i] = int32(place)
		}
		part.Classes = nil
		for _, class := range present {
			part.Classes = append(part.Classes, s.Classes[class])
		}
	}
	return part
}

// Learn has answer fill in each row's results, and then keeps the row, unless it lacks a label or target that the others have.
func (l *StoredLearning[M, C]) Learn(ctx context.Context, data nets.Data, answer func(ctx context.Context, x nets.Matrix, row int, to *nets.Learned) error) (nets.Learned, error) {
	s, scaled := &l.stored, Patterns{}
	var numbers []int
	prepare := func(scaling *nets.Scaling) error {
		if err := s.Origins.check(data); err != nil {
			return err
		}
		if s.Patterns.Rows > 0 && len(s.Classes) == 0 && labelset.Labelled(data.Labels) != nil {
			return errModelHasNoLabels
		}
		if len(s.Classes)+data.Rows > kernel.MaxClasses {
			all := Common{Classes: s.Classes}
			if _, err := all.AddClasses(data.Labels); err != nil || all.CheckClassCount() != nil {
				return cmp.Or(err, all.CheckClassCount())
			}
		}
		scaled = NewPatterns(data.Rows, s.Features)
		return scaled.Scale(ctx, scaling, data.Matrix, scaler.RowRange(0, data.Rows))
	}
	return l.Learning.Learn(ctx, &data, prepare, func(ctx context.Context, row int, to *nets.Learned) error {
		if row == 0 {
			numbers = s.Origins.number(data)
		}
		if err := l.reindex(); err != nil {
			return err
		}
		if err := answer(ctx, data.Matrix.Slice(row, row+1), row, to); err != nil {
			return err
		}
		class, moved := l.Class(data, row)
		to.New[row] = moved != nil
		if to.New[row] {
			s.Labels = Renumbered(s.Labels, moved)
		}
		if class < 0 && (len(s.Classes) > 0 || data.Labels != nil && s.Patterns.Rows == 0) || s.Regression() && !Columns(data.Targets).Has(row) {
			return nil
		}
		rescaled, err := l.Admit(data.Matrix, row, prepare)
		if err != nil {
			return err
		}
		if rescaled { // the older rows' classifier still holds the constant
			l.release()
		}
		s.Patterns.Values, s.Patterns.Rows = append(s.Patterns.Values, scaled.Row(row)[:s.Features]...), s.Patterns.Rows+1
		s.Labels = append(s.Labels, max(0, class))
		s.Origins.add(data, numbers, row)
		for t := range s.Targets {
			s.Targets[t] = append(s.Targets[t], data.Targets[t][row])
		}
		return nil
	})
}

// reindex moves the recent rows into the older rows' classifier once there are about 2√n of them, for n rows in all. A new classifier
// then costs n every √n rows, and each answer puts √n recent rows on the device, so both costs for a row grow as √n.
func (l *StoredLearning[M, C]) reindex() error {
	rows := l.stored.Patterns.Rows
	if rows-l.olderRows <= max(32, int(2*math.Sqrt(float64(rows)))) {
		return nil
	}
	older, err := l.open(l.stored.frozen())
	if err == nil {
		l.release()
		l.older, l.olderRows = older, rows
	}
	return err
}

func (l *StoredLearning[M, C]) release() {
	if l.olderRows > 0 {
		_ = l.older.Close()
	}
	l.olderRows = 0
}

// Close frees what it holds on the device.
func (l *StoredLearning[M, C]) Close() error { return l.Learning.Close(l.release) }

var errModelHasNoLabels = invalid.Errorf("the data has labels, and the model has none")
