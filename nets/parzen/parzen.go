// Package parzen estimates densities and classifies with Gaussian Parzen windows.
//
// A class's score for a row x is Σ exp(−|x − xᵢ|²/2σ²) over its training rows, in scaled
// space, and its probability is its share of all scores. Sums are taken relative to the
// nearest row, so a far query still gets probabilities that sum to 1.
//
// With targets, it predicts Σ K·y / Σ K, where K is each row's term.
package parzen

import (
	"context"
	"io"
	"math"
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
	// copies at a time: for the best probabilities, the least squared error of standardised targets, or else for the highest likelihood.
	Sigma float64 `json:"sigma"`
	// Contamination, unless it is 0, is the share of rows like the training rows that count as anomalies: up to 0.5.
	Contamination float64 `json:"contamination,omitempty"`
	// RowWeights, if set, says how much each row's window counts. It is for a new model that gives only densities, with a Sigma.
	RowWeights []float64 `json:"-"`
	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
	// Progress, if set, is called while Sigma or the threshold is being found.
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
	if !(c.Contamination >= 0 && c.Contamination <= 0.5) {
		return invalid.Errorf("contamination %g: want a share from 0 to 0.5", c.Contamination)
	}
	return model.CheckScale(c.Scale)
}

// Model holds the training rows. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	stored     model.Stored
	config     Config
	threshold  float64   // of the log density, with Contamination
	rowWeights []float64 // each above 0, or nil
	cache      model.Cache[*Classifier]
}

// Report tells how training went.
type Report struct {
	// Unlabelled counts the rows that were left out, because others have labels or targets.
	Unlabelled int
	// Tried is the number of rows that were left out in turn to choose Sigma,
	// and Accuracy the share of them that it classified rightly.
	Tried    int
	Accuracy float64
	// R2 takes the place of Accuracy in a regression: 1 less their mean squared error, in standardised targets.
	R2 float64
}

// Train scales and keeps the rows. Without labels or targets, the model gives only densities.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if config.RowWeights != nil {
		return trainWeighted(ctx, device, data, config)
	}
	empty, err := model.BeginStored(ctx, device, data, config, kind, &config.Scale)
	if err != nil {
		return nil, Report{}, err
	}
	return (&Model{stored: empty}).Resume(ctx, device, data, config)
}

// Resume returns a model that also has data's rows and classes. Start config from [Model.Config]: the scaling cannot change.
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if m.rowWeights != nil || config.RowWeights != nil {
		return nil, Report{}, errWeighted
	}
	var report Report
	backend := (*kernel.Handle)(device).Backend() // With checks the device
	stored, unlabelled, err := m.stored.With(ctx, device, data, config, &config.Scale)
	if err == nil && config.Sigma == 0 {
		config.Sigma, report, err = chooseSigma(ctx, backend, asWindows(stored), config.Progress)
	}
	var threshold float64
	if err == nil && config.Contamination > 0 {
		threshold, err = findThreshold(ctx, backend, asWindows(stored), config)
	}
	if err != nil {
		return nil, Report{}, err
	}
	config.Progress, report.Unlabelled = nil, unlabelled
	return &Model{stored: stored, config: config, threshold: threshold}, report, nil
}

// Config returns the model's settings, with Sigma and the scaling filled in.
func (m *Model) Config() Config { return m.config }

// Threshold returns the leave-one-out log density below which a row is an anomaly. Without Contamination it is −Inf.
func (m *Model) Threshold() float64 {
	if m.config.Contamination == 0 {
		return math.Inf(-1)
	}
	return m.threshold
}

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.stored.CloneScaling() }

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return m.stored.PublicSchema() }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.stored.Classes) }

// Len returns the number of rows.
func (m *Model) Len() int { return m.stored.Patterns.Rows }

// Rows returns the rows and their labels or targets, in scaled space or in the data's own units.
func (m *Model) Rows(unscaled bool) nets.Data { return m.stored.Data(unscaled) }

// parameters is the net's part of the file's header.
type parameters struct {
	Config
	Threshold float64 `json:"threshold,omitempty"`
}

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	f := m.stored.NewFile(parameters{m.config, m.threshold})
	if m.rowWeights != nil {
		model.Put(f, "row_weights", m.rowWeights)
	}
	return f.Write(w)
}

// Load reads a model.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kind)

func decode(f *model.File) (*Model, error) {
	var p parameters
	stored, err := f.Stored(&p)
	if err != nil {
		return nil, err
	}
	p.Scale = f.Scaling.Scale
	if p.Check() != nil || p.Sigma == 0 {
		return nil, model.Damaged("sigma is %g, and contamination %g", p.Sigma, p.Contamination)
	}
	m := &Model{stored: stored, config: p.Config, threshold: p.Threshold}
	if err := m.readRowWeights(f); err != nil {
		return nil, err
	}
	return m, nil
}
