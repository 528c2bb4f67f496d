package art

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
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
	empty, in, err := newModel(ctx, device, data, &config)
	if err != nil {
		return nil, Report{}, err
	}
	return empty.train(ctx, in, config)
}

var errSerial = invalid.Errorf("Fuzzy ART cannot be shared among ranks, since each row changes the categories that the next one meets")

// newModel returns one with no categories, and a scaling that suits data. It sets the config's scale to that one.
func newModel(ctx context.Context, device *nets.Device, data nets.Data, config *Config) (*Model, model.Input, error) {
	switch {
	case model.Shared(data):
		return nil, model.Input{}, errSerial
	case data.Cols > kernel.MaxARTFeatures:
		return nil, model.Input{}, invalid.Errorf("%d features: Fuzzy ART takes at most %d", data.Cols, kernel.MaxARTFeatures)
	}
	kind := kindFuzzyART
	if config.Supervised {
		kind = kindARTMAP
	}
	if data.Schema.Cytometry != nil && data.Scale.Method == nets.None { // which suits distances, but ART needs values from 0 to 1
		data.Scale = nets.Scale{}
	}
	in, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.MinMax)
	if err := cmp.Or(err, common.RefuseTargets()); err != nil {
		return nil, in, err
	}
	return &Model{common: common, config: config.stored(), grid: chooseGrid(common.Scaling.Span, config.Alpha)}, in, nil
}

// Resume returns the model that results from going on learning, exactly as if the
// new rows had followed the old in one run with m's scaling. Start config from
// [Model.Config]: Alpha, Supervised and Scale cannot change.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if model.Shared(data) {
		return nil, Report{}, errSerial
	}
	in, err := m.common.BeginResume(ctx, device, data, config, &config.Scale)
	if err := errors.Join(err, m.checkResumable(config)); err != nil {
		return nil, Report{}, err
	}
	return m.train(ctx, in, config)
}

func (m *Model) train(ctx context.Context, in model.Input, config Config) (_ *Model, _ Report, err error) {
	t := trainer{in: in, schedule: config.Schedule}
	config = config.stored()
	t.Model = &Model{common: m.common, config: config, grid: m.grid, epochs: m.epochs, patterns: slices.Clone(m.patterns)}
	if err := t.common.Cover(ctx, in.Rows, in.Data.Schema); err != nil {
		return nil, Report{}, err
	}
	if t.checkpoints, t.done, err = t.common.StartRun(in, t.schedule, config); err != nil {
		return nil, Report{}, err
	}
	if err := t.takeLabels(m); err != nil {
		return nil, Report{}, err
	}
	if t.learner, err = in.Backend.NewARTLearner(t.kernelConfig(config.Vigilance), t.boxes); err != nil {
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
	in          model.Input
	schedule    nets.Schedule
	count       int // of the rows in an epoch
	learner     kernel.ARTLearner
	report      Report
	checkpoints *model.Checkpoints
	done        int // rows
}

// takeLabels merges the data's classes with those of the old model, whose categories it takes over.
func (t *trainer) takeLabels(old *Model) error {
	moved, err := t.common.AddClasses(t.in.Labels())
	if err != nil {
		return err
	}
	t.boxes, t.votes = old.boxes.Clone(), old.votes.Renumbered(moved)
	t.count = t.in.Len()
	if t.config.Supervised {
		t.boxes.Labels, t.count = model.Renumbered(t.boxes.Labels, moved), t.in.Labelled()
	}
	if t.count == 0 {
		return invalid.Errorf("ARTMAP needs labelled rows, and there are none")
	}
	return nil
}

// A batch has trainingBatch values, and at least minBatchRows rows so that wide rows share a submission.
const trainingBatch, minBatchRows = 1 << 16, 64

func (t *trainer) batchRows() int { return max(minBatchRows, trainingBatch/t.stride()) }

// presented lists the rows of data that the net learns from. Its classes has each row's class or −1, and is empty without labels.
func (t *trainer) presented(data nets.Data) (rows []int, classes []int32) {
	classes = labelset.Indices(t.common.Classes, data.Labels)
	if t.config.Supervised {
		return labelset.Labelled(data.Labels), classes
	}
	return seeded.Sequence(data.Rows), classes
}

func classOf(classes []int32, row int) int32 {
	if len(classes) == 0 {
		return -1
	}
	return classes[row]
}

// run scales each batch as it is presented, so that it never holds a copy of all the rows.
func (t *trainer) run(ctx context.Context) error {
	if streamed, ok := t.in.Rows.(*model.Streamed); ok {
		return t.runStream(ctx, streamed.Survey)
	}
	rows, classes := t.presented(*t.in.Data)
	patterns := scaler.Buffer[int32]{Scaler: t.newScaler(t.stride())}
	for order := rows; t.done < t.schedule.Epochs*t.count; {
		if t.schedule.Shuffle {
			order = slices.Clone(rows)
			seeded.Shuffle(order, t.schedule.Seed, t.epochs)
		}
		t.report = Report{}
		for batch := range slices.Chunk(order[t.done%t.count:], t.batchRows()) {
			if err := t.in.Scale(ctx, &patterns, scaler.RowList(batch)); err != nil {
				return err
			}
			t.report.Clamped += patterns.Clamped
			labels := make([]int32, len(batch))
			for i, row := range batch {
				labels[i] = classOf(classes, row)
			}
			if err := t.learn(ctx, patterns.Input, labels); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trainer) snapshot(unfinished *model.Unfinished) (nets.Model, error) {
	boxes, err := t.learner.Boxes()
	m := t.with(boxes)
	m.common.Unfinished = unfinished
	m.assignClasses()
	return m, err
}

// learn takes a class or −1 for each pattern.
func (t *trainer) learn(ctx context.Context, patterns kernel.Input[int32], labels []int32) error {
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
