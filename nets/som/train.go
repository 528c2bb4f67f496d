package som

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Report measures the trained map on its training data, as [Result] does.
type Report struct{ QuantizationError, TopographicError float64 }

// Train learns a new map from data. Labels only name its units.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	backend, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: backend, Model: &Model{common: common, config: config}}
	if err := t.take(ctx, data); err != nil {
		return nil, Report{}, err
	}
	complete := t.rows
	if t.gaps {
		complete = filled(t.rows)
	}
	if t.weights, err = config.start(ctx, complete, common.Schema.Pattern); err != nil {
		return nil, Report{}, err
	}
	t.config, t.run, t.hits = config.clone(), config.chooseRun(data.Rows, false), make([]int64, t.weights.Rows)
	return t.train(ctx, data, config.Schedule)
}

// Resume returns the model that results from training m's weights further. Start config from
// [Model.Config]: the grid, the metric and the scaling cannot change. Hits and labels add to m's.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	backend, err := m.common.BeginResume(device, data, config, config.Scale)
	if old := m.config; config.lattice() != old.lattice() || config.Metric != old.Metric {
		err = errors.Join(err, invalid.Errorf("a resumed map keeps its grid, topology and metric"))
	}
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: backend, Model: m.continued()}
	t.config = config.clone()
	if m.common.Unfinished == nil {
		t.run = config.chooseRun(data.Rows, true)
	}
	if err := t.take(ctx, data); err != nil {
		return nil, Report{}, err
	}
	return t.train(ctx, data, config.Schedule)
}

// continued returns a copy that training may change.
func (m *Model) continued() *Model {
	return &Model{common: m.common, config: m.config, run: m.run, epochs: m.epochs, weights: m.weights, hits: slices.Clone(m.hits), votes: maps.Clone(m.votes)}
}

// trainer builds a model.
type trainer struct {
	*Model
	backend     kernel.Backend
	rows        model.Patterns
	gaps        bool    // in the rows
	labels      []int32 // each row's class or −1; empty without labels
	resident    kernel.SOM
	checkpoints *model.Checkpoints
	done        int // rows
}

func (t *trainer) take(ctx context.Context, data nets.Data) error {
	moved, err := t.common.AddClasses(data.Labels)
	if err != nil {
		return err
	}
	t.votes, t.labels = t.votes.Renumbered(moved), labelset.Indices(t.common.Classes, data.Labels)
	t.rows = model.NewPatterns(data.Rows, data.Cols)
	if err := t.rows.ScaleWithGaps(ctx, &t.common.Scaling, data.Matrix, model.From(0)); err != nil {
		return err
	}
	t.gaps, err = findGaps(data.Matrix, t.rows, t.config.Metric)
	return err
}

func (t *trainer) advance(rows int) error {
	t.done += rows
	return t.checkpoints.Pause(nets.Progress{Done: t.done, Total: t.run.Epochs * t.rows.Rows}, func(unfinished *model.Unfinished) (_ nets.Model, err error) {
		m := t.continued()
		m.common.Unfinished, m.classes = unfinished, t.votes.Winners(t.weights.Rows)
		m.weights.Values, err = t.resident.Weights()
		return m, err
	})
}

func (t *trainer) train(ctx context.Context, data nets.Data, schedule nets.Schedule) (_ *Model, _ Report, err error) {
	if t.checkpoints, t.done, err = t.common.StartRun(data, schedule, t.config); err != nil {
		return nil, Report{}, err
	}
	if t.resident, err = newTrainingMap(t.backend, t.config.kernelConfig(t.common.Features), t.weights, t.rows); err != nil {
		return nil, Report{}, err
	}
	defer t.resident.Close()
	t.resident.SetGaps(t.gaps)
	learn := t.batch
	if t.config.Mode == Online {
		learn = t.online
	}
	if err := learn(ctx); err != nil {
		return nil, Report{}, err
	}
	t.epochs += t.run.Epochs
	if t.weights.Values, err = t.resident.Weights(); err != nil {
		return nil, Report{}, err
	}

	found := make([]kernel.Nearest, t.rows.Rows)
	if err := t.resident.Search(ctx, t.rows.Values, found); err != nil {
		return nil, Report{}, err
	}
	for i, nearest := range found {
		t.hits[nearest.Unit]++
		if len(t.labels) > 0 && t.labels[i] >= 0 {
			t.votes[model.Vote{Unit: nearest.Unit, Class: t.labels[i]}]++
		}
	}
	if err := t.nameUnits(ctx); err != nil {
		return nil, Report{}, err
	}
	var result Result
	result.add(found, t.config.lattice())
	return t.Model, Report{result.QuantizationError(), result.TopographicError()}, nil
}

func (t *trainer) batch(ctx context.Context) error {
	radii := make([]float64, t.run.Epochs)
	for epoch := range radii {
		radii[epoch] = t.run.Radius.at(epoch, len(radii))
	}
	return t.resident.Batch(ctx, t.rows.Values, radii[min(len(radii), t.done/t.rows.Rows):], func() error { return t.advance(t.rows.Rows) })
}

// online hands over many steps at once, across epochs if the data is short.
func (t *trainer) online(ctx context.Context) error {
	const leastSteps, mostSteps, pauses, mostValues = 64, 1024, 100, 1 << 20
	total := t.run.Epochs * t.rows.Rows
	pending := model.NewPatterns(min(mostSteps, max(leastSteps, total/pauses), max(1, mostValues/t.rows.Stride)), t.rows.Features)
	var steps []kernel.SOMStep
	for epoch := t.done / t.rows.Rows; epoch < t.run.Epochs; epoch++ {
		order := seeded.Sequence(t.rows.Rows)
		if t.config.Shuffle {
			seeded.Shuffle(order, t.config.Seed, t.epochs+epoch)
		}
		for _, row := range order[(t.done+len(steps))%len(order):] {
			now := t.done + len(steps)
			copy(pending.Row(len(steps)), t.rows.Row(row))
			steps = append(steps, kernel.SOMStep{Rate: t.run.Rate.at(now, total), Radius: t.run.Radius.at(now, total)})
			if len(steps) < pending.Rows && now+1 < total {
				continue
			}
			if err := t.resident.Online(ctx, pending.Head(len(steps)).Values, steps); err != nil {
				return err
			}
			if err := t.advance(len(steps)); err != nil {
				return err
			}
			steps = steps[:0]
		}
	}
	return nil
}

// nameUnits gives a unit its commonest class or, if it has none, that of the unit with the nearest weights that has.
func (t *trainer) nameUnits(ctx context.Context) error {
	t.classes = t.votes.Winners(t.weights.Rows)
	var labelled, empty []int
	var labelledWeights, emptyWeights []float32
	for unit, class := range t.classes {
		if class >= 0 {
			labelled, labelledWeights = append(labelled, unit), append(labelledWeights, t.weights.Row(unit)...)
		} else {
			empty, emptyWeights = append(empty, unit), append(emptyWeights, t.weights.Row(unit)...)
		}
	}
	if labelled == nil || empty == nil {
		return nil
	}
	inARow := Config{Width: len(labelled), Height: 1, Metric: t.config.Metric}
	resident, err := t.backend.NewSOM(inARow.kernelConfig(t.common.Features), labelledWeights)
	if err != nil {
		return err
	}
	defer resident.Close()
	found := make([]kernel.Nearest, len(empty))
	if err := resident.Search(ctx, emptyWeights, found); err != nil {
		return err
	}
	for i, unit := range empty {
		t.classes[unit] = t.classes[labelled[found[i].Unit]]
	}
	return nil
}
