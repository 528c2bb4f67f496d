package som

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// start chooses the grid and the way to start where the config leaves them open, and returns the first weights.
func (c *Config) start(ctx context.Context, book *codebook.Codebook, p codebook.Rows) (weights model.Patterns, err error) {
	given := c.InitWeights.Values != nil
	switch {
	case given:
		c.Init = ""
	case c.Init == "" && c.Toroidal: // a plane cannot wrap round
		c.Init = Random
	case c.Init == "":
		c.Init = PCA
	}
	if !given {
		if p, err = p.Filled(ctx); err != nil {
			return weights, err
		}
	}
	var components plane
	if c.Width == 0 || c.Init == PCA {
		if components, err = findPlane(ctx, p, c.Seed); err != nil {
			return weights, err
		}
	}
	if c.Width == 0 && book.Schema.Pattern == nets.Pixel {
		c.chooseGrid(p.Len, mostDefaultColors, components.spreads)
	} else if c.Width == 0 {
		c.chooseGrid(p.Len, min(mostDefaultUnits, codebook.MaxWeights/2/p.Stride), components.spreads)
	}
	units := c.Width * c.Height
	if units > codebook.MaxWeights/p.Stride {
		return weights, invalid.Errorf("a grid of %dx%d with %d features passes the limit of %d weights", c.Width, c.Height, p.Features, codebook.MaxWeights)
	}

	weights = model.NewPatterns(units, p.Features)
	switch c.Init {
	case PCA:
		c.spread(weights, components)
	case Random:
		rows, err := p.Sample(ctx, units, c.Seed)
		if err != nil {
			return weights, err
		}
		for unit := range units {
			copy(weights.Row(unit), rows.Row(unit%rows.Rows))
		}
	default:
		return book.Given(ctx, c.InitWeights, c.InitUnscaled)
	}
	return weights, nil
}

// spread lays the units evenly over the plane, as far as uniform data with its spreads would reach.
func (c *Config) spread(weights model.Patterns, components plane) {
	l := c.lattice()
	extent := [2]float64{float64(l.Width - 1), float64(l.Height-1) * l.RowStep()}
	if l.Hexagonal && l.Height > 1 {
		extent[0] += 0.5
	}
	order := [2]int{0, 1}
	if extent[1] > extent[0] {
		order = [2]int{1, 0}
	}
	// Without a second axis, the units across the map would tie, and the first would win for ever.
	// They divide a step along the first axis among them instead.
	lines, stagger := float64([2]int{l.Width, l.Height}[order[1]]), 0.0
	if components.spreads[1]*lines*extent[order[0]] < components.spreads[0] {
		stagger = (lines - 1) / lines
	}
	if l.Hexagonal { // whose shifted rows halve the step
		stagger /= 2
	}
	extent[order[0]] += stagger
	for unit := range l.Units() {
		var position, along [2]float64
		position[0], position[1] = l.Position(unit)
		if stagger > 0 {
			position[order[0]] += stagger * position[order[1]] / extent[order[1]]
		}
		for component, side := range order {
			if extent[side] > 0 {
				along[component] = math.Sqrt(3) * components.spreads[component] * (2*position[side]/extent[side] - 1)
			}
		}
		for j, v := range components.centre {
			for component, axis := range components.axes {
				if axis != nil {
					v += along[component] * axis[j]
				}
			}
			weights.Row(unit)[j] = float32(v)
		}
	}
}
