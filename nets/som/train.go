package som

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Report measures the trained map on its training data, as [Result] does.
type Report struct{ QuantizationError, TopographicError float64 }

// Train learns a new map from data. Labels only name its units, and targets only give them values.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	backend, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: backend, Model: &Model{units: codebook.Codebook{Common: common}}}
	if t.rows, err = t.units.Take(ctx, data, config.metric()); err != nil {
		return nil, Report{}, err
	}
	if t.units.Weights, err = config.start(ctx, t.rows.Filled(), common.Schema.Pattern); err != nil {
		return nil, Report{}, err
	}
	if err := t.units.StartValues(data.Targets); err != nil {
		return nil, Report{}, err
	}
	t.config, t.run, t.units.Hits = config.clone(), config.chooseRun(data.Rows, false), make([]int64, t.Len())
	return t.train(ctx, data, config.Schedule)
}

// Resume returns the model that results from training m's weights further. Start config from
// [Model.Config]: the grid, the metric and the scaling cannot change. Hits, labels and targets add to m's.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	backend, err := m.units.BeginResume(device, data, config, &config.Scale)
	if config.Width == 0 && config.Height == 0 {
		config.Width, config.Height = m.config.Width, m.config.Height
	}
	if old := m.config; config.lattice() != old.lattice() || config.Metric != old.Metric {
		err = errors.Join(err, invalid.Errorf("a resumed map keeps its grid, topology and metric"))
	}
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: backend, Model: m.with(m.units.Continued())}
	t.config = config.clone()
	if m.units.Unfinished == nil {
		t.run = config.chooseRun(data.Rows, true)
	}
	if t.rows, err = t.units.Take(ctx, data, config.metric()); err != nil {
		return nil, Report{}, err
	}
	return t.train(ctx, data, config.Schedule)
}

// with returns a model that has m's settings and other units.
func (m *Model) with(units codebook.Codebook) *Model {
	return &Model{units: units, config: m.config, run: m.run, epochs: m.epochs}
}

// trainer builds a model.
type trainer struct {
	*Model
	backend     kernel.Backend
	rows        codebook.Rows
	resident    kernel.SOM
	checkpoints *model.Checkpoints
	done        int // rows
}

func (t *trainer) advance(rows int) error {
	t.done += rows
	return t.checkpoints.Pause(nets.Progress{Done: t.done, Total: t.run.Epochs * t.rows.Rows}, func(unfinished *model.Unfinished) (nets.Model, error) {
		weights, err := t.resident.Weights()
		return t.with(t.units.Checkpoint(weights, unfinished)), err
	})
}

func (t *trainer) train(ctx context.Context, data nets.Data, schedule nets.Schedule) (_ *Model, _ Report, err error) {
	if t.checkpoints, t.done, err = t.units.StartRun(data, schedule, t.config); err != nil {
		return nil, Report{}, err
	}
	if t.resident, err = codebook.Open(t.backend, t.config.kernelConfig(t.units.Features), t.units.Weights, t.rows); err != nil {
		return nil, Report{}, err
	}
	defer t.resident.Close()
	learn := t.batch
	if t.config.Mode == Online {
		learn = t.online
	}
	if err := learn(ctx); err != nil {
		return nil, Report{}, err
	}
	t.epochs += t.run.Epochs
	if t.units.Weights.Values, err = t.resident.Weights(); err != nil {
		return nil, Report{}, err
	}

	found, err := t.rows.Winners(ctx, t.resident)
	if err != nil {
		return nil, Report{}, err
	}
	if err := t.units.Count(ctx, t.backend, t.config.metric(), t.rows, found); err != nil {
		return nil, Report{}, err
	}
	if t.clusters, err = t.findClusters(ctx, found); err != nil {
		return nil, Report{}, err
	}
	var result Result
	result.resize(len(found))
	result.set(0, found, t.config.lattice())
	return t.Model, Report{result.QuantizationError(), result.TopographicError()}, nil
}

func (t *trainer) batch(ctx context.Context) error {
	radii := make([]float64, t.run.Epochs)
	for epoch := range radii {
		radii[epoch] = t.run.Radius.at(epoch, len(radii))
	}
	ctx, patterns := t.rows.Input(ctx)
	return t.resident.Batch(ctx, patterns, radii[min(len(radii), t.done/t.rows.Rows):], func() error { return t.advance(t.rows.Rows) })
}

// online hands over many steps at once, across epochs if the data is short.
func (t *trainer) online(ctx context.Context) error {
	const leastSteps, mostSteps, pauses, mostValues = 64, 1024, 100, 1 << 20
	total := t.run.Epochs * t.rows.Rows
	pending := make([]int, min(mostSteps, max(leastSteps, total/pauses), max(1, mostValues/t.rows.Stride)))
	room := make([]float32, len(pending)*t.rows.Stride)
	var steps []kernel.SOMStep
	for epoch := t.done / t.rows.Rows; epoch < t.run.Epochs; epoch++ {
		order := seeded.Sequence(t.rows.Rows)
		if t.config.Shuffle {
			seeded.Shuffle(order, t.config.Seed, t.epochs+epoch)
		}
		for _, row := range order[(t.done+len(steps))%len(order):] {
			now := t.done + len(steps)
			pending[len(steps)] = row
			steps = append(steps, kernel.SOMStep{Rate: t.run.Rate.at(now, total), Radius: t.run.Radius.at(now, total)})
			if len(steps) < len(pending) && now+1 < total {
				continue
			}
			ctx, patterns := t.rows.InputOf(ctx, pending[:len(steps)], room)
			if err := t.resident.Online(ctx, patterns, steps); err != nil {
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
