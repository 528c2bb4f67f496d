package mlp

import (
	"errors"
	"io"
	"math"

	"github.com/vkann/vkann/nets/internal/model"
)

// parameters is the net's part of the file's header.
type parameters struct {
	Config
	Epochs     int        `json:"epochs"`
	EpochsDone int        `json:"epochs_done"`
	Steps      int        `json:"steps"`
	Curve      []Point    `json:"curve"`
	Search     *Search    `json:"search,omitempty"`
	Run        *runRecord `json:"run,omitempty"`
}

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	p := parameters{m.config, m.config.Epochs, m.epochs, m.state.Steps, m.curve, m.search, nil}
	if m.checkpoint != nil {
		p.Run = &m.checkpoint.runRecord
	}
	f := model.NewFile(m.common, p)
	model.Put(f, "weights", m.state.Weights)
	model.Put(f, "optimizer.a", m.state.A)
	model.Put(f, "optimizer.b", m.state.B)
	if s := m.TargetScaling(); s != nil {
		model.Put(f, "target.offset", s.Offset)
		model.Put(f, "target.span", s.Span)
	}
	if m.checkpoint != nil {
		m.checkpoint.put(f)
	}
	return f.Write(w)
}

// Load reads a model.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kind)

func decode(f *model.File) (*Model, error) {
	var p parameters
	if err := f.Parameters(&p); err != nil {
		return nil, err
	}
	p.Config.Epochs, p.Scale = p.Epochs, f.Scaling.Scale
	if err := errors.Join(p.Check(), checkClasses(&f.Common)); err != nil {
		return nil, model.Damaged("%v", err)
	}
	m := &Model{common: f.Common, config: p.Config, epochs: p.EpochsDone, curve: p.Curve, search: p.Search}
	var errs [4]error
	s := &m.state
	s.Weights, errs[0] = model.Get[float32](f, "weights", -1)
	s.A, errs[1] = model.Get[float32](f, "optimizer.a", -1)
	s.B, errs[2] = model.Get[float32](f, "optimizer.b", len(s.A))
	m.targets, errs[3] = readTargets(f)
	switch err := errors.Join(errs[:]...); {
	case err != nil:
		return nil, err
	case m.Len() == 0 || len(s.Weights) != m.Len()*m.layers().Parameters() || len(s.A) != 0 && len(s.A) != len(s.Weights):
		return nil, model.Damaged("its weights do not fit its layers")
	case (p.Run == nil) != (f.Unfinished == nil):
		return nil, model.Damaged("it is only half a checkpoint")
	case (p.Epochs == 0) != (p.Search != nil) || p.Search != nil && (p.Validation > 0 || !p.Search.isSound() || m.isSearching() && p.Run == nil):
		return nil, model.Damaged("its search for the number of epochs is out of range")
	case !model.Within(s.Weights, maxWeight) || !model.Within(s.A, math.MaxFloat32) || !model.Within(s.B, math.MaxFloat32) || min(p.Steps, p.EpochsDone) < 0:
		return nil, model.Damaged("a weight or the optimizer's state is out of range")
	}
	s.Steps = p.Steps
	if p.Run != nil {
		if err := m.readCheckpoint(f, *p.Run); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func readTargets(f *model.File) (targets []model.TargetScale, _ error) {
	offsets, offsetsErr := f.Columns("target.offset", 1)
	spans, spansErr := f.Columns("target.span", 1)
	if err := errors.Join(offsetsErr, spansErr); err != nil {
		return nil, err
	}
	for t := range offsets {
		if spans[t][0] < 0 {
			return nil, model.Damaged("a target's span is negative")
		}
		targets = append(targets, model.TargetScale{Mean: offsets[t][0], Deviation: spans[t][0]})
	}
	return targets, nil
}
