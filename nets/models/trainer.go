package models

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/transform"
)

// Train trains a kind of model, by its name in [Kinds]. The result is that kind's own *Model, such as *mlp.Model.
// A [Trainer] can also resume a model, report its progress, and check the settings before any data is read.
func Train(ctx context.Context, device *nets.Device, kindName string, data nets.Data, settings Settings) (nets.Predictor, Notes, error) {
	kind, err := KindNamed(kindName)
	if err != nil {
		return nil, nil, err
	}
	trainer, err := kind.NewTrainer(settings, TrainOptions{Regression: data.Targets != nil || data.Schema.Targets != nil})
	if err != nil {
		return nil, nil, err
	}
	m, notes, err := trainer.Train(ctx, device, data)
	return m, slices.Concat(trainer.Warnings, notes), err
}

// TrainOptions is what a [Trainer] takes besides its kind's settings.
type TrainOptions struct {
	// Resume is a model of the same kind to go on from, whose settings are then the defaults. ResumeName is what messages call it.
	Resume     nets.Predictor
	ResumeName string
	// Repeated says that the settings are those of the interrupted run that wrote Resume. Those that chose its start then count as used.
	Repeated bool

	// These say what is known of the data before it is read. They choose defaults, and let a mistake be refused early.
	Regression bool // it has targets
	Unlabelled bool // it has neither labels nor targets
	Masked     bool // masks label its pixels
	Streamed   bool // it may be a stream, to bound the memory
	Shared     bool // ranks share its rows
	Cytometry  bool // it comes from FCS files, of which ranks too can take a sample
	// Folded says that the seed also chooses the rows of a test or of folds, so that it always has an effect.
	Folded bool
	// Partial says that the data is one of many parts, each of which resumes the model of the one before. A map then learns
	// row by row, and an MLP is not judged. Classes names those that a new MLP will meet only in later parts.
	Partial bool
	Classes []string

	// RowWeights says how much each row counts, for a kind that WeighsRows.
	RowWeights []float64
	// Start has the first centres or units of k-means or a map, in the data's own units, in place of the setting "init".
	Start nets.Matrix

	// These are as in [nets.Schedule].
	Progress        func(nets.Progress)
	Checkpoint      func(nets.Model) error
	CheckpointEvery time.Duration
	ListWinners     bool
	// ReadWeights reads the starting weights that the setting "init" names, with data's features as their columns.
	ReadWeights func(ctx context.Context, name string, data nets.Data) (nets.Matrix, error)
}

// Note is something about a training that its user should hear of.
type Note struct {
	*message.Message
	// Warning is false for a plain result, such as the final loss.
	Warning bool
}

// Notes are in the order in which they arose.
type Notes []Note

func (n *Notes) say(format string, args ...any) {
	*n = append(*n, Note{message.New(format, args...), false})
}
func (n *Notes) warn(format string, args ...any) {
	*n = append(*n, Note{message.New(format, args...), true})
}

// Trainer is a kind with checked settings. It trains one model at a time.
type Trainer struct {
	// Warnings names the settings that were given, and have no effect.
	Warnings Notes
	// WeightsFile is the file of starting weights that the setting "init" names, if any.
	WeightsFile string
	// MostPixels is what the setting "sample" asks of the reading of pictures and FCS files. It is for Sample in package dataset's Options.
	MostPixels int
	// Transforms has the rules of the setting "transform", which Train puts after the data's own. They are also for Transforms in
	// package dataset's Options, which can tell where in its file a value lies outside its domain.
	Transforms []transform.Rule
	// Report is the kind's own, such as a [kmeans.Report], of the latest training of k-means, a map or an MLP.
	Report any

	kind     Kind
	options  TrainOptions
	given    Settings
	training training
	// threshold is the zero value unless the setting is given.
	threshold Threshold
	// rowsPerClass is the size of the first sample, or 0 to train on all rows at once.
	rowsPerClass int
	sampleSeed   uint64
}

// training is a kind's own part of a [Trainer]. It holds the kind's Config.
type training interface {
	// settings lists the kind's own, and shared gives the fields of those that all kinds have.
	settings() []Setting
	shared() (*nets.Schedule, *nets.Scale)
	// complete follows the last setting. It fills in the defaults that depend on other settings, and checks the whole.
	complete(*Trainer) error
	// work is roughly what training is sure to take.
	work(size DataSize) nets.Work
	train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error)
}

// NewTrainer checks the settings. Its errors match [nets.ErrInvalid].
func (k Kind) NewTrainer(settings Settings, options TrainOptions) (*Trainer, error) {
	if k.newTraining == nil {
		return nil, model.Refuse("the kind is not one of models.Kinds")
	}
	if old := options.Resume; old != nil {
		options.ResumeName = cmp.Or(options.ResumeName, "the model")
		if old.Kind() != k.Name {
			return nil, model.Refuse("%s: its kind is %s, not %s", options.ResumeName, old.Kind(), k.Name)
		}
		options.Regression, options.Unlabelled = options.Regression || old.Schema().Targets != nil, false
	}
	t := &Trainer{kind: k, options: options, given: maps.Clone(settings), training: k.newTraining(options.Resume)}
	if err := cmp.Or(k.CheckOptions(options), t.applySettings(), t.checkResumedTransforms()); err != nil {
		return nil, err
	}
	schedule, _ := t.training.shared()
	schedule.Progress, schedule.Checkpoint, schedule.CheckpointEvery = options.Progress, options.Checkpoint, options.CheckpointEvery
	schedule.ListWinners = options.ListWinners
	if err := t.planSampling(); err != nil {
		return nil, err
	}
	if k.KeepsRows {
		const why = "on a kind of model that only keeps its rows"
		t.warnIfGiven(why+"; leave it out", "epochs", "order")
		t.warnIfSeedGiven(message.New(why+", unless %s picks them", message.Set("sample", "N")))
	}
	if err := t.training.complete(t); err != nil {
		return nil, err
	}
	return t, nil
}

