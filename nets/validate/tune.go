package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Trial trains a model with one choice of settings.
type Trial func(context.Context, *nets.Device, nets.Data) (nets.Predictor, error)

// Config holds the settings of [Tune]. Start from [DefaultConfig].
type Config struct {
	Folds int
	// Seed decides which rows share a fold, unless the data has Groups or is of pixels.
	Seed uint64
	// FillGaps puts the training rows' means in the gaps of a matrix that has some.
	FillGaps bool
	// Progress, if set, counts the trainings that are done, of one for each trial and fold.
	Progress func(nets.Progress)
	// Ranks, if set, deals the trials out. Each rank makes the same call, with all the data, and gets the whole report.
	// Only rank 0 trains the best, and the others get no model.
	Ranks nets.Ranks
}

// DefaultConfig returns five folds.
func DefaultConfig() Config { return Config{Folds: 5, Seed: 1} }

// Report has an outcome for each trial.
type Report struct {
	Measure  metrics.Measure
	Outcomes []Outcome
	// Best is the index of the highest mean, and the lowest on a tie.
	Best int
}

// Outcome is a trial's score in each fold, with their mean and standard deviation; or the error that ended it.
type Outcome struct {
	Scores       []float64
	Mean, Spread float64
	Err          error
}

// Tune scores each trial on each fold after training it on the others, and returns the best, trained on all rows.
// Each fold has its share of every class or, if the data has Groups, whole groups. Scaling, categories and means come
// from the training folds alone. Pixels are taken in their order, so that each fold has an area of each class.
// k-NN trials that differ only in k share one search.
//
// A trial that fails, as a diverging net does, is passed over unless all do.
func Tune(ctx context.Context, device *nets.Device, data nets.Data, trials []Trial, config Config) (nets.Predictor, Report, error) {
	if len(trials) == 0 {
		return nil, Report{}, invalid.Errorf("there are no trials")
	}
	if err := model.CheckData(data, 0); err != nil {
		return nil, Report{}, err
	}
	folds, err := assignFolds(data, config.Folds, config.Seed)
	if err != nil {
		return nil, Report{}, err
	}
	t := tuning{config: config, device: device, trials: trials, ranks: ranks.OrAlone(config.Ranks), Report: Report{Outcomes: make([]Outcome, len(trials))}}
	for t.fold = range config.Folds {
		training, heldOut := split(data, folds, t.fold)
		if err := t.runFold(ctx, training, heldOut); err != nil {
			return nil, Report{}, fmt.Errorf("fold %d: %w", t.fold+1, err)
		}
	}
	if err := t.gather(); err != nil {
		return nil, Report{}, err
	}
	for i, best := 0, math.Inf(-1); i < len(trials); i++ {
		if o := &t.Outcomes[i]; o.Err == nil {
			o.Mean, o.Spread = stat.PopMeanStdDev(o.Scores, nil)
			if o.Mean > best {
				t.Best, best = i, o.Mean
			}
		}
	}
	if t.ranks.Rank() != 0 {
		return nil, t.Report, nil
	}
	if config.FillGaps {
		data.Schema.Missing = "mean" // the data was read with its gaps kept, and the model is to fill later ones too
	}
	if config.FillGaps && data.Gaps {
		data.Matrix = data.Select(seeded.Sequence(data.Rows))
		if err := fillWithMeans(ctx, &data.Matrix); err != nil {
			return nil, Report{}, err
		}
	}
	m, err := trials[t.Best](ctx, device, data)
	if err != nil {
		return nil, Report{}, err
	}
	return m, t.Report, nil
}

type tuning struct {
	Report
	config Config
	device *nets.Device
	trials []Trial
	ranks  ranks.Group
	fold   int
}

// sentOutcomes is one rank's part of the report.
type sentOutcomes struct {
	Measure metrics.Measure
	Scores  [][]float64
	Errors  map[int]*message.Message // by trial
}

// gather fills in the outcomes of the other ranks' trials.
func (t *tuning) gather() error {
	own := sentOutcomes{t.Measure, make([][]float64, len(t.trials)), map[int]*message.Message{}}
	for i, o := range t.Outcomes {
		own.Scores[i] = o.Scores
		if o.Err != nil {
			own.Errors[i] = message.New("%w", o.Err)
		}
	}
	all, err := ranks.Gather(t.ranks, own)
	if err != nil {
		return err
	}
	for i := range t.Outcomes {
		sent := all[i%len(all)]
		t.Measure = cmp.Or(t.Measure, sent.Measure)
		if sent.Measure != t.Measure && sent.Measure != "" {
			return invalid.Errorf("some trials are measured by %s, and some by %s", t.Measure, sent.Measure)
		}
		if t.isOwn(i) {
			continue
		}
		t.Outcomes[i].Scores = sent.Scores[i]
		if sent.Errors[i] != nil {
			t.Outcomes[i].Err = sent.Errors[i]
		}
	}
	if !slices.ContainsFunc(t.Outcomes, func(o Outcome) bool { return o.Err == nil }) {
		return t.Outcomes[0].Err
	}
	return nil
}

