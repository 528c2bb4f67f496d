package codebook

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// resident stands in for the values of rows that stay on a device.
type resident struct {
	kernel.Scaled
	extremes model.Patterns // two rows that bound them
}

func (c *Codebook) scaledOnDevice(ctx context.Context, x nets.Matrix) (Rows, error) {
	r := &resident{scaling.OnDevice(&c.Scaling, x), model.NewPatterns(2, x.Cols)}
	if _, err := scaling.CheckOnDevice(ctx, r.Scaled); err != nil {
		return Rows{}, err
	}
	rows := Rows{Patterns: model.Patterns{Rows: x.Rows, Features: x.Cols, Stride: r.Stride}, resident: r}
	if r.Unit {
		r.extremes = unitExtremes(x.Cols)
		return rows, nil
	}
	ends, err := scaling.Extremes(ctx, x)
	if err != nil {
		return Rows{}, err
	}
	return rows, r.extremes.Scale(ctx, &c.Scaling, ends, model.From(0))
}

func unitExtremes(features int) model.Patterns {
	return model.Padded(slices.Concat(slices.Repeat([]float32{-1}, features), slices.Repeat([]float32{1}, features)), features)
}

// bounding returns the rows, or others that span the same range.
func (r Rows) bounding() model.Patterns {
	if r.resident != nil {
		return r.resident.extremes
	}
	if r.streamed != nil {
		return r.streamed.extremes
	}
	return r.Patterns
}

// Input returns what a kernel takes for all the rows.
func (r Rows) Input(ctx context.Context) (context.Context, []float32) {
	if r.resident != nil {
		return kernel.WithScaled(ctx, r.resident.Scaled), nil
	}
	return ctx, r.Values
}

// InputOf does the same for some of them. Those on the host are copied to room, which it grows if need be.
func (r Rows) InputOf(ctx context.Context, rows []int, room []float32) (context.Context, []float32) {
	if r.resident != nil {
		return kernel.WithScaled(ctx, r.resident.Select(rows)), nil
	}
	room = room[:0]
	for _, row := range rows {
		room = append(room, r.Row(row)...)
	}
	return ctx, room
}

// Fetch is Select, wherever the rows are. It is for a sample.
func (r Rows) Fetch(ctx context.Context, rows []int) (model.Patterns, error) {
	if r.streamed != nil {
		return r.fetchStreamed(ctx, rows)
	}
	if r.resident == nil {
		return r.Select(rows), nil
	}
	fetched := model.NewPatterns(len(rows), r.Features)
	return fetched, r.resident.Matrix.ReadScaled(ctx, r.resident.Select(rows), fetched.Values)
}
