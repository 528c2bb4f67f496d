package som

import (
	"context"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Learner takes an online step for each row as it comes. It is safe for concurrent use, and calls take turns.
type Learner struct {
	learning model.Learning[Model]
	state    *Model // whose weights the kernel has
	kernel   kernel.SOM
	patterns scaler.Buffer[float32] // of the latest call
	done     int                    // rows, as the hits count them
}

// NewLearner starts from nothing. Ranges has rows that span each feature's range, such as its least and its greatest
// value. They set the scaling and the schema, as [Train]'s data does, and are not learned. Config needs a grid, and no clusters.
// The weights start at random within the ranges, unless InitWeights gives them. The radius and the rate fall over
// 200 rows a unit, within 5,000 to 200,000, and then stay.
func NewLearner(ctx context.Context, device *nets.Device, ranges nets.Data, config Config) (*Learner, error) {
	if config.Width == 0 || config.Clusters != 0 {
		return nil, invalid.Errorf("a learner that starts from nothing has no rows to choose a grid or clusters by: give a grid, and no clusters")
	}
	ranges.Matrix = ranges.Expanded()
	if ranges.Backing() != nil {
		return nil, model.CheckData(ranges, 0)
	}
	in, common, err := model.Begin(ctx, device, ranges, config, kind, &config.Scale, nets.Standard)
	if err != nil {
		return nil, err
	}
	config.Mode, config.Init, config.Epochs = Online, Random, 0
	m := &Model{units: codebook.Codebook{Common: common}, config: config.clone(), run: config.chooseRun(1, false, false), epochs: 1}
	m.run.Epochs, m.run.Steps = 1, m.run.Epochs
	rows, err := m.units.Scaled(ctx, in, config.metric())
	if err != nil {
		return nil, err
	}
	if rows, err = rows.Filled(ctx); err != nil {
		return nil, err
	}
	if m.units.Weights, err = config.start(ctx, &m.units, rows); err != nil {
		return nil, err
	}
	if config.InitWeights.Values == nil {
		all, err := rows.Fetch(ctx, seeded.Sequence(rows.Len))
		if err != nil {
			return nil, err
		}
		scatter(m.units.Weights, all, config.Seed)
	}
	m.units.Hits, m.units.Labels = make([]int64, m.Len()), slices.Repeat([]int32{-1}, m.Len())
	if err := m.units.StartValues(in); err != nil {
		return nil, err
	}
	return m.NewLearner(device)
}

// scatter draws each weight evenly between the rows' least and greatest value.
func scatter(weights, rows model.Patterns, seed uint64) {
	random := seeded.Uniform(seed, 0)
	for j := range rows.Features {
		least, greatest := rows.Row(0)[j], rows.Row(0)[j]
		for i := range rows.Rows {
			least, greatest = min(least, rows.Row(i)[j]), max(greatest, rows.Row(i)[j])
		}
		for unit := range weights.Rows {
			weights.Row(unit)[j] = least + float32(float32((random()+1)/2)*(greatest-least))
		}
	}
}

// NewLearner starts from the model, which stays as it is. It goes on at the radius and the rate that training ended
// with, or at a rate of 0.01 after batch training. Units keep their clusters.
func (m *Model) NewLearner(device *nets.Device) (_ *Learner, err error) {
	l := &Learner{state: m.with(m.units.Continued())}
	units := &l.state.units
	if err := l.learning.Open(device, &units.Common); err != nil {
		return nil, err
	}
	l.state.clusters, units.Labels, units.Votes = m.clusters, slices.Clone(units.Labels), model.Votes{}
	maps.Copy(units.Votes, m.units.Votes)
	for _, hits := range units.Hits {
		l.done = int(min(int64(l.done)+hits, int64(m.run.Steps)))
	}
	if l.kernel, err = codebook.Open(l.learning.Backend, m.config.kernelConfig(units.Features), units.Weights, codebook.RowsOf(units.Weights)); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Learner) nextStep() kernel.SOMStep {
	run := l.state.run
	if l.done < run.Steps {
		l.done++
		return kernel.SOMStep{Rate: run.Rate.at(l.done-1, run.Steps), Radius: run.Radius.at(l.done-1, run.Steps)}
	}
	if l.state.config.Mode == Batch {
		run.Rate.To = finalRate
	}
	return kernel.SOMStep{Rate: run.Rate.To, Radius: run.Radius.To}
}

// Learn finds each row's unit, counts the row there, and moves the map toward it.
func (l *Learner) Learn(ctx context.Context, data nets.Data) (nets.Learned, error) {
	prepare := func(scaling *nets.Scaling) error {
		l.patterns.Scaler = scaler.New(model.ScalingView(scaling), l.state.units.Weights.Stride, true)
		if err := l.patterns.FromHost(ctx, model.View(data.Matrix), scaler.RowRange(0, data.Rows)); err != nil {
			return err
		}
		gaps, err := codebook.FindGaps(data.Matrix, l.patterns.Values, l.state.config.metric())
		l.kernel.SetGaps(gaps)
		return err
	}
	return l.learning.Learn(ctx, &data, prepare, func(ctx context.Context, row int, to *nets.Learned) error {
		found := make([]kernel.Nearest, 1)
		if err := l.kernel.Search(ctx, kernel.OnHost(l.patterns.Pattern(row)), false, found); err != nil {
			return err
		}
		units, unit := &l.state.units, found[0].Unit
		to.Winners[row], to.Scores[row], to.New[row], to.Labels[row] = unit, found[0].Distance, units.Hits[unit] == 0, l.state.Label(int(unit))
		if l.state.clusters != nil {
			to.Clusters = append(to.Clusters, l.state.clusters[unit])
		}
		for t, values := range units.Values {
			to.Values[t][row] = values[unit]
		}
		if _, err := l.learning.Admit(data.Matrix, row, prepare); err != nil {
			return err
		}
		l.count(unit, data, row)
		return l.kernel.Online(ctx, kernel.OnHost(l.patterns.Pattern(row)), []kernel.SOMStep{l.nextStep()})
	})
}

func (l *Learner) count(unit int32, data nets.Data, row int) {
	units := &l.state.units
	units.Hits[unit]++
	if units.Sums != nil {
		units.Sums.AddRows(data.Matrix.Slice(row, row+1), l.state.clusters[unit:unit+1])
	}
	class, moved := l.learning.Class(data, row)
	if len(moved) > 0 {
		units.Votes, units.Labels = units.Votes.Renumbered(moved), model.Renumbered(units.Labels, moved)
	}
	if class >= 0 {
		units.Labels[unit] = units.Votes.Add(model.Vote{Unit: unit, Class: class}, units.Labels[unit])
	}
	if targets := model.Columns(data.Targets); targets.Has(row) {
		units.Average(unit, targets, row)
	}
}

// Model returns a copy of the map so far. Until more rows are learned, it returns the same one.
func (l *Learner) Model(ctx context.Context) (*Model, error) {
	return l.learning.Model(func() (_ *Model, err error) {
		m := l.state.with(l.state.units.Continued())
		m.clusters = l.state.clusters
		if m.units.Weights.Values, err = l.kernel.Weights(); err != nil {
			return nil, err
		}
		if err := m.units.LabelUnits(ctx, l.learning.Backend, m.config.metric()); err != nil {
			return nil, err
		}
		return m, nil
	})
}

// Close frees what the learner holds on its device. Its models stay usable.
func (l *Learner) Close() error { return l.learning.Close(func() { l.kernel.Close() }) }
