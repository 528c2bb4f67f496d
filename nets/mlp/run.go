package mlp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// run is one call's training of one or more nets.
type run struct {
	from        *Model
	config      Config
	epochs      int     // the most to run: the config's, or those that the search chose
	search      *Search // nil if the config gives the epochs
	common      model.Common
	checkpoints *model.Checkpoints
	examples    examples
	training    kernel.MLPTraining
	resident    kernel.MLPTrainer
	roundTime   time.Duration // in the last call that took many
	runRecord
	inRange bool // see [scaler.Training]
}

// runRecord is a run's progress, apart from the kernel's state.
type runRecord struct {
	Epoch  int         `json:"epoch"`
	Steps  int         `json:"steps"`
	Scheme Scheme      `json:"scheme,omitempty"` // since it decides the rounding
	Keep   int         `json:"keep"`
	Nets   []netStatus `json:"nets"`
	// Each point of the curves has its epoch, and then a loss and a validation loss for each net.
	Points []int `json:"points"`
	curves []float32
}

// netStatus is one net's progress.
type netStatus struct {
	Start     float64 `json:"start"` // its loss on a few rows, before training
	Best      float64 `json:"best"`  // its least validation loss
	BestEpoch int     `json:"best_epoch"`
	Diverged  bool    `json:"diverged"`
}

func (r *run) running(s netStatus) bool {
	return !s.Diverged && (r.examples.heldOut == 0 || r.patienceLeft(s) > 0)
}

func (r *run) measure(ctx context.Context, first, count int) ([]float64, error) {
	losses := make([]float64, r.training.Nets)
	if count == 0 {
		return losses, nil
	}
	return losses, r.resident.Measure(ctx, first, count, losses)
}

func (r *run) begin(ctx context.Context) error {
	const sampleRows = 256
	if r.from.checkpoint != nil && !r.from.isSearching() {
		r.runRecord = r.from.checkpoint.runRecord
		r.Nets, r.Points, r.curves = slices.Clone(r.Nets), slices.Clone(r.Points), slices.Clone(r.curves)
		return nil
	}
	losses, err := r.measure(ctx, 0, min(sampleRows, r.examples.trained))
	for _, loss := range losses {
		if !(loss < maxLoss) {
			loss = maxLoss
		}
		r.Nets = append(r.Nets, netStatus{Start: loss, Best: maxLoss})
	}
	return err
}

// epochsPerRound is the number of epochs between points of the curve.
func (r *run) epochsPerRound() int {
	const minPoints, maxPoints, maxTotalPoints, maxOrderLength = 20, 200, 1 << 16, 1 << 22
	if r.examples.heldOut > 0 {
		return 1
	}
	return max(1, min(r.epochs/max(minPoints, min(maxPoints, maxTotalPoints/r.training.Nets)), maxOrderLength/r.examples.trained))
}

func (r *run) shuffles() bool { return r.config.Shuffle && r.training.Batch < r.training.Rows }