func (t *tuning) isOwn(trial int) bool { return trial%t.ranks.Size() == t.ranks.Rank() }

func (t *tuning) runFold(ctx context.Context, training, heldOut nets.Data) error {
	if t.config.FillGaps && training.Gaps {
		if err := fillWithMeans(ctx, &training.Matrix, &heldOut.Matrix); err != nil {
			return err
		}
	}
	var searches sharedSearches
	for i, train := range t.trials {
		if t.Outcomes[i].Err == nil && t.isOwn(i) {
			m, err := train(ctx, t.device, training)
			if err == nil && !searches.add(m, i) {
				var p nets.Prediction
				if p, err = m.Predict(ctx, t.device, heldOut.Matrix); err == nil {
					err = t.score(ctx, i, m, p, heldOut)
				}
			}
			if err := t.noteFailure(ctx, i, err); err != nil {
				return err
			}
		}
		if t.config.Progress != nil && i < len(t.trials)-1 {
			t.config.Progress(nets.Progress{Done: t.fold*len(t.trials) + i + 1, Total: t.config.Folds * len(t.trials)})
		}
	}
	if err := searches.predict(ctx, t.device, heldOut.Matrix, func(trial int, m nets.Predictor, p nets.Prediction) error {
		return t.noteFailure(ctx, trial, t.score(ctx, trial, m, p, heldOut))
	}); err != nil {
		return err
	}
	if t.config.Progress != nil {
		t.config.Progress(nets.Progress{Done: (t.fold + 1) * len(t.trials), Total: t.config.Folds * len(t.trials)})
	}
	return nil
}

func (t *tuning) score(ctx context.Context, trial int, m nets.Predictor, p nets.Prediction, heldOut nets.Data) error {
	measure, err := models.Describe(m).MeasureOn(heldOut)
	if err != nil {
		return err
	}
	t.Measure = cmp.Or(t.Measure, measure)
	if measure != t.Measure {
		return invalid.Errorf("it is measured by %s, and the trials before it by %s", measure, t.Measure)
	}
	scorer, err := measure.Scorer(ctx, t.device, m, heldOut)
	if err != nil {
		return err
	}
	score, err := scorer(p)
	t.Outcomes[trial].Scores = append(t.Outcomes[trial].Scores, score)
	return err
}

// noteFailure returns the errors that end the whole search.
func (t *tuning) noteFailure(ctx context.Context, trial int, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, nets.ErrDeviceLost) || errors.Is(err, nets.ErrClosed) {
		return cmp.Or(err, ctx.Err())
	}
	t.Outcomes[trial] = Outcome{Err: fmt.Errorf("fold %d: %w", t.fold+1, err)}
	if !slices.ContainsFunc(t.Outcomes, func(o Outcome) bool { return o.Err == nil }) {
		return err
	}
	return nil
}

// fillWithMeans fills the gaps of both with the means of the first.
func fillWithMeans(ctx context.Context, training *nets.Matrix, others ...*nets.Matrix) error {
	var schema nets.Schema
	totals, err := scaling.Summarise(ctx, *training)
	if err == nil {
		_, err = totals.Describe(nets.Standard, &schema)
	}
	if err != nil {
		return err
	}
	for _, x := range append(others, training) {
		scaling.FillGaps(x, schema)
	}
	return nil
}

// sharedSearch is the k-NN trials of one fold whose models hold the same rows.
type sharedSearch struct {
	model      *knn.Model
	trials, ks []int
}

type sharedSearches []sharedSearch

// add reports whether the model's predictions can wait for a shared search.
func (all *sharedSearches) add(m nets.Predictor, trial int) bool {
	own, is := m.(*knn.Model)
	if !is {
		return false
	}
	i := slices.IndexFunc(*all, func(s sharedSearch) bool {
		if !reflect.DeepEqual(s.model.Scaling(), own.Scaling()) || !slices.Equal(s.model.Schema().TargetTransforms, own.Schema().TargetTransforms) {
			return false
		}
		a, b := s.model.Rows(false), own.Rows(false)
		return slices.Equal(a.Values, b.Values) && slices.Equal(a.Labels, b.Labels) && slices.EqualFunc(a.Targets, b.Targets, slices.Equal)
	})
	if i < 0 {
		i, *all = len(*all), append(*all, sharedSearch{model: own})
	}
	s := &(*all)[i]
	s.trials, s.ks = append(s.trials, trial), append(s.ks, own.Config().K)
	return true
}

func (all sharedSearches) predict(ctx context.Context, device *nets.Device, x nets.Matrix, use func(trial int, m nets.Predictor, p nets.Prediction) error) error {
	for _, s := range all {
		predictions, err := s.model.PredictEach(ctx, device, x, s.ks)
		for i := 0; err == nil && i < len(s.trials); i++ {
			err = use(s.trials[i], s.model, predictions[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
