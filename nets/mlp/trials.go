package mlp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// trials carry out a [Search] for a run that has not begun. They advance together, and their losses are pooled.
type trials struct {
	main  *run
	rule  stopping
	start kernel.MLPState // of the main run
	folds []*trial
}

// trial is a run without one fold's rows.
type trial struct {
	run
	// judged is the net with the least training loss in the latest epoch, since the main run chooses among its nets in that way.
	judged int
}

// chooseEpochs sets the run's search, or finishes the one of its checkpoint.
func (r *run) chooseEpochs(ctx context.Context, data model.Input, a answers, start kernel.MLPState) ([]Trial, error) {
	t := &trials{main: r, rule: r.config.stopping(r.training.Rows), start: start}
	t.rule.classifies, r.search = !r.common.Regression(), new(Search)
	if r.from.checkpoint != nil {
		r.search = r.from.search.clone()
	}
	if r.search.Epochs > 0 {
		return nil, nil
	}
	if !canJudge(data, a) {
		r.search.Epochs = t.rule.blind
		return nil, nil
	}
	defer func() {
		for _, fold := range t.folds {
			fold.resident.Close()
		}
	}()
	if err := t.open(ctx, data, a); err != nil {
		return nil, err
	}
	for r.search.Epochs == 0 {
		if err := t.advance(ctx); err != nil {
			return nil, err
		}
	}
	var all []Trial
	for _, fold := range t.folds {
		state, err := fold.resident.State()
		if err != nil {
			return nil, err
		}
		all = append(all, Trial{t.modelOf(fold, state.Weights), fold.examples.heldRows})
	}
	return all, nil
}

// canJudge reports whether there is enough to hold out. The groups of pixels are polygons or patches.
func canJudge(in model.Input, a answers) bool {
	if groups := groupCount(in); isPixels(in.Data) && groups > 0 && groups < minPolygons*len(a.counts) {
		return false
	}
	return a.divisible() >= minRows
}

func isPixels(data *nets.Data) bool {
	return data.Schema.Pattern == nets.Pixel || data.Schema.Pattern == nets.Window
}

// foldCount is the number of trials that it takes to hold out 300 rows, and 100 that are not of the commonest class.
// Pixels are so like their neighbours that more trials would tell no more.
func foldCount(in model.Input, a answers) int {
	const wantedRows, wantedOthers, maxRowsInAll = 300, 100, 50_000
	if isPixels(in.Data) && groupCount(in) == 0 {
		return 1
	}
	rows := a.divisible()
	count := ceilDiv(maxFolds*wantedRows, rows)
	if a.targets == nil {
		count = max(count, ceilDiv(maxFolds*wantedOthers, max(1, rows-slices.Max(a.counts))))
	}
	return max(1, min(count, maxFolds, maxRowsInAll/a.rows()))
}

// modelOf makes a model of the net that a fold is judged by, from the weights of all its nets. It is nil if that net has diverged.
func (t *trials) modelOf(fold *trial, weights []float32) *Model {
	r, size := t.main, t.main.training.Parameters()
	weights = weights[fold.judged*size:][:size]
	if !model.Within(weights, maxWeight) {
		return nil
	}
	return &Model{
		common: r.common, config: r.config.clone(), targets: fold.examples.targets, state: kernel.MLPState{Weights: weights},
		epochs: r.from.epochs, curve: r.from.Curve(), search: r.search.clone(),
	}
}

// foldExamples holds out whole groups or the last rows where the data asks for that and allows it, and otherwise random rows.
func (t *trials) foldExamples(ctx context.Context, data model.Input, a answers) (folds []examples, _ error) {
	r, count := t.main, foldCount(data, a)
	if isStructured(data) {
		wanted := count
		if data.Data.Split == nets.OrderedSplit {
			wanted = 1
		}
		for fold := range wanted {
			e, err := r.newExamples(ctx, data, a, a.fold(fold, r.config.Seed, true))
			if err == nil {
				folds = append(folds, e)
			} else if !errors.Is(err, nets.ErrInvalid) {
				return nil, err
			}
		}
		if folds != nil {
			return folds, nil
		}
	}
	for fold := range count {
		e, err := r.newExamples(ctx, data, a, a.fold(fold, r.config.Seed, false))
		if err != nil {
			return nil, err
		}
		folds = append(folds, e)
	}
	return folds, nil
}

