package art

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// input returns what a kernel takes for some rows of x, wherever that is, and counts the values clamped.
func (e *encoder) input(ctx context.Context, x nets.Matrix, rows []int) (_ context.Context, patterns []int32, clamped int, err error) {
	if scaling.Stays(x) == nil {
		patterns, clamped, err = e.encode(ctx, x, len(rows), model.Among(rows))
		return ctx, patterns, clamped, err
	}
	chosen := scaling.OnDevice(e.scaling, x).Select(rows)
	chosen.Grid = int32(e.grid)
	clamped, err = scaling.CheckOnDevice(ctx, chosen)
	return kernel.WithScaled(ctx, chosen), nil, clamped, err
}
