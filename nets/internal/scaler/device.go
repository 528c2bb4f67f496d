package scaler

import (
	"context"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
)

// FromDevice describes patterns that the device will make from some of a matrix's rows, which number total. Its check gives
// the error that the rows would get on the host, and waits for the device. So that a pass over consecutive ranges waits
// only once, the range that starts at row 0 checks the whole matrix and counts all that is clamped, and later ranges nothing.
func (b *Buffer[T]) FromDevice(ctx context.Context, m kernel.Matrix, total int, rows RowSubset) (err error) {
	if len(b.transformed) > 0 {
		return invalid.ErrOnDevice
	}
	all := kernel.Scaled{Matrix: m, Count: total, Offset: b.Offset, Span: b.Span, Constants: b.constants, Gain: 1, Unit: b.Unit, Grid: b.grid, Stride: b.Stride}
	b.Values, b.Clamped = b.Values[:0], 0
	if rows.list != nil {
		all = all.Select(rows.list)
	}
	b.Scaled = new(all.Part(rows.first, rows.Count))
	if rows.first > 0 {
		return nil
	}
	found, err := m.CheckScaled(ctx, all)
	switch {
	case err != nil || !found.Bad:
		b.Clamped = found.Clamped
		return err
	case b.grid > 0:
		return NotFinite(found.Row, found.Feature, found.Value)
	}
	return outOfRange(found.Row, found.Feature, found.Value)
}
