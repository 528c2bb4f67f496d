package som

import (
	"cmp"
	"errors"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/linkage"
	"github.com/vkann/vkann/nets/internal/model"
)

// Config holds the settings for training. Start from [DefaultConfig].
type Config struct {
	// Width and Height are the grid's size. If both are 0, it is chosen from the data, or is 10×10 for the events of FCS files.
	Width    int      `json:"width"`
	Height   int      `json:"height"`
	Topology Topology `json:"topology"`
	// Toroidal joins opposite edges. A hexagonal torus needs an even height.
	Toroidal     bool         `json:"toroidal"`
	Mode         Mode         `json:"mode"`
	Metric       Metric       `json:"metric"`
	Neighborhood Neighborhood `json:"neighborhood"`
	// Radius is in grid steps, and Rate is for online training only. If nil they are chosen
	// to organise a new map, or to refine a resumed one.
	Radius *Decay `json:"radius,omitempty"`
	Rate   *Decay `json:"rate,omitempty"`
	// Init is how the weights start, unless InitWeights gives them: a unit a row, in scaled space or, with InitUnscaled, in the data's own units.
	Init         Init        `json:"-"`
	InitWeights  nets.Matrix `json:"-"`
	InitUnscaled bool        `json:"-"`
	// Clusters, unless it is 0, is the number of clusters that the trained units are grouped into. Linkage says how.
	Clusters int     `json:"clusters,omitempty"`
	Linkage  Linkage `json:"linkage,omitempty"`
	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
	// The schedule's Epochs, if 0, is chosen from the data.
	nets.Schedule
}

// AutoClusters is for [Config]'s Clusters. It takes the number from 2 to 30 that gives the rows the best silhouette.
const AutoClusters = -1

// Decay is From + (To − From)·t/T for t = 0 … T−1, where t counts rows in online training and epochs in batch.
type Decay struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

func (d Decay) at(t, total int) float64 { return d.From + (d.To-d.From)*float64(t)/float64(total) }

// The settings that are a choice.
type (
	// Topology is the shape of the grid.
	Topology string
	// Mode is the training algorithm.
	Mode string
	// Metric is the distance between a row and a unit.
	Metric string
	// Neighborhood is h, over grid distance d with radius r.
	Neighborhood string
	// Init is a way to start the weights. The zero value is PCA, or Random for a torus.
	Init string
	// Linkage is a way to merge units into clusters. The zero value is Ward, or Average for the events of FCS files.
	Linkage string
)

// The choices.
const (
	Rect Topology = "rect" // 8 neighbours
	Hex  Topology = "hex"  // 6 neighbours

	Batch  Mode = "batch"
	Online Mode = "online"

	Euclidean Metric = "euclidean"
	Manhattan Metric = "manhattan"
	Cosine    Metric = "cosine" // 1 − cos; 1 for a zero vector

	Gaussian Neighborhood = "gaussian" // exp(−d²/2r²)
	Box      Neighborhood = "box"      // 1 where |Δx| ≤ r and |Δy| ≤ r

	PCA    Init = "pca"    // across the first two principal components, the longer side along the first
	Random Init = "random" // rows of the data

	Ward    Linkage = "ward"    // the units that won rows, by Ward's method with their hits as weights
	Average Linkage = "average" // all units, by the mean Euclidean distance between their weights, as SciPy merges them
)

// metrics is in the order of kernel.Metric.
var metrics = []Metric{Euclidean, Manhattan, Cosine}

// DefaultConfig returns batch training of a rectangular map, with its size and schedule chosen from the data.
func DefaultConfig() Config {
	return Config{Topology: Rect, Mode: Batch, Metric: Euclidean, Neighborhood: Gaussian, Schedule: nets.Schedule{Shuffle: true, Seed: 1}}
}

// Limits on a map's size.
const maxSide, maxUnits = 4096, 4_000_000

func (d *Decay) check(what string, most float64) error {
	if d == nil || d.From >= 0 && d.From <= most && d.To >= 0 && d.To <= most {
		return nil
	}
	return invalid.Errorf("%s %g:%g: want both from 0 to %g", what, d.From, d.To, most)
}

// Check reports the settings that are out of range.
func (c Config) Check() error {
	var err error
	switch chosen := c.Width == 0 && c.Height == 0; {
	case !chosen && (min(c.Width, c.Height) < 1 || max(c.Width, c.Height) > maxSide || c.Width*c.Height > maxUnits):
		err = invalid.Errorf("grid %dx%d: want 1 to %d units a side, and at most %d in all", c.Width, c.Height, maxSide, maxUnits)
	case c.Topology == Hex && c.Toroidal && c.Height%2 == 1:
		err = invalid.Errorf("grid %dx%d: a hexagonal torus needs an even height", c.Width, c.Height)
	case model.CodedRows(c.InitWeights) != nil:
		err = invalid.Errorf("the starting weights are coded rows: give them Expanded")
	case c.InitWeights.Backing() != nil:
		err = invalid.Errorf("the starting weights: %w", model.CheckMatrix(c.InitWeights, 0))
	case c.InitWeights.Values != nil && c.InitWeights.Rows != c.Width*c.Height:
		err = invalid.Errorf("there are starting weights for %d units, and the grid is %dx%d", c.InitWeights.Rows, c.Width, c.Height)
	case c.Clusters < AutoClusters || !chosen && c.Clusters > c.Width*c.Height:
		err = invalid.Errorf("%d clusters: want from 1 to the number of units", c.Clusters)
	case c.Linkage == Average && c.Clusters != 0 && c.Width*c.Height > linkage.MostAveraged:
		err = invalid.Errorf("grid %dx%d: average linkage keeps a distance for each pair of units, and takes at most %d units; use a smaller grid, or Ward's linkage", c.Width, c.Height, linkage.MostAveraged)
	case c.Init != "":
		err = model.OneOf("init", c.Init, PCA, Random)
	}
	return errors.Join(err, model.OneOf("topology", c.Topology, Rect, Hex), model.OneOf("mode", c.Mode, Batch, Online),
		model.OneOf("metric", c.Metric, metrics...), model.OneOf("neighborhood", c.Neighborhood, Gaussian, Box), model.OneOf("linkage", cmp.Or(c.Linkage, Ward), Ward, Average),
		c.Radius.check("radius", 1e6), c.Rate.check("rate", 1), model.CheckSettings(c.Scale, c.Epochs, 0))
}

func (c Config) lattice() lattice.Lattice {
	return lattice.Lattice{Width: c.Width, Height: c.Height, Hexagonal: c.Topology == Hex, Toroidal: c.Toroidal}
}

func (c Config) metric() kernel.Metric { return kernel.Metric(slices.Index(metrics, c.Metric)) }

func (c Config) kernelConfig(features int) kernel.SOMConfig {
	return kernel.SOMConfig{Lattice: c.lattice(), Features: features, Metric: c.metric(), Box: c.Neighborhood == Box}
}

// clone returns the settings that a model keeps, sharing nothing.
func (c Config) clone() Config {
	if c.Radius != nil {
		c.Radius = new(*c.Radius)
	}
	if c.Rate != nil {
		c.Rate = new(*c.Rate)
	}
	c.Init, c.InitWeights, c.InitUnscaled, c.Schedule = "", nets.Matrix{}, false, model.StoredSchedule(c.Schedule)
	return c
}
