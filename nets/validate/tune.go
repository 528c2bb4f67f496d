package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/split"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Config holds the settings of [Tune] and [TrainAndTest]. Start from [DefaultConfig].
type Config struct {
	Folds int
	// Measure defaults to what [models.Description.MeasureOn] chooses.
	Measure metrics.Measure
	// Test is the share of the rows that is held out of everything, and then measures the final model.
	Test float64
	// Seed decides which rows are held out, where that is at random.
	Seed uint64
	// FillGaps puts the training rows' means in the gaps of a matrix that has some.
	FillGaps bool
	// Progress, if set, counts the trainings that are done, of one for each trial and fold.
	Progress func(nets.Progress)
	// Ranks, if set, deals the trials out. Each rank makes the same call, with all the data, and gets the whole report.
	// Only rank 0 trains the best, and the others get no model.
	Ranks nets.Ranks
}

// DefaultConfig returns five folds, and no test.
func DefaultConfig() Config { return Config{Folds: 5, Seed: 1} }

// Report has an outcome for each trial.
type Report struct {
	Measure  metrics.Measure
	Outcomes []Outcome
	// Best is the index of the best Mean, and the lowest on a tie.
	Best int
}

// Outcome is how a trial scored, or the error that ended it.
type Outcome struct {
	// Mean is the score of all the held-out predictions together.
	Mean float64
	// Scores has each fold's own, but for folds that are too small to have one. Spread is their standard deviation.
	Scores []float64
	Spread float64
	Err    error
}

// Tune has each trial predict each fold after training on the others, scores those predictions together, and returns the best
// trial's model of all the rows that are not held out for a test. A measure of clusters has no folds, since the clusters of two
// folds are not the same things: each trial is then trained and scored on all of those rows. k-NN trials that differ only in k share one search.
//
// A trial that fails, as a diverging net does, is passed over unless all do.
func Tune(ctx context.Context, device *nets.Device, data nets.Data, trials []Trial, config Config) (nets.Predictor, Report, error) {
	return tune(ctx, device, data, trials, trials, config)
}

// tune trains the last model with one of finals, which match the trials.
func tune(ctx context.Context, device *nets.Device, data nets.Data, trials, finals []Trial, config Config) (nets.Predictor, Report, error) {
	if len(trials) == 0 {
		return nil, Report{}, invalid.Errorf("there are no trials")
	}
	training, heldOut, err := holdOutTest(data, config)
	if err != nil {
		return nil, Report{}, err
	}
	t := tuning{Report: Report{Measure: config.Measure}, config: config, device: device, data: training, trials: trials, ranks: ranks.OrAlone(config.Ranks)}
	err = t.scoreTrials(ctx)
	if errors.Is(err, errHasClusters) {
		err = t.scoreTrials(ctx)
	}
	if err == nil {
		err = t.gather()
	}
	if err != nil {
		return nil, Report{}, err
	}
	t.chooseBest()
	if t.ranks.Rank() != 0 {
		return nil, t.Report, nil
	}
	m, err := trainFinal(ctx, device, training, heldOut, finals[t.Best], config)
	if err != nil {
		return nil, Report{}, err
	}
	return m, t.Report, nil
}

// errHasClusters ends the first fold, if its first model is what shows that there are to be no folds.
var errHasClusters = errors.New("the trials find clusters")

type tuning struct {
	Report
	config  Config
	device  *nets.Device
	data    nets.Data
	trials  []Trial
	ranks   ranks.Group
	classes []string
	// pooled has each trial's scorer for all folds, from its first prediction on.
	pooled      []*metrics.Scorer
	fold, folds int
}

// scoreTrials fills in the outcomes of this rank's trials.
func (t *tuning) scoreTrials(ctx context.Context) error {
	t.Outcomes, t.pooled = make([]Outcome, len(t.trials)), make([]*metrics.Scorer, len(t.trials))
	t.classes = labelset.Classes(t.data.Labels)
	partsOf, err := t.planFolds()
	if err != nil {
		return err
	}
	for t.fold = range t.folds {
		training, heldOut := partsOf(t.fold)
		if err := t.runFold(ctx, training, heldOut); err != nil {
			return err
		}
	}
	for i, scorer := range t.pooled {
		if o := &t.Outcomes[i]; scorer != nil && o.Err == nil {
			o.Mean, o.Err = scorer.Score(ctx, t.device)
		}
	}
	return nil
}

