package mlp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// ErrDiverged means that every net's loss or weights grew without bound.
var ErrDiverged = errors.New("training diverged")

// Report tells how training went.
type Report struct {
	// Epochs were run, and the best net has its weights from BestEpoch. They count from the start of this run.
	Epochs, BestEpoch int
	// Losses has each net's final loss, or +Inf if it diverged. It is over the held-out rows if Validation is set.
	Losses []float64
	// Kept lists the model's nets by their place in Losses, the best first.
	Kept []int
	// Unlabelled counts the rows that were left out.
	Unlabelled int
	// HeldOut lists the rows of the data that were kept for validation. It is nil for a stream.
	HeldOut []int
	// Trials are those of a [Search], unless it ended before the checkpoint that this run went on from.
	Trials []Trial
	// Plateau is nil unless the run had a Tolerance.
	Plateau *Plateau
}

// Trial is one fold of a [Search].
type Trial struct {
	// Model is the trial's net after its last epoch, which may be well past its best. It is nil if the net diverged.
	Model *Model
	// HeldOut lists the rows that it did not learn. It is nil for a stream.
	HeldOut []int
}

// Train learns a new model from the rows that have a label, or targets.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	in, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	if err == nil {
		_, err = common.AddClasses(in.Labels())
	}
	if err == nil && config.Classes != nil {
		_, err = common.AddClasses(config.Classes)
	}
	if err == nil {
		err = checkClasses(&common)
	}
	if err != nil {
		return nil, Report{}, err
	}
	if common.Regression() {
		config.Loss = Squared
	}
	layers := config.layers(&common)
	if layers.Parameters() > maxParameters/config.Restarts {
		return nil, Report{}, invalid.Errorf("%d nets of %d weights pass the limit of %d in all", config.Restarts, layers.Parameters(), maxParameters)
	}
	start := &Model{common: common, config: config, state: kernel.MLPState{Weights: config.start(layers)}}
	return start.train(ctx, device, in, config, config.Keep)
}

// Resume returns the model that results from training each of m's nets further. Start config from
// [Model.Config]: the layers, the loss, the classes and the scaling cannot change, and there are no restarts.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	in, err := m.common.BeginResume(ctx, device, data, config, &config.Scale)
	if err != nil {
		return nil, Report{}, err
	}
	if old := m.config; !slices.Equal(config.Hidden, old.Hidden) || config.Activation != old.Activation || config.Loss != old.Loss {
		return nil, Report{}, invalid.Errorf("a resumed net keeps its layers, activation and loss")
	}
	if m.checkpoint != nil {
		config.Scheme = cmp.Or(config.Scheme, m.checkpoint.Scheme)
		return m.beforeRun().train(ctx, device, in, config, m.checkpoint.Keep)
	}
	return m.train(ctx, device, in, config, m.Len())
}

// start draws every net's weights and biases as Glorot and Bengio advise, and as scikit-learn does.
func (c Config) start(l kernel.Layers) []float32 {
	factor, weights := 6.0, make([]float32, 0, c.Restarts*l.Parameters())
	if c.Activation == nets.Sigmoid {
		factor = 2
	}
	for net := range c.Restarts {
		draw := seeded.Uniform(c.Seed, c.FirstNet+net)
		for i := range l.Count() {
			bound := math.Sqrt(factor / float64(l.Sizes[i]+l.Sizes[i+1]))
			for range (l.Sizes[i] + 1) * l.Sizes[i+1] {
				weights = append(weights, float32(bound*draw()))
			}
		}
	}
	return weights
}

// startingState has a fresh optimizer, unless m's can go on.
func (m *Model) startingState(training kernel.MLPTraining, optimizer Optimizer) kernel.MLPState {
	if len(m.state.A) > 0 && optimizer == m.config.Optimizer {
		return m.state
	}
	state := kernel.NewMLPState(len(m.state.Weights), 0)
	state.Weights = m.state.Weights
	if optimizer == RPROP {
		state.B = slices.Repeat([]float32{float32(training.Rate)}, len(state.B))
	}
	return state
}

func (m *Model) train(ctx context.Context, device *nets.Device, data model.Input, config Config, keep int) (*Model, Report, error) {
	config = config.withDefaults()
	r := &run{from: m, common: m.common, config: config, epochs: config.Epochs, runRecord: runRecord{Keep: keep, Scheme: config.Scheme}}
	r.inRange = r.common.FittedInRange()
	if err := r.common.Cover(ctx, data.Rows, data.Data.Schema); err != nil {
		return nil, Report{}, err
	}
	start, tried, err := r.prepare(ctx, data)
	if err != nil {
		return nil, Report{}, err
	}
	r.resident, err = r.examples.newTrainer(r, data.Backend, start)
	if err != nil {
		return nil, Report{}, err
	}
	defer r.resident.Close()
	if err := r.begin(ctx); err != nil {
		return nil, Report{}, err
	}
	var trained *Model
	var report Report
	if config.Tolerance != nil {
		trained, report, err = r.learnToPlateau(ctx, device, *data.Data)
	} else {
		trained, report, err = r.learnAll(ctx)
	}
	report.Unlabelled, report.HeldOut, report.Trials = data.Len()-r.examples.trained-r.examples.heldOut, r.examples.heldRows, tried
	return trained, report, err
}

// prepare gives the run its examples and its number of epochs. A search comes first, so that its copy of the rows is gone before the run makes its own.
func (r *run) prepare(ctx context.Context, data model.Input) (start kernel.MLPState, tried []Trial, _ error) {
	m, config := r.from, r.config
	a, err := m.newAnswers(data, config)
	if err != nil {
		return start, nil, err
	}
	held, err := a.validation(data, config.Validation, config.Seed)
	if err != nil {
		return start, nil, err
	}
	schedule := config.Schedule
	if r.epochs == 0 {
		rule := config.stopping(a.rows())
		schedule.Epochs = rule.limit() + rule.budget
	}
	r.checkpoints, _, err = r.common.StartRun(data, schedule, config.clone())
	if err != nil {
		return start, nil, err
	}
	r.training = config.training(m.layers(), m.Len(), a.rows())
	start = m.startingState(r.training, config.Optimizer)
	if r.epochs == 0 {
		tried, err = r.chooseEpochs(ctx, data, a, start)
		if err != nil {
			return start, nil, err
		}
		r.epochs = r.search.Epochs
	}
	r.examples, err = r.newExamples(ctx, data, a, held)
	r.training = config.training(m.layers(), m.Len(), r.examples.trained)
	return start, tried, err
}
