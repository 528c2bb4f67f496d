package model

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// prepareOnDevice checks all of x with its first batch, so that the later ones follow without a wait.
func (r *Batcher[K, S]) prepareOnDevice(ctx context.Context, b *Batch[K, S], x nets.Matrix, first, rows int) (err error) {
	all := scaling.OnDevice(&r.common.Scaling, x)
	all.Grid = r.Grid
	b.Scaled, b.Resident, b.Clamped = Patterns{b.Scaled.Values[:0], rows, x.Cols, all.Stride}, new(all.Part(first, rows)), 0
	if first == 0 {
		b.Clamped, err = scaling.CheckOnDevice(ctx, all)
	}
	return err
}

func (b *Batch[K, S]) context(ctx context.Context) context.Context {
	if b.Resident == nil {
		return ctx
	}
	return kernel.WithScaled(ctx, *b.Resident)
}

// OnHost downloads a matrix that the host cannot read.
func OnHost(x nets.Matrix) (nets.Matrix, error) {
	if scaling.Stays(x) == nil {
		return x, nil
	}
	return x.Backing().(*nets.DeviceMatrix).Download()
}

// readByRun returns what the start of a run must read of x on the host: all of it for a checksum, and else its extremes.
func (c *Common) readByRun(x nets.Matrix, checksum bool) (nets.Matrix, error) {
	switch {
	case checksum:
		return OnHost(x)
	case scaling.Stays(x) != nil && !c.justFitted:
		return scaling.Extremes(context.Background(), x)
	}
	return x, nil
}