// planFolds sets their number, and returns what makes each one's rows. Clusters have a single fold, whose two parts are both all the rows.
func (t *tuning) planFolds() (func(fold int) (training, heldOut nets.Data), error) {
	if t.Measure.Subject() == metrics.OfClusters {
		t.folds = 1
		return func(int) (training, heldOut nets.Data) {
			all := t.data
			if t.config.FillGaps && all.Gaps {
				all.Matrix = all.Select(seeded.Sequence(all.Rows))
			}
			return all, all
		}, nil
	}
	if t.config.Test == 0 { // otherwise all the data has been checked
		if err := split.Check(t.data); err != nil {
			return nil, err
		}
	}
	folds, err := split.Deal(t.data, t.config.Folds, t.config.Seed)
	t.folds = t.config.Folds
	data := t.data
	data.IDs = nil
	return func(fold int) (training, heldOut nets.Data) {
		kept, held := folds.Rows(fold)
		return parts(data, kept, held)
	}, err
}

func (t *tuning) runFold(ctx context.Context, training, heldOut nets.Data) error {
	if t.config.FillGaps {
		if err := fillWithMeans(ctx, &training.Matrix, &heldOut.Matrix); err != nil {
			return t.inFold(err)
		}
	}
	var searches sharedSearches
	for i, train := range t.trials {
		if i > 0 {
			t.showProgress(i)
		}
		if t.Outcomes[i].Err != nil || !t.isOwn(i) {
			continue
		}
		m, err := train(ctx, t.device, training)
		if err == nil && t.pooled[i] == nil {
			if err := t.startScoring(i, m); err != nil {
				return err
			}
		}
		if err == nil && !searches.add(m, i) {
			var p nets.Prediction
			p, err = m.Predict(ctx, t.device, heldOut.Matrix)
			if err == nil {
				err = t.score(ctx, i, m, p, heldOut)
			}
		}
		if err := t.noteFailure(ctx, i, err); err != nil {
			return err
		}
	}
	if err := searches.predict(ctx, t.device, heldOut.Matrix, func(trial int, m nets.Predictor, p nets.Prediction) error {
		return t.score(ctx, trial, m, p, heldOut)
	}); err != nil {
		return t.inFold(err)
	}
	t.showProgress(len(t.trials))
	return nil
}

func (t *tuning) showProgress(trialsDone int) {
	if t.config.Progress != nil {
		t.config.Progress(nets.Progress{Done: t.fold*len(t.trials) + trialsDone, Total: t.folds * len(t.trials)})
	}
}

// startScoring takes a trial's first model. The first of all chooses the measure, unless the config has.
func (t *tuning) startScoring(trial int, m nets.Predictor) (err error) {
	d := models.Describe(m)
	if t.Measure == "" {
		t.Measure, err = d.MeasureOn(t.data)
		if t.Measure.Subject() == metrics.OfClusters {
			return errHasClusters
		}
	}
	t.pooled[trial] = t.Measure.NewScorer(t.classes, t.data)
	return cmp.Or(err, d.CheckMeasure(t.Measure, t.data))
}

func (t *tuning) score(ctx context.Context, trial int, m nets.Predictor, p nets.Prediction, heldOut nets.Data) error {
	own, outcome := t.Measure.NewScorer(t.classes, heldOut), &t.Outcomes[trial]
	own.Add(m, heldOut, p)
	score, err := own.Score(ctx, t.device)
	if err == nil {
		outcome.Scores = append(outcome.Scores, score)
	}
	if t.folds == 1 {
		outcome.Mean, t.pooled[trial] = score, nil
		return err
	}
	t.pooled[trial].Add(m, heldOut, p)
	if errors.Is(err, metrics.ErrUndefined) {
		return nil
	}
	return err
}

func (t *tuning) inFold(err error) error {
	if t.folds == 1 {
		return err
	}
	return fmt.Errorf("fold %d: %w", t.fold+1, err)
}

// noteFailure returns the errors that end the whole search.
func (t *tuning) noteFailure(ctx context.Context, trial int, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, nets.ErrDeviceLost) || errors.Is(err, nets.ErrClosed) {
		return cmp.Or(err, ctx.Err())
	}
	t.Outcomes[trial] = Outcome{Err: t.inFold(err)}
	if !slices.ContainsFunc(t.Outcomes, succeeded) {
		return t.Outcomes[trial].Err
	}
	return nil
}

func succeeded(o Outcome) bool { return o.Err == nil }

func (t *tuning) chooseBest() {
	t.Best = slices.IndexFunc(t.Outcomes, succeeded)
	for i := range t.Outcomes {
		o := &t.Outcomes[i]
		if len(o.Scores) > 1 {
			o.Spread = stat.PopStdDev(o.Scores, nil)
		}
		if o.Err == nil && t.Measure.Gain(o.Mean, t.Outcomes[t.Best].Mean) > 0 {
			t.Best = i
		}
	}
}
