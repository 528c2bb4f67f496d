// Package kmeans implements k-means, by Lloyd's steps: each row goes to its nearest centre, the lowest on a tie,
// and each centre moves to the mean of its rows. A centre that is left with none moves to the row that was furthest
// from its own.
//
// One seed on one device gives the same model, bit for bit.
package kmeans

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
)

const kind = "kmeans"

// Config holds the settings for training. Start from [DefaultConfig].
type Config struct {
	// Clusters is their number, or [AutoClusters]. A model's own Config has the number that was chosen.
	Clusters int `json:"clusters"`
	// Restarts is the number of starts. The one that ends with the lowest inertia is kept.
	Restarts int `json:"restarts"`
	// RandomStart takes any distinct rows as the first centres, in place of those that k-means++ chooses.
	RandomStart bool `json:"-"`
	// InitWeights gives the first centres instead: one a row, in scaled space or, with InitUnscaled, in the data's own units.
	InitWeights  nets.Matrix `json:"-"`
	InitUnscaled bool        `json:"-"`
	// Tolerance, unless it is 0, also ends the steps once the centres' squared moves add up to no more than that share of the
	// scaled features' mean variance.
	Tolerance float64 `json:"tolerance,omitempty"`
	// RowWeights, if set, says how much each row counts in its centre and in the inertia.
	RowWeights []float64 `json:"-"`
	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
	// The schedule's Epochs bounds the steps, which end once no row moves. The order of the rows plays no part.
	nets.Schedule
}

// AutoClusters is for [Config]'s Clusters. It takes the number from 2 to 30 that gives the rows the best silhouette.
const AutoClusters = -1

// DefaultConfig returns one start for 8 clusters.
func DefaultConfig() Config {
	return Config{Clusters: 8, Restarts: 1, Schedule: nets.Schedule{Epochs: 300, Seed: 1}}
}

const maxClusters, maxRestarts = 1 << 16, 10_000

// Check reports the settings that are out of range.
func (c Config) Check() (err error) {
	switch given := c.InitWeights.Values != nil; {
	case c.Clusters == AutoClusters && given:
		err = invalid.Errorf("the starting centres fix the number of clusters, so it cannot be left to be chosen")
	case c.Clusters < 1 && c.Clusters != AutoClusters || c.Clusters > maxClusters:
		err = invalid.Errorf("%d clusters: want 1 to %d", c.Clusters, maxClusters)
	case c.Restarts < 1 || c.Restarts > maxRestarts:
		err = invalid.Errorf("%d restarts: want 1 to %d", c.Restarts, maxRestarts)
	case !(c.Tolerance >= 0 && c.Tolerance <= math.MaxFloat32):
		err = invalid.Errorf("tolerance %g: want a finite number from 0 up", c.Tolerance)
	case c.Clusters == AutoClusters && c.RowWeights != nil:
		err = invalid.Errorf("the silhouette does not weigh rows, so give the number of clusters")
	case model.CodedRows(c.InitWeights) != nil:
		err = invalid.Errorf("the starting weights are coded rows: give them Expanded")
	case c.InitWeights.Backing() != nil:
		err = invalid.Errorf("the starting centres: %w", model.CheckMatrix(c.InitWeights, 0))
	case given && c.InitWeights.Rows != c.Clusters:
		err = invalid.Errorf("there are %d starting centres for %d clusters", c.InitWeights.Rows, c.Clusters)
	case given && c.Restarts > 1:
		err = invalid.Errorf("restarts from the same centres would all end alike: give one or the other")
	case c.Checkpoint != nil && c.Restarts > 1:
		err = invalid.Errorf("a checkpoint holds one start: leave out the restarts")
	}
	return errors.Join(err, model.CheckSettings(c.Scale, c.Epochs, 1))
}

// Model holds the centres. It never changes, belongs to no device, and is safe for concurrent use.
type Model struct {
	centres codebook.Codebook
	config  Config
	cache   model.Cache[*Classifier]
}

// Config returns the settings that the model was trained with, and its scaling.
func (m *Model) Config() Config { return m.config }

// Kind implements [nets.Predictor].
func (m *Model) Kind() string { return kind }

// Scaling returns the map from the data's units to the net's.
func (m *Model) Scaling() *nets.Scaling { return m.centres.CloneScaling() }

// Schema describes the model's input.
func (m *Model) Schema() nets.Schema { return m.centres.PublicSchema() }

// Classes returns the labels seen in training, sorted: by value if all are numbers, otherwise by their bytes.
func (m *Model) Classes() []string { return slices.Clone(m.centres.Classes) }

// Len returns the number of clusters.
func (m *Model) Len() int { return m.centres.Weights.Rows }

// Label returns a cluster's class, as a map does a unit's. It is empty for a model without labels.
func (m *Model) Label(cluster int) string { return m.centres.Label(m.centres.Labels, cluster) }

// Hits returns the number of rows in each cluster at the end of the latest training.
func (m *Model) Hits() []int { return m.centres.HitCounts() }

// Profiles describes the clusters by the rows of the latest training. It is nil for a checkpoint, and for a model from a file that lacks them.
func (m *Model) Profiles() *nets.Profiles { return m.centres.Sums.Profiles() }

// Weights returns the centres, in scaled space.
func (m *Model) Weights() nets.Matrix { return m.centres.Weights.Unpadded() }

// Codebook returns the centres in the data's own units. Under unit scaling they stay scaled.
func (m *Model) Codebook() nets.Matrix { return m.centres.Scaling.Invert(m.Weights()) }

// parameters is the net's part of the file's header.
type parameters struct {
	Config
	Epochs int `json:"epochs"`
}

// Save writes the model. nets.SaveFile does so to a path, atomically.
func (m *Model) Save(w io.Writer) error {
	return m.centres.NewFile(parameters{m.config, m.config.Epochs}).Write(w)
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
	if err := errors.Join(p.Check(), f.RefuseTargets()); err != nil {
		return nil, model.Damaged("%v", err)
	}
	centres, err := codebook.Read(f, max(0, p.Clusters))
	if err == nil {
		centres.Sums, err = profile.Read(f, p.Clusters)
	}
	if err != nil {
		return nil, err
	}
	return &Model{centres: centres, config: p.Config}, nil
}
