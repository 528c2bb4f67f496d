package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// Learning is what every net's Learner has: a lock, a device, the classes by name, and the latest model M.
type Learning[M any] struct {
	Device  *nets.Device // nil unless it is open
	Backend kernel.Backend

	mu      sync.Mutex
	common  *Common
	classes map[string]int32 // by each spelling so far
	latest  *M
}

// Open takes the learner's own copy of what the kinds share.
func (l *Learning[M]) Open(device *nets.Device, common *Common) (err error) {
	switch l.Backend, err = Backend(device); {
	case err != nil:
		return err
	case common.Features == 0:
		return errUntrained
	case common.Unfinished != nil:
		return invalid.Errorf("the model is a checkpoint: finish its run first")
	}
	common.justFitted = false
	l.Device, l.common, l.classes = device, common, map[string]int32{}
	return nil
}

func (l *Learning[M]) hold(work func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Device == nil {
		return fmt.Errorf("learner %w; make another with NewLearner", nets.ErrClosed)
	}
	if _, err := Backend(l.Device); err != nil {
		return err
	}
	return work()
}

// Learn checks data, and has prepare scale all of it, so that bad data teaches nothing. Then it calls step for each row, with a
// context that is never cancelled, so that a row is learned whole or not at all. A step answers its row, calls
// [Learning.Admit], and learns the row. If ctx ends, its error comes with the answers for the rows that were learned.
// Data's targets are replaced by transformed ones, and a step answers with such values too.
func (l *Learning[M]) Learn(ctx context.Context, data *nets.Data, prepare func(*nets.Scaling) error, step func(ctx context.Context, row int, to *nets.Learned) error) (learned nets.Learned, _ error) {
	done := 0
	data.Matrix = data.Expanded()
	err := l.hold(func() (err error) {
		if err := cmp.Or(l.common.checkAnswers(data.Labels, data.Targets), CheckData(*data, l.common.Features), checkLabels(data.Labels), l.common.checkRules(data.Transforms)); err != nil {
			return err
		}
		ofTargets := l.common.Schema.TargetTransforms
		data.Targets, err = Columns(data.Targets).Transformed(ofTargets)
		if err != nil {
			return err
		}
		if free := l.common.Scaling; free.Constants != nil { // a constant's value must be in range too, in case it comes to count
			free.Constants = nil
			if err := prepare(&free); err != nil {
				return err
			}
		}
		if err := prepare(&l.common.Scaling); err != nil {
			return err
		}
		l.common.startCovering(data.Schema)
		learned = newLearned(data.Rows, len(l.common.Schema.Targets))
		defer Columns(learned.Values).InOwnUnits(ofTargets)
		whole := context.WithoutCancel(ctx)
		for ; done < data.Rows && ctx.Err() == nil; done++ {
			l.latest = nil
			if err := step(whole, done, &learned); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil && done == 0 {
		return nets.Learned{}, err
	}
	learned.New, learned.Labels, learned.Scores = learned.New[:done], learned.Labels[:done], learned.Scores[:done]
	if learned.Winners != nil { // Parzen has none
		learned.Winners = learned.Winners[:done]
	}
	for t, column := range learned.Values {
		learned.Values[t] = column[:done]
	}
	return learned, err
}

// Admit widens the model's bounds by a row that is about to be learned. If a constant varies in that row, it is a feature from
// then on, and the rows are scaled again. It goes row by row, so that the results do not depend on how rows are split among calls.
func (l *Learning[M]) Admit(x nets.Matrix, row int, prepare func(*nets.Scaling) error) (rescaled bool, _ error) {
	c := l.common
	before := len(c.Scaling.Constants)
	if c.widenBounds(x, row) && before > 0 {
		c.findConstants()
	}
	if len(c.Scaling.Constants) == before {
		return false, nil
	}
	return true, prepare(&c.Scaling)
}

func newLearned(rows, targets int) nets.Learned {
	learned := nets.Learned{New: make([]bool, rows), Labels: make([]string, rows)}
	learned.Winners, learned.Scores = slices.Repeat([]int32{-1}, rows), make([]float32, rows)
	for range targets {
		learned.Values = append(learned.Values, slices.Repeat([]float64{math.NaN()}, rows))
	}
	return learned
}

// Class gives a row's class, or −1. A new label is added, and moved then has the new index of each old class.
func (l *Learning[M]) Class(data nets.Data, row int) (class int32, moved []int32) {
	if data.Labels == nil || data.Labels[row] == "" {
		return -1, nil
	}
	label := data.Labels[row : row+1]
	class, known := l.classes[label[0]]
	if known {
		return class, nil
	}
	class = labelset.Indices(l.common.Classes, label)[0]
	if class < 0 {
		moved, _ = l.common.AddClasses([]string{strings.Clone(label[0])}) // Learn has checked it
		class = labelset.Indices(l.common.Classes, label)[0]
		clear(l.classes)
	}
	l.classes[strings.Clone(label[0])] = class
	return class, moved
}

// Model returns the latest model, and has build make it if rows have been learned since.
func (l *Learning[M]) Model(build func() (*M, error)) (m *M, err error) {
	err = l.hold(func() (err error) {
		if l.latest == nil {
			l.latest, err = build()
		}
		m = l.latest
		return err
	})
	return m, err
}

// Close calls release, unless it has been closed before.
func (l *Learning[M]) Close(release func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Device != nil {
		release()
	}
	l.Device = nil
	return nil
}

// Renumbered returns a copy in which class c is moved[c], and −1 stays.
func Renumbered(classes, moved []int32) []int32 {
	renumbered := slices.Clone(classes)
	for i, class := range classes {
		if class >= 0 {
			renumbered[i] = moved[class]
		}
	}
	return renumbered
}

// ErrNothingLearned is the error of a learner that has no model yet.
var ErrNothingLearned = invalid.Errorf("no row has been learned yet")
