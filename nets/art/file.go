package art

import (
	"errors"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// parameters is the net's part of the file's header.
type parameters struct {
	Config
	Grid       int32 `json:"grid"`
	EpochsDone int   `json:"epochs_done"`
}

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	f := model.NewFile(m.common, parameters{m.config, m.grid, m.epochs})
	features := m.common.Features
	weights := make([]int32, 0, 2*features*m.Len())
	for j := range m.Len() {
		low, high := m.boxes.Corners(j, m.stride())
		weights = append(weights, low[:features]...)
		for _, v := range high[:features] {
			weights = append(weights, m.grid-v)
		}
	}
	model.Put(f, "weights", weights)
	model.Put(f, "patterns", m.patterns)
	if m.config.Supervised {
		model.Put(f, "labels", m.boxes.Labels)
	} else {
		f.PutVotes(m.votes)
	}
	return f.Write(w)
}

// Load reads a Fuzzy ART or ARTMAP model.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kindFuzzyART, kindARTMAP)

func decode(f *model.File) (*Model, error) {
	var p parameters
	if err := f.Parameters(&p); err != nil {
		return nil, err
	}
	p.Epochs, p.Supervised, p.Scale = 1, f.Kind == kindARTMAP, f.Scaling.Scale
	if err := errors.Join(p.Check(), f.RefuseTargets()); err != nil {
		return nil, model.Damaged("%v", err)
	}
	if f.Features > kernel.MaxARTFeatures || p.Grid < 1 || int(p.Grid) > finestGrid(f.Features, p.Alpha) {
		return nil, model.Damaged("a grid of %d does not suit %d features", p.Grid, f.Features)
	}
	m := &Model{common: f.Common, config: p.Config, grid: p.Grid, epochs: p.EpochsDone}
	if err := m.readCategories(f); err != nil {
		return nil, err
	}
	m.assignClasses()
	return m, nil
}

func (m *Model) readCategories(f *model.File) (err error) {
	if m.patterns, err = model.Get[int64](f, "patterns", -1); err != nil {
		return err
	}
	count, features := len(m.patterns), f.Features
	if count == 0 {
		return model.Damaged("it has no categories")
	}
	weights, weightsErr := model.Get[int32](f, "weights", limits.Product(2, features, count))
	labels := make([]int32, count)
	if m.config.Supervised {
		labels, err = model.Get[int32](f, "labels", count)
		if slices.ContainsFunc(labels, func(class int32) bool { return class < 0 || int(class) >= len(f.Classes) }) {
			err = model.Damaged("a category has no class")
		}
	} else {
		m.votes, err = f.Votes(count)
	}
	if err := errors.Join(weightsErr, err); err != nil {
		return err
	}

	low, high := make([]int32, m.stride()), make([]int32, m.stride())
	for j := range count {
		w := weights[2*features*j:]
		for i := range features {
			low[i], high[i] = w[i], m.grid-w[features+i]
			if w[i] < 0 || w[features+i] < 0 || low[i] > high[i] {
				return model.Damaged("category %d is not a box", j)
			}
		}
		m.boxes.Append(low, high, labels[j])
	}
	return nil
}