// CheckOptions refuses data that the kind cannot learn from, whatever its settings.
func (k Kind) CheckOptions(o TrainOptions) error {
	targets := message.Name("Options.Targets")
	switch {
	case o.Shared && k.Serial != "":
		return model.Refuse("%s cannot split the training of %s: %s; it is for %s", message.Name("Options.Ranks"), k.Name, k.Serial, KindsThat(func(k Kind) bool { return k.Serial == "" }))
	case o.Streamed && k.KeepsRows:
		return model.Refuse("%s cannot bound %s: %s; %s keeps fewer", message.Name("Options.Memory"), k.Name, holdsEveryRow, message.Set("sample", "N"))
	case o.RowWeights != nil && !k.WeighsRows:
		return model.Refuse("%s is for %s, and %s counts all rows alike", message.Name("TrainOptions.RowWeights"), KindsThat(func(k Kind) bool { return k.WeighsRows }), k.Name)
	case o.Start.Values != nil && !slices.ContainsFunc(k.Settings(), func(s Setting) bool { return s.Name == "init" }):
		return model.Refuse("%s has no centres or units for %s to give", k.Name, message.Name("TrainOptions.Start"))
	case o.Regression && !k.Regresses:
		return model.Refuse("%s is for %s, and %s does not predict numbers", targets, strings.Join(kindsThat(func(k Kind) bool { return k.Regresses }), ", "), k.Name)
	case !o.Unlabelled || k.Labels != Required:
		return nil
	}
	err := message.New("%s needs labels: give %s, %s or %s", k.Name, message.Set("Options.Label", "COLUMN"), message.Set("Options.LabelFile", "FILE"), message.Set("Options.Masks", "FILE"))
	if k.Regresses {
		return model.Refuse("%w; or, to predict a number, %s", err, message.Set(targets.Name, "COLUMN"))
	}
	return model.Refuse("%w", err)
}

// applySettings sets the given ones in the order of the table, since one may reset those after it.
func (t *Trainer) applySettings() error {
	all := t.settings()
	for _, name := range slices.Sorted(maps.Keys(t.given)) {
		if !slices.ContainsFunc(all, func(s Setting) bool { return s.Name == name }) {
			return model.Refuse("%s has no setting %.40q", t.kind.Name, name)
		}
	}
	if t.isGiven("scale") && t.isGiven("range") {
		return model.Refuse("give %s or %s, not both", message.Name("scale"), message.Name("range"))
	}
	for _, s := range all {
		if !t.isGiven(s.Name) {
			continue
		}
		for _, text := range s.Texts(t.given[s.Name]) {
			changed, err := s.set(text)
			if err != nil {
				return model.Refuse("%s %.40q: %w", message.Name(s.Name), text, err)
			}
			if changed && s.partOf != "" && t.options.Resume != nil {
				return t.refuseChange(s.partOf, s.Name)
			}
		}
	}
	if schedule, _ := t.training.shared(); t.isGiven("epochs") && schedule.Epochs < 1 {
		return model.Refuse("%s %d: want 1 or more", message.Name("epochs"), schedule.Epochs)
	}
	return nil
}

func (t *Trainer) isGiven(setting string) bool { return t.given[setting] != nil }

func (t *Trainer) refuseChange(part, setting string) error {
	return model.Refuse("%s keeps the %s of %s: leave out %s", message.Name("TrainOptions.Resume"), part, t.options.ResumeName, message.Name(setting))
}

// warnIfGiven says of each of the settings that was given that it has no effect. Why is a string or a message.
func (t *Trainer) warnIfGiven(why any, settings ...string) {
	for _, name := range settings {
		if t.isGiven(name) {
			t.Warnings.warn("%s has no effect %v", message.Name(name), why)
		}
	}
}

// warnIfSeedGiven is for a kind that will draw nothing at random itself.
func (t *Trainer) warnIfSeedGiven(why any) {
	if t.rowsPerClass == 0 && !t.options.Folded && !t.options.Repeated {
		t.warnIfGiven(why, "seed")
	}
}

// Train learns from the data, or from samples of it if the settings ask for that.
func (t *Trainer) Train(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, Notes, error) {
	if err := t.checkThreshold(data); err != nil {
		return nil, nil, err
	}
	m, notes, err := t.learn(ctx, device, data)
	if err == nil && t.isGiven("threshold") {
		m, err = WithThreshold(m, t.threshold)
	}
	if err == nil {
		notes = append(cytometryNotes(m), notes...)
	}
	return m, notes, err
}

func (t *Trainer) learn(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, Notes, error) {
	data.Transforms = slices.Concat(data.Transforms, t.Transforms)
	if t.rowsPerClass > 0 && data.Labels != nil {
		return t.trainOnSamples(ctx, device, data)
	}
	var notes Notes
	if t.rowsPerClass > 0 && t.isGiven("sample") {
		notes.warn("%s has no effect without labels, as it picks rows of each class; give %s, %s or %s",
			message.Name("sample"), message.Name("Options.Label"), message.Name("Options.LabelFile"), message.Name("Options.Masks"))
	}
	m, err := t.training.train(ctx, t, device, data, &notes)
	if err != nil {
		return nil, notes, err
	}
	return m, notes, nil
}
