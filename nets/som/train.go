package som

import (
	"context"
	"errors"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
)

// Report measures the trained map on its training data.
type Report struct {
	// QuantizationError is the mean distance from a row to its unit, and TopographicError the share of the rows whose best two units are not adjacent.
	QuantizationError, TopographicError float64
	// Silhouettes has the score of each number of clusters that [AutoClusters] tried.
	Silhouettes map[int]float64
	// Winners has the unit of each of this rank's rows, if the schedule asks for that.
	Winners []int32
}

// Train learns a new map from data. Labels only name its units, and targets only give them values.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if model.Shared(data) && config.Mode == Online {
		return nil, Report{}, errSerial
	}
	if data.Schema.Cytometry != nil {
		config.chooseForCytometry()
	}
	in, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: in.Backend, Model: &Model{units: codebook.Codebook{Common: common}}}
	if t.rows, err = t.units.Take(ctx, in, config.metric()); err != nil {
		return nil, Report{}, err
	}
	if t.units.Weights, err = config.start(ctx, &t.units, t.rows); err != nil {
		return nil, Report{}, err
	}
	if err := t.units.StartValues(in); err != nil {
		return nil, Report{}, err
	}
	t.config, t.run, t.units.Hits = config.clone(), config.chooseRun(in.Len(), false, data.Schema.Cytometry != nil), make([]int64, t.Len())
	return t.train(ctx, in, config.Schedule)
}

var errSerial = invalid.Errorf("online training cannot be shared among ranks, since each row moves the map that the next one meets; train in batch mode")

// Resume returns the model that results from training m's weights further. Start config from
// [Model.Config]: the grid, the metric and the scaling cannot change. Hits, labels and targets add to m's,
// and the profiles are of the new rows alone.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if model.Shared(data) && config.Mode == Online {
		return nil, Report{}, errSerial
	}
	if m.units.Schema.Cytometry != nil {
		config.chooseLinkageOfCells()
	}
	in, err := m.units.BeginResume(ctx, device, data, config, &config.Scale)
	if config.Width == 0 && config.Height == 0 {
		config.Width, config.Height = m.config.Width, m.config.Height
	}
	if old := m.config; config.lattice() != old.lattice() || config.Metric != old.Metric {
		err = errors.Join(err, invalid.Errorf("a resumed map keeps its grid, topology and metric"))
	}
	if err != nil {
		return nil, Report{}, err
	}
	t := trainer{backend: in.Backend, Model: m.with(m.units.Continued())}
	t.config = config.clone()
	if m.units.Unfinished == nil {
		t.run = config.chooseRun(in.Len(), true, m.units.Schema.Cytometry != nil)
	}
	if t.rows, err = t.units.Take(ctx, in, config.metric()); err != nil {
		return nil, Report{}, err
	}
	return t.train(ctx, in, config.Schedule)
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
	return t.checkpoints.Pause(nets.Progress{Done: t.done, Total: t.run.Epochs * t.rows.Len}, func(unfinished *model.Unfinished) (nets.Model, error) {
		weights, err := t.resident.Weights()
		return t.with(t.units.Checkpoint(weights, unfinished)), err
	})
}

func (t *trainer) train(ctx context.Context, data model.Input, schedule nets.Schedule) (_ *Model, _ Report, err error) {
	defer t.rows.Close()
	t.rows.ListWinners = schedule.ListWinners
	if t.checkpoints, t.done, err = t.units.StartRun(data, schedule, t.config); err != nil {
		return nil, Report{}, err
	}
	if t.resident, err = codebook.Open(t.backend, t.config.kernelConfig(t.units.Features), t.units.Weights, t.rows); err != nil {
		return nil, Report{}, err
	}
	defer func() { t.resident.Close() }() // which may be another by then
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
	if t.units.Schema.Cytometry != nil && t.run.Radius.To == 0 {
		if err := t.gatherIdleUnits(ctx); err != nil {
			return nil, Report{}, err
		}
	}
	report, err := t.describe(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	return t.Model, report, nil
}

// describe counts what the trained units win, and finds any clusters with the sums of their rows.
func (t *trainer) describe(ctx context.Context) (Report, error) {
	var byUnit *profile.Sums
	if t.config.Clusters != 0 {
		byUnit = profile.New(t.Len(), t.units.Features)
	}
	t.units.Sums = nil
	tally, err := t.units.Tally(ctx, t.resident, t.config.kernelConfig(t.units.Features), t.rows, false, byUnit)
	if err == nil {
		err = t.units.Count(ctx, t.backend, t.config.metric(), tally)
	}
	report := Report{Winners: tally.Winners, QuantizationError: tally.Distances / float64(t.rows.Len), TopographicError: float64(tally.TopographicErrors) / float64(t.rows.Len)}
	if err != nil || t.config.Clusters == 0 {
		return report, err
	}
	report.Silhouettes, err = t.findClusters(ctx)
	if err == nil {
		t.units.Sums, err = byUnit.Regroup(t.clusters).OverRanks(t.rows.Ranks)
	}
	return report, err
}

func (t *trainer) batch(ctx context.Context) error {
	radii := make([]float64, t.run.Epochs)
	for epoch := range radii {
		radii[epoch] = t.run.Radius.at(epoch, len(radii))
	}
	radii = radii[min(len(radii), t.done/t.rows.Len):] // those after a checkpoint
	return t.rows.Batch(ctx, t.resident, t.config.kernelConfig(t.units.Features), radii, func(codebook.Hits) error { return t.advance(t.rows.Len) })
}

// online hands over many steps at once, across epochs if the data is short.
func (t *trainer) online(ctx context.Context) error {
	const leastSteps, mostSteps, pauses, mostValues = 64, 1024, 100, 1 << 20
	total := t.run.Epochs * t.rows.Len
	pending := make([]int, min(mostSteps, max(leastSteps, total/pauses), max(1, mostValues/t.rows.Stride)))
	room := make([]float32, len(pending)*t.rows.Stride)
	var steps []kernel.SOMStep
	present := func(block codebook.Block) error {
		if err := t.resident.Online(ctx, block.Select(pending[:len(steps)], t.rows.Stride, room), steps); err != nil {
			return err
		}
		count := len(steps)
		steps = steps[:0]
		return t.advance(count)
	}
	for epoch := t.done / t.rows.Len; epoch < t.run.Epochs; epoch++ {
		skip := (t.done + len(steps)) % t.rows.Len // the rows before a checkpoint
		if err := t.rows.Epoch(ctx, t.config.Shuffle, t.config.Seed, t.epochs+epoch, func(block codebook.Block, order []int) error {
			order, skip = order[min(skip, len(order)):], max(0, skip-len(order))
			for i, row := range order {
				now := t.done + len(steps)
				pending[len(steps)] = row
				steps = append(steps, kernel.SOMStep{Rate: t.run.Rate.at(now, total), Radius: t.run.Radius.at(now, total)})
				if len(steps) == len(pending) || now+1 == total || block.Borrowed && i+1 == len(order) {
					if err := present(block); err != nil {
						return err
					}
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
