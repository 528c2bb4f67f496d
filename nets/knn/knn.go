// Package knn finds the k training rows nearest to a row, and classifies it by their vote or predicts the mean of their targets.
//
// Distances are in scaled space, and the search is exact: every device finds the same rows. All the rows at the k-th distance
// share the votes that the nearer ones leave, so no answer depends on the order of the rows. Of classes with as many votes the
// lowest wins.
package knn

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

const kind = "knn"

// Metric is a distance between two scaled rows.
type Metric string

// The metrics. A zero vector has a cosine of 0 with everything, and under unit scaling it is at a right angle to all rows.
const (
	Euclidean Metric = "euclidean"
	Manhattan Metric = "manhattan"
	Cosine    Metric = "cosine" // 1 − cos
)

// Weights says how much each neighbour's vote counts.
type Weights string

// The weights.
const (
	Uniform  Weights = "uniform"
	Distance Weights = "distance" // 1/distance; but if some rows are at a distance of 0, only they count
)

// Config holds the settings. Start from [DefaultConfig].
type Config struct {
	K int `json:"k"`
	// Metric defaults to Euclidean, and Weights to Uniform.
	Metric  Metric  `json:"metric"`
	Weights Weights `json:"weights"`
	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
}

// DefaultConfig returns k = 5, with Euclidean distance and uniform weights.
func DefaultConfig() Config { return Config{K: 5}.withDefaults() }

func (c Config) withDefaults() Config {
	c.Metric, c.Weights = cmp.Or(c.Metric, Euclidean), cmp.Or(c.Weights, Uniform)
	return c
}

// Check reports the settings that are out of range.
func (c Config) Check() error {
	if c.K < 1 {
		return invalid.Errorf("k %d: want 1 or more", c.K)
	}
	c = c.withDefaults()
	return cmp.Or(model.OneOf("metric", c.Metric, Euclidean, Manhattan, Cosine), model.OneOf("weights", c.Weights, Uniform, Distance), model.CheckScale(c.Scale))
}

// Model holds the training rows. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	stored model.Stored
	config Config
	cache  model.Cache[*Classifier]
}

// Report tells what training left out.
type Report struct{ Unlabelled int }

// Train scales and keeps the rows that have a label or targets or, if none has, all rows. Without either, the model only finds neighbours.
func Train(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	empty, err := begin(ctx, device, data, &config)
	if err != nil {
		return nil, Report{}, err
	}
	return (&Model{stored: empty}).Resume(ctx, device, data, config)
}

// begin returns a model without rows. It sets the config's scale to the one that suits data.
func begin(ctx context.Context, device *nets.Device, data nets.Data, config *Config) (model.Stored, error) {
	empty, err := model.BeginStored(ctx, device, data, *config, kind, &config.Scale)
	empty.Origins.Kept = true
	return empty, err
}

// Resume returns a model that also has data's rows and classes. Start config from [Model.Config]: all but the scaling may change.
// The new rows are numbered on from the last of the old ones, as by [nets.Data.Append].
func (m *Model) Resume(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	stored, unlabelled, err := m.stored.With(ctx, device, data, config, &config.Scale)
	if err != nil {
		return nil, Report{}, err
	}
	m, err = newModel(stored, config)
	return m, Report{unlabelled}, err
}

func newModel(stored model.Stored, config Config) (*Model, error) {
	if config.K > stored.Patterns.Rows {
		return nil, invalid.Errorf("k is %d, and there are only %d rows", config.K, stored.Patterns.Rows)
	}
	return &Model{stored: stored, config: config.withDefaults()}, nil
}

// Config returns the model's settings, with the defaults filled in.
func (m *Model) Config() Config { return m.config }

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

// Rows returns the rows, in scaled space or in the data's own units, with their labels or targets, identifiers and numbers.
func (m *Model) Rows(unscaled bool) nets.Data { return m.stored.Data(unscaled) }

// RowNumber gives the place in the training input of one of the model's rows, such as a neighbour. Both count from 0, and the place
// counts the rows that were skipped or had no label too. A model from a file of format version 1 or 2 knows only its own rows.
func (m *Model) RowNumber(row int) int {
	if numbers := m.stored.Origins.Numbers; numbers != nil {
		return numbers[row]
	}
	return row
}

// IDs returns the identifiers of the model's rows, if the training data had some.
func (m *Model) IDs() []nets.IDColumn { return m.stored.Origins.CloneIDs() }

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	return m.stored.NewFile(m.config).Write(w)
}

// Load reads a model.
func Load(r io.Reader) (*Model, error) { return load(r) }

var load = model.Register(decode, kind)

func decode(f *model.File) (_ *Model, err error) {
	var m Model
	if m.stored, err = f.Stored(&m.config); err != nil {
		return nil, err
	}
	if m.stored.Origins, err = f.Origins(m.Len()); err != nil {
		return nil, err
	}
	m.config.Scale = f.Scaling.Scale
	m.config = m.config.withDefaults()
	if m.config.K < 1 || m.config.K > m.Len() {
		return nil, model.Damaged("k is %d, with %d rows", m.config.K, m.Len())
	}
	if err := m.config.Check(); err != nil {
		return nil, model.Damaged("%v", err)
	}
	return &m, nil
}
