// Package codebook holds what a map and k-means share: weight vectors, of which the nearest wins a row.
package codebook

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// MaxWeights bounds units times features.
const MaxWeights = limits.Weights

// Codebook is the units, and what they won in training.
type Codebook struct {
	model.Common
	Weights model.Patterns
	Hits    []int64
	Votes   model.Votes
	Labels  []int32 // each unit's class; −1 without labels
	// Values has each unit's targets in a regression, and Averaged the number of rows that they are the mean of.
	Values   model.Columns
	Averaged []int64
	// Sums has the rows of each cluster. It is nil for a map without clusters, a checkpoint, and a file that lacks them.
	Sums *profile.Sums
}

// NoNeighborhood describes a map whose units do not move their neighbours, as the centres of k-means do not.
func NoNeighborhood(units, features int, metric kernel.Metric) kernel.SOMConfig {
	return kernel.SOMConfig{Lattice: lattice.Lattice{Width: units, Height: 1}, Features: features, Metric: metric, Box: true}
}

// Given checks and pads a user's starting weights, and scales those that are unscaled.
func (c *Codebook) Given(ctx context.Context, x nets.Matrix, unscaled bool) (weights model.Patterns, err error) {
	toScaledSpace := scaling.Identity(c.Features)
	if unscaled {
		toScaledSpace = &c.Scaling
	}
	err = model.CheckMatrix(x, c.Features)
	if err == nil {
		weights = model.NewPatterns(x.Rows, c.Features)
		err = weights.Scale(ctx, toScaledSpace, x, scaler.RowRange(0, x.Rows))
	}
	if err != nil {
		return weights, invalid.Errorf("the starting weights: %w", err)
	}
	return weights, nil
}

// Continued returns a copy that training may change.
func (c Codebook) Continued() Codebook {
	c.Hits, c.Votes = slices.Clone(c.Hits), maps.Clone(c.Votes)
	c.Values, c.Averaged, c.Sums = c.Values.Clone(), slices.Clone(c.Averaged), c.Sums.Clone()
	return c
}

// Checkpoint returns a copy that has the weights so far.
func (c Codebook) Checkpoint(weights []float32, unfinished *model.Unfinished) Codebook {
	c.Sums = nil
	c = c.Continued()
	c.Weights.Values, c.Unfinished, c.Labels = weights, unfinished, c.Votes.Winners(c.Weights.Rows)
	return c
}

// HitCounts returns a copy of the hits.
func (c *Codebook) HitCounts() []int {
	hits := make([]int, len(c.Hits))
	for unit, count := range c.Hits {
		hits[unit] = int(min(count, math.MaxInt))
	}
	return hits
}

// NewFile starts a model file, with a net's parameters.
func (c *Codebook) NewFile(parameters any) *model.File {
	f := model.NewFile(c.Common, parameters)
	model.Put(f, "weights", c.Weights.Unpadded().Values)
	model.Put(f, "hits", c.Hits)
	model.Put(f, "labels", c.Labels)
	f.PutVotes(c.Votes)
	if c.Regression() {
		f.PutColumns("values", c.Values)
		model.Put(f, "averaged", c.Averaged)
	}
	c.Sums.Put(f)
	return f
}

// Read takes a codebook from a model file, which must have that number of units.
func Read(f *model.File, units int) (Codebook, error) {
	c := Codebook{Common: f.Common}
	var errs [5]error
	var weights []float32
	weights, errs[0] = model.Get[float32](f, "weights", limits.Product(units, f.Features))
	c.Hits, errs[1] = model.Get[int64](f, "hits", units)
	c.Labels, errs[2] = model.Get[int32](f, "labels", units)
	c.Votes, errs[3] = f.Votes(units)
	if c.Regression() {
		errs[4] = c.readValues(f, units)
	}
	switch err := errors.Join(errs[:]...); {
	case err != nil:
		return c, err
	case units == 0 || slices.Min(c.Hits) < 0 || slices.Min(c.Labels) < -1 || int(slices.Max(c.Labels)) >= len(f.Classes):
		return c, model.Damaged("its units are out of range")
	case !model.Within(weights, 8*kernel.MaxValue): // a PCA start may overshoot the data
		return c, model.Damaged("a weight is out of range")
	}
	c.Weights = model.Padded(weights, f.Features)
	return c, nil
}
