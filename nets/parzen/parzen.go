// Package parzen estimates densities and classifies with Gaussian Parzen windows.
//
// A class's score for a row x is Σ exp(−|x − xᵢ|²/2σ²) over its training rows, in scaled
// space, and its probability is its share of all scores. Sums are taken relative to the
// nearest row, so a far query still gets probabilities that sum to 1.
package parzen

import (
	"context"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

const kind = "parzen"

// Config holds the settings. Start from [DefaultConfig].
type Config struct {
	// Sigma is the window's width in scaled space. If it is 0, it is chosen by leaving out one row and its
	// copies at a time: for the best probabilities or, without two classes, for the highest likelihood.
	Sigma float64 `json:"sigma"`
	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
	// Progress, if set, is called while Sigma is being chosen.
	Progress func(nets.Progress) `json:"-"`
}

// DefaultConfig returns settings that choose Sigma from the data.
func DefaultConfig() Config { return Config{} }

const leastSigma, mostSigma = 1e-45, kernel.MaxValue

// Check reports the settings that are out of range.
func (c Config) Check() error {
	if c.Sigma != 0 && !(c.Sigma >= leastSigma && c.Sigma <= mostSigma) {
		return invalid.Errorf("sigma %g: want %g to %g", c.Sigma, leastSigma, mostSigma)
	}
	return model.CheckScale(c.Scale)
}

// Model holds the training rows. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	stored model.Stored
	config Config
	cache  model.Cache[*Classifier]
}

// Report tells how training went.
type Report struct {
	// Unlabelled counts the rows that were left out, because others have labels.
	Unlabelled int
	// Tried is the number of rows that were left out in turn to choose Sigma,
	// and Accuracy the share of them that it classified rightly.
	Tried    int
	Accuracy float64
}

// Train scales and keeps the rows. Without labels, the model gives only densities.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	_, common, err := model.Begin(ctx, device, data, config, kind, &config.Scale, nets.Standard)
	if err != nil {
		return nil, Report{}, err
	}
	return (&Model{stored: model.Stored{Common: common}}).Resume(ctx, device, data, config)
}

// Resume returns a model that also has data's rows and classes. Start config from [Model.Config]: the scaling cannot change.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	backend, err := m.stored.BeginResume(device, data, config, config.Scale)
	if err != nil {
		return nil, Report{}, err
	}
	var report Report
	stored, unlabelled, err := m.stored.With(ctx, data)
	if err == nil && config.Sigma == 0 {
		config.Sigma, report, err = chooseSigma(ctx, backend, stored, config.Progress)
	}
	if err != nil {
		return nil, Report{}, err
	}
	config.Progress, report.Unlabelled = nil, unlabelled
	return &Model{stored: stored, config: config}, report, nil
}

// Config returns the model's settings, with Sigma and the scaling filled in.
func (m *Model) Config() Config { return m.config }

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.stored.CloneScaling() }

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return model.CloneSchema(m.stored.Schema) }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.stored.Classes) }

// Len returns the number of rows.
func (m *Model) Len() int { return m.stored.Patterns.Rows }

// Rows returns the rows and their labels, in scaled space or in the data's own units.
func (m *Model) Rows(unscaled bool) nets.Data { return m.stored.Data(unscaled) }

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error { return m.stored.Save(w, m.config) }

// Load reads a model.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kind)

func decode(f *model.File) (_ *Model, err error) {
	var m Model
	if m.stored, err = f.Stored(&m.config); err != nil {
		return nil, err
	}
	m.config.Scale = f.Scaling.Scale
	if m.config.Check() != nil || m.config.Sigma == 0 {
		return nil, model.Damaged("sigma is %g", m.config.Sigma)
	}
	return &m, nil
}
