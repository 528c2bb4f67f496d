package art

import (
	"cmp"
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

// Report counts the input that training clamped or left out.
type Report struct {
	// Clamped counts the values that lay outside the scaling range.
	Clamped int
	// Unlearned counts the rows of the last epoch that needed a category past MaxCategories.
	Unlearned int
}

// Train learns a new model from data.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	in, err := open(ctx, device, data, config, 0)
	if err != nil {
		return nil, Report{}, err
	}
	empty, err := newModel(ctx, device, in, config)
	if err != nil {
		return nil, Report{}, err
	}
	return empty.resume(ctx, device, in, config)
}

func open(ctx context.Context, device *nets.Device, data nets.Data, config Config, features int) (model.Input, error) {
	if model.Shared(data) {
		return model.Input{}, invalid.Errorf("Fuzzy ART cannot be shared among ranks, since each row changes the categories that the next one meets")
	}
	return model.Open(ctx, device, data, config, features)
}

// newModel returns one with no categories, and a scaling that suits data.
func newModel(ctx context.Context, device *nets.Device, data model.Input, config Config) (*Model, error) {
	if data.Cols > kernel.MaxARTFeatures {
		return nil, invalid.Errorf("%d features: Fuzzy ART takes at most %d", data.Cols, kernel.MaxARTFeatures)
	}
	kind := kindFuzzyART
	if config.Supervised {
		kind = kindARTMAP
	}
	_, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.MinMax)
	if err := cmp.Or(err, common.RefuseTargets()); err != nil {
		return nil, err
	}
	return &Model{common: common, config: config.stored(), grid: chooseGrid(common.Scaling.Span, config.Alpha)}, nil
}

// Resume returns the model that results from going on learning, exactly as if the
// new rows had followed the old in one run with m's scaling. Start config from
// [Model.Config]: Alpha, Supervised and Scale cannot change.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	in, err := open(ctx, device, data, config, m.common.Features)
	if err != nil {
		return nil, Report{}, err
	}
	return m.resume(ctx, device, in, config)
}

func (m *Model) resume(ctx context.Context, device *nets.Device, data model.Input, config Config) (*Model, Report, error) {
	backend, err := m.common.BeginResume(device, data, config, &config.Scale)
	if err := errors.Join(err, m.checkResumable(config)); err != nil {
		return nil, Report{}, err
	}
	t := trainer{data: data, schedule: config.Schedule}
	config = config.stored()
	t.Model = &Model{common: m.common, config: config, grid: m.grid, epochs: m.epochs, patterns: slices.Clone(m.patterns)}
	if t.checkpoints, t.done, err = t.common.StartRun(data, t.schedule, config); err != nil {
		return nil, Report{}, err
	}
	if err := t.takeLabels(m); err != nil {
		return nil, Report{}, err
	}
	if t.learner, err = backend.NewARTLearner(t.kernelConfig(config.Vigilance), t.boxes); err != nil {
		return nil, Report{}, err
	}
	defer t.learner.Close()
	if err := t.run(ctx); err != nil {
		return nil, Report{}, err
	}
	if t.boxes, err = t.learner.Boxes(); err != nil {
		return nil, Report{}, err
	}
	t.assignClasses()
	return t.Model, t.report, nil
}

func (m *Model) checkResumable(config Config) error {
	switch old := m.config; {
	case config.Alpha != old.Alpha:
		return invalid.Errorf("alpha cannot change from the model's %g", old.Alpha)
	case config.Supervised != old.Supervised:
		return invalid.Errorf("the model's kind is %s, and cannot change", m.common.Kind)
	}
	return nil
}

// trainer builds a model.
type trainer struct {
	*Model
	data        model.Input
	schedule    nets.Schedule
	labels      []int32 // each row's class or −1; nil without labels
	rows        []int   // those to present
	count       int     // their number, or that of a stream's
	learner     kernel.ARTLearner
	report      Report
	checkpoints *model.Checkpoints
	done        int // rows
}

