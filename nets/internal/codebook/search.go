package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Classifier answers rows with a codebook that it keeps on a device.
type Classifier struct {
	// Shape says which fields to fill in. Unless it has Winners, each unit is a cluster of its own, as in k-means.
	Shape model.Shape

	config  kernel.SOMConfig
	batcher model.Batcher[kernel.SOM, float32, []kernel.Nearest]
	// These have an entry for each unit.
	classes, clusters []int32
	values            model.Columns
}

// Open puts the codebook on a device. clusters has each unit's cluster, or is nil.
func (c *Classifier) Open(device *nets.Device, units *Codebook, config kernel.SOMConfig, clusters []int32) error {
	c.config, c.classes, c.clusters, c.values = config, units.Labels, clusters, units.Values
	c.Shape.Scores, c.Shape.Classes, c.Shape.Targets = true, len(units.Classes) > 0, len(units.Values)
	c.Shape.TargetTransforms = units.Schema.TargetTransforms
	return c.batcher.Open(device, units.Scaler(true), units.Weights.Rows, func(backend kernel.Backend) (kernel.SOM, error) {
		return backend.NewSOM(config, units.Weights.Values)
	})
}

// ClassifyInto finds each row's unit, and looks up what is known of that unit.
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, p *nets.Prediction) error {
	return c.batcher.Classify(ctx, x, &c.Shape, p, func(x nets.Matrix) error {
		if !c.Shape.Winners {
			p.Winners = p.Clusters
		}
		if err := c.search(ctx, x, p); err != nil {
			return err
		}
		model.LookUp(p.Classes, c.classes, p.Winners)
		if c.clusters != nil {
			model.LookUp(p.Clusters, c.clusters, p.Winners)
		}
		for t, values := range c.values {
			model.LookUp(p.Values[t], values, p.Winners)
		}
		return nil
	})
}

// search fills in the winners, their distances and any topographic errors.
func (c *Classifier) search(ctx context.Context, x nets.Matrix, p *nets.Prediction) error {
	return c.batcher.Run(ctx, x, 3, func(b *model.Batch[kernel.SOM, float32, []kernel.Nearest]) error {
		gaps, err := FindGaps(x, b.Patterns.Values, c.config.Metric)
		if err != nil {
			return err
		}
		b.Kernel.SetGaps(gaps)
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows)
		if err := b.Kernel.Search(ctx, b.Patterns.Input, !c.Shape.TopographicErrors, b.Scratch); err != nil {
			return err
		}
		for i, nearest := range b.Scratch {
			p.Winners[b.First+i], p.Scores[b.First+i] = nearest.Unit, nearest.Distance
			if c.Shape.TopographicErrors {
				p.TopographicErrors[b.First+i] = isTopographicError(&c.config, nearest)
			}
		}
		return nil
	}, nil)
}

// isTopographicError reports whether a row's best two units are not adjacent on the map.
func isTopographicError(config *kernel.SOMConfig, nearest kernel.Nearest) bool {
	return nearest.RunnerUp >= 0 && !config.Adjacent(int(nearest.Unit), int(nearest.RunnerUp))
}

// Close frees the codebook on the device.
func (c *Classifier) Close() error { return c.batcher.Close() }

// EachWinner gives this rank's winners, a block at a time, with the number of its first row.
type EachWinner func(use func(first int, found []kernel.Nearest)) error

// Nearest finds each row's winner among weights that are not on the device yet. Rows that
// come in one block are searched only once, and others again for each call of the result.
func Nearest(ctx context.Context, backend kernel.Backend, metric kernel.Metric, weights model.Patterns, rows Rows) EachWinner {
	var found []kernel.Nearest
	return func(use func(int, []kernel.Nearest)) error {
		if len(found) == rows.Len {
			use(0, found)
			return nil
		}
		resident, err := Open(backend, NoNeighborhood(weights.Rows, weights.Features, metric), weights, rows)
		if err != nil {
			return err
		}
		defer resident.Close()
		return rows.each(ctx, func(first int, block Block) error {
			block.Values, found = rows.filled(block.Values), parallel.Scratch(found, block.Len)
			err := resident.Search(ctx, block.Input, true, found)
			if err == nil {
				use(first, found)
			}
			return err
		})
	}
}
