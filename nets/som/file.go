package som

import (
	"errors"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// parameters is the net's part of the file's header.
type parameters struct {
	Config
	Epochs     int `json:"epochs,omitempty"`
	LastRun    Run `json:"last_run"`
	EpochsDone int `json:"epochs_done"`
}

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	f, err := model.NewFile(m.common, parameters{m.config, m.config.Epochs, m.run, m.epochs})
	if err != nil {
		return err
	}
	model.Put(f, "weights", m.Weights().Values)
	model.Put(f, "hits", m.hits)
	model.Put(f, "labels", m.classes)
	f.PutVotes(m.votes)
	return f.Write(w)
}

// Load reads a map.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kind)

func decode(f *model.File) (*Model, error) {
	var p parameters
	if err := f.Parameters(&p); err != nil {
		return nil, err
	}
	p.Config.Epochs, p.Scale = p.Epochs, f.Scaling.Scale
	if err := p.Check(); err != nil {
		return nil, model.Damaged("%v", err)
	}
	m, units := &Model{common: f.Common, config: p.Config, run: p.LastRun, epochs: p.EpochsDone}, p.Width*p.Height
	var errs [4]error
	var weights []float32
	weights, errs[0] = model.Get[float32](f, "weights", units*f.Features)
	m.hits, errs[1] = model.Get[int64](f, "hits", units)
	m.classes, errs[2] = model.Get[int32](f, "labels", units)
	m.votes, errs[3] = f.Votes(units)
	switch err := errors.Join(errs[:]...); {
	case err != nil:
		return nil, err
	case units == 0 || slices.Min(m.hits) < 0 || slices.Min(m.classes) < -1 || int(slices.Max(m.classes)) >= len(f.Classes):
		return nil, model.Damaged("its units are out of range")
	case !model.Within(weights, 8*kernel.MaxValue): // a PCA start may overshoot the data
		return nil, model.Damaged("a weight is out of range")
	}
	m.weights = model.Padded(weights, f.Features)
	return m, nil
}