// takeLabels merges the data's classes with those of the old model, whose categories it takes over.
func (t *trainer) takeLabels(old *Model) error {
	moved, err := t.common.AddClasses(t.data.AllLabels())
	if err != nil {
		return err
	}
	t.boxes, t.votes = old.boxes.Clone(), old.votes.Renumbered(moved)
	if t.data.Labels != nil {
		t.labels = labelset.Indices(t.common.Classes, t.data.Labels)
	}
	if t.config.Supervised {
		t.boxes.Labels = model.Renumbered(t.boxes.Labels, moved)
	}
	t.rows = make([]int, 0, t.data.Rows)
	for i := range t.data.Rows {
		if !t.config.Supervised || t.labels != nil && t.labels[i] >= 0 {
			t.rows = append(t.rows, i)
		}
	}
	t.count = len(t.rows)
	if s := t.data.Survey; s != nil {
		t.count = map[bool]int{false: s.Rows, true: s.Labelled()}[t.config.Supervised]
	}
	if t.count == 0 {
		return invalid.Errorf("ARTMAP needs labelled rows, and there are none")
	}
	return nil
}

// A batch has trainingBatch values, and at least minBatchRows rows so that wide rows share a submission.
const trainingBatch, minBatchRows = 1 << 16, 64

func (t *trainer) batchRows() int { return max(minBatchRows, trainingBatch/t.stride()) }

func (t *trainer) run(ctx context.Context) error {
	if t.data.Survey != nil {
		return t.runStream(ctx)
	}
	encoder, order := t.newEncoder(), t.rows
	for t.done < t.schedule.Epochs*t.count {
		if t.schedule.Shuffle {
			order = slices.Clone(t.rows)
			seeded.Shuffle(order, t.schedule.Seed, t.epochs)
		}
		t.report = Report{}
		for batch := range slices.Chunk(order[t.done%len(order):], t.batchRows()) {
			if err := t.present(ctx, encoder, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trainer) snapshot(unfinished *model.Unfinished) (_ nets.Model, err error) {
	m := &Model{common: t.common, config: t.config, grid: t.grid, epochs: t.epochs, patterns: slices.Clone(t.patterns), votes: maps.Clone(t.votes)}
	m.common.Unfinished = unfinished
	m.boxes, err = t.learner.Boxes()
	m.assignClasses()
	return m, err
}

func (t *trainer) present(ctx context.Context, encoder *encoder, rows []int) error {
	ctx, patterns, clamped, err := encoder.input(ctx, t.data.Matrix, rows)
	if err != nil {
		return err
	}
	t.report.Clamped += clamped
	labels := slices.Repeat([]int32{-1}, len(rows))
	for i := 0; t.labels != nil && i < len(rows); i++ {
		labels[i] = t.labels[rows[i]]
	}
	return t.learn(ctx, patterns, labels)
}

// learn takes a class or −1 for each pattern.
func (t *trainer) learn(ctx context.Context, patterns, labels []int32) error {
	var targets []int32
	if t.config.Supervised {
		targets = labels
	}
	winners := make([]int32, len(labels))
	if err := t.learner.Learn(ctx, patterns, targets, winners); err != nil {
		return err
	}
	for i, winner := range winners {
		if winner < 0 {
			t.report.Unlearned++
			continue
		}
		if int(winner) == len(t.patterns) {
			t.patterns = append(t.patterns, 0)
		}
		t.patterns[winner]++
		if labels[i] >= 0 && !t.config.Supervised {
			t.votes[model.Vote{Unit: winner, Class: labels[i]}]++
		}
	}
	t.done += len(labels)
	if t.done%t.count == 0 {
		t.epochs++
	}
	return t.checkpoints.Pause(nets.Progress{Done: t.done, Total: t.schedule.Epochs * t.count}, t.snapshot)
}