func (t *trials) open(ctx context.Context, data model.Input, a answers) error {
	r := t.main
	all, err := t.foldExamples(ctx, data, a)
	if err != nil {
		return err
	}
	if r.from.checkpoint != nil && r.search.Folds != len(all) {
		return model.Damaged("its trials do not fit the data")
	}
	count := min(maxTrialNets, r.training.Nets)
	size := count * r.training.Parameters()
	r.search.Folds, r.search.HeldOut = len(all), 0
	for i, e := range all {
		fold := &trial{run: run{from: r.from, config: r.config, examples: e, training: r.config.training(r.training.Layers, count, e.trained)}}
		// A best loss of 0 is never beaten, so the kernel spends no time on keeping weights.
		fold.Epoch, fold.Nets = r.search.Tried, make([]netStatus, count)
		state := statePart(t.start, 0, size)
		if r.from.checkpoint != nil {
			state = statePart(r.from.checkpoint.trials, i*size, size)
		}
		state.Steps = t.start.Steps + fold.Epoch*fold.training.StepsPerEpoch()
		fold.resident, err = e.newTrainer(&fold.run, data.Backend, state)
		if err != nil {
			return err
		}
		t.folds, r.search.HeldOut = append(t.folds, fold), r.search.HeldOut+e.heldOut
	}
	return nil
}

// advance makes one call to the kernel for each fold.
func (t *trials) advance(ctx context.Context) error {
	r, s := t.main, t.main.search
	count := t.folds[0].roundsInTime(t.rule.left(s), len(t.folds))
	var points []Point
	for _, fold := range t.folds {
		rounds, _, err := fold.learn(ctx, count, 1)
		if err != nil {
			return err
		}
		if streamed, ok := fold.examples.exampleStore.(*streamedExamples); ok && len(t.folds) > 1 {
			streamed.trained.MakeRoom(len(t.folds))
			streamed.held.MakeRoom(len(t.folds))
		}
		if points == nil {
			points = make([]Point, len(rounds))
		}
		fold.Epoch += len(rounds)
		share := float64(fold.examples.heldOut) / float64(s.HeldOut)
		for i, round := range rounds {
			fold.judged = least(round.Training)
			points[i].Loss += round.Training[fold.judged] / float64(len(t.folds))
			points[i].Validation += round.Validation[fold.judged] * share
		}
	}
	for i := 0; i < len(points) && s.Epochs == 0; i++ {
		points[i].Epoch = r.from.epochs + s.Tried + 1
		t.rule.add(s, points[i])
	}
	if s.Epochs > 0 {
		return nil
	}
	rows := r.training.Rows
	progress := nets.Progress{Done: s.Tried * rows, Total: (t.rule.limit() + t.rule.budget) * rows, Loss: points[len(points)-1].Loss}
	return r.checkpoints.Pause(progress, t.snapshot)
}

// least gives the place of the least loss, passing over NaN.
func least(losses []float64) (place int) {
	for i, loss := range losses {
		if loss < losses[place] || math.IsNaN(losses[place]) {
			place = i
		}
	}
	return place
}

// snapshot answers as the first trial's net does. It is nil if that net has diverged.
func (t *trials) snapshot(unfinished *model.Unfinished) (nets.Model, error) {
	r := t.main
	p := &checkpoint{runRecord: r.runRecord, state: t.start}
	p.Nets, p.Steps = make([]netStatus, r.training.Nets), t.start.Steps
	for _, fold := range t.folds {
		state, err := fold.resident.State()
		if err != nil {
			return nil, err
		}
		p.trials = joinStates(p.trials, state)
	}
	m := t.modelOf(t.folds[0], p.trials.Weights)
	if m == nil {
		return nil, nil
	}
	m.checkpoint, m.common.Unfinished = p, unfinished
	return m, nil
}
