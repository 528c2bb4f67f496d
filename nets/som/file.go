package som

import (
	"io"
	"slices"

	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/linkage"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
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
	f := m.units.NewFile(parameters{m.config, m.config.Epochs, m.run, m.epochs})
	if m.clusters != nil {
		model.Put(f, "clusters", m.clusters)
	}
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
	units, err := codebook.Read(f, p.Width*p.Height)
	if err != nil {
		return nil, err
	}
	m := &Model{units: units, config: p.Config, run: p.LastRun, epochs: p.EpochsDone}
	if !f.Has("clusters") {
		return m, nil
	}
	if m.clusters, err = model.Get[int32](f, "clusters", m.Len()); err != nil {
		return nil, err
	}
	if slices.Min(m.clusters) < 0 || !slices.Equal(m.clusters, linkage.Renumber(m.clusters)) {
		return nil, model.Damaged("its clusters are out of order")
	}
	m.units.Sums, err = profile.Read(f, int(slices.Max(m.clusters))+1)
	if err != nil {
		return nil, err
	}
	return m, nil
}