// learnAll runs until the last epoch, or until every net has stopped.
func (r *run) learnAll(ctx context.Context) (*Model, Report, error) {
	for r.Epoch < r.epochs && slices.ContainsFunc(r.Nets, r.running) {
		if err := r.advance(ctx); err != nil {
			return nil, Report{}, err
		}
	}
	state, losses, err := r.outcome(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	return r.choose(state, losses)
}

// advance makes one call to the kernel, and saves the weights of the nets that have improved.
func (r *run) advance(ctx context.Context) error {
	epochs := min(r.epochsPerRound(), r.epochs-r.Epoch)
	rounds, hasKept, err := r.learn(ctx, r.roundsPerCall(epochs), epochs)
	var least float64
	for i := 0; i < len(rounds) && err == nil && slices.ContainsFunc(r.Nets, r.running); i++ {
		var improved []bool
		improved, least = r.addPoint(epochs, rounds[i].Training, rounds[i].Validation)
		err = r.markDiverged()
		if err == nil && !hasKept && slices.Contains(improved, true) {
			err = r.resident.Keep(ctx, improved)
		}
	}
	if err != nil {
		return err
	}
	tried := 0
	if r.search != nil {
		tried = r.search.Tried
	}
	return r.checkpoints.Pause(nets.Progress{Done: (tried + r.Epoch) * r.training.Rows, Total: (tried + r.epochs) * r.training.Rows, Loss: least}, r.snapshot)
}

// addPoint takes one round's losses. Its early stopping is that of [kernel.MLPRounds].
func (r *run) addPoint(epochs int, losses, validation []float64) (improved []bool, least float64) {
	improved, least = make([]bool, len(losses)), math.Inf(1)
	for k, loss := range losses {
		if net := &r.Nets[k]; r.running(*net) {
			net.Diverged = !(loss < maxLoss && validation[k] < maxLoss)
			if !net.Diverged {
				improved[k], least = r.examples.heldOut > 0 && validation[k] < net.Best, min(least, loss)
			}
			if improved[k] {
				net.Best, net.BestEpoch = validation[k], r.Epoch+epochs
			}
		}
		r.curves = append(r.curves, float32(loss), float32(validation[k]))
	}
	r.Epoch += epochs
	r.Points = append(r.Points, r.Epoch)
	return improved, least
}

func (r *run) bestLosses() (losses []float64) {
	for _, net := range r.Nets {
		losses = append(losses, net.Best)
	}
	return losses
}

// outcome returns every net's final state and loss.
func (r *run) outcome(ctx context.Context) (state kernel.MLPState, losses []float64, err error) {
	if r.examples.heldOut > 0 {
		state.Weights, err = r.kept()
		return state, r.bestLosses(), err
	}
	losses, err = r.measure(ctx, 0, r.examples.trained)
	state, stateErr := r.resident.State()
	return state, losses, errors.Join(err, stateErr)
}

// choose makes a model of the best nets.
func (r *run) choose(state kernel.MLPState, losses []float64) (*Model, Report, error) {
	size := r.training.Parameters()
	var stable []int
	for k, net := range r.Nets {
		own := statePart(state, k*size, size)
		if !net.Diverged && losses[k] < net.lossLimit() && model.Within(own.Weights, maxWeight) &&
			model.Within(own.A, math.MaxFloat32) && model.Within(own.B, math.MaxFloat32) {
			stable = append(stable, k)
		} else {
			losses[k] = math.Inf(1)
		}
	}
	if stable == nil {
		return nil, Report{}, r.errDiverged()
	}
	slices.SortStableFunc(stable, func(a, b int) int { return cmp.Compare(losses[a], losses[b]) })
	report := Report{Epochs: r.Epoch, BestEpoch: cmp.Or(r.Nets[stable[0]].BestEpoch, r.Epoch), Losses: losses, Kept: stable[:min(r.Keep, len(stable))]}

	m := &Model{common: r.common, config: r.config.clone(), targets: r.examples.targets, epochs: r.from.epochs + r.Epoch, curve: r.curve(stable[0]), search: r.search}
	m.state.Steps = state.Steps
	for _, k := range report.Kept {
		m.state = joinStates(m.state, statePart(state, k*size, size))
	}
	return m, report, nil
}

// statePart has size parameters from first on, with the optimizer's values if the state has any.
func statePart(s kernel.MLPState, first, size int) kernel.MLPState {
	s.Weights = s.Weights[first:][:size]
	if len(s.A) > 0 {
		s.A, s.B = s.A[first:][:size], s.B[first:][:size]
	}
	return s
}

// joinStates appends more nets to a state.
func joinStates(s, more kernel.MLPState) kernel.MLPState {
	s.Weights, s.A, s.B = append(s.Weights, more.Weights...), append(s.A, more.A...), append(s.B, more.B...)
	return s
}

// curve adds one net's points to those of earlier training. It ends where the net stopped.
func (r *run) curve(net int) []Point {
	curve := r.from.Curve()
	for i, epoch := range r.Points {
		if losses := r.curves[2*(i*len(r.Nets)+net):]; r.examples.heldOut == 0 || r.config.Tolerance != nil || epoch-r.Nets[net].BestEpoch <= r.config.Patience {
			curve = append(curve, Point{r.from.epochs + epoch, float64(losses[0]), float64(losses[1])})
		}
	}
	return curve
}
