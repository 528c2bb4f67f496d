package mlp

import (
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// checkpoint is the state of an unfinished run: every net in training, and not only the best.
type checkpoint struct {
	runRecord
	state kernel.MLPState
	kept  []float32 // each net's best weights, where rows are held out
	// trials has the nets of one fold after another's, during a search. The run itself is then still at its start.
	trials kernel.MLPState
}

func (m *Model) isSearching() bool { return m.search != nil && m.search.Epochs == 0 }

// kept joins the best weights from before a checkpoint with those since.
func (r *run) kept() ([]float32, error) {
	if r.examples.heldOut == 0 {
		return nil, nil
	}
	weights, err := r.resident.Kept()
	if earlier := r.from.checkpoint; earlier != nil && err == nil {
		for k, size := 0, r.training.Parameters(); k < len(r.Nets); k++ {
			if r.Nets[k].BestEpoch <= earlier.Epoch {
				copy(weights[k*size:][:size], earlier.kept[k*size:])
			}
		}
	}
	return weights, err
}

// snapshot ranks the nets by their latest loss. It is nil if all have diverged.
func (r *run) snapshot(unfinished *model.Unfinished) (nets.Model, error) {
	state, stateErr := r.resident.State()
	kept, err := r.kept()
	if err := errors.Join(stateErr, err); err != nil {
		return nil, err
	}
	ranked, losses := state, r.bestLosses()
	if kept != nil {
		ranked = kernel.MLPState{Weights: kept}
	}
	for k := 0; k < len(losses) && kept == nil; k++ {
		losses[k] = float64(r.curves[len(r.curves)-2*(len(losses)-k)])
	}
	m, _, err := r.choose(ranked, losses)
	if err != nil {
		return nil, nil //nolint:nilerr // the run reports it if they have still diverged at its end
	}
	now := r.runRecord
	now.Nets, now.Steps = slices.Clone(now.Nets), state.Steps
	m.common.Unfinished, m.checkpoint = unfinished, &checkpoint{runRecord: now, state: state, kept: kept}
	return m, nil
}

// beforeRun returns a checkpoint's model with the epochs and the curve that it had before its run.
func (m *Model) beforeRun() *Model {
	epochs := m.epochs - m.checkpoint.Epoch
	curve := slices.DeleteFunc(m.Curve(), func(p Point) bool { return p.Epoch > epochs })
	return &Model{common: m.common, config: m.config, targets: m.targets, state: m.checkpoint.state, epochs: epochs, curve: curve, search: m.search, checkpoint: m.checkpoint}
}

func (p *checkpoint) put(f *model.File) {
	putState(f, "run", p.state)
	model.Put(f, "run.kept", p.kept)
	model.Put(f, "run.curves", p.curves)
	if p.trials.Weights != nil {
		putState(f, "search", p.trials)
	}
}

var planeNames = [...]string{".weights", ".a", ".b"}

func putState(f *model.File, prefix string, s kernel.MLPState) {
	for i, plane := range s.Planes() {
		model.Put(f, prefix+planeNames[i], plane)
	}
}

func getState(f *model.File, prefix string, size int) (s kernel.MLPState, _ error) {
	var errs [3]error
	for i, plane := range []*[]float32{&s.Weights, &s.A, &s.B} {
		*plane, errs[i] = model.Get[float32](f, prefix+planeNames[i], size)
	}
	return s, errors.Join(errs[:]...)
}

func (m *Model) readCheckpoint(f *model.File, r runRecord) error {
	var errs [4]error
	p, size := &checkpoint{runRecord: r}, limits.Product(len(r.Nets), m.layers().Parameters())
	p.state, errs[0] = getState(f, "run", size)
	if m.isSearching() {
		p.trials, errs[1] = getState(f, "search", limits.Product(m.search.Folds, min(maxTrialNets, len(r.Nets)), m.layers().Parameters()))
	}
	p.state.Steps = r.Steps
	if m.config.Validation == 0 {
		size = 0
	}
	p.kept, errs[2] = model.Get[float32](f, "run.kept", size)
	p.curves, errs[3] = model.Get[float32](f, "run.curves", limits.Product(2, len(r.Points), len(r.Nets)))
	if len(r.Nets) == 0 || r.Keep < 1 || !slices.Contains(schemes, r.Scheme) || min(r.Epoch, r.Steps) < 0 || r.Epoch > m.epochs ||
		m.search != nil && r.Epoch > m.search.Epochs {
		return model.Damaged("its run is out of range")
	}
	m.checkpoint = p
	return errors.Join(errs[:]...)
}
