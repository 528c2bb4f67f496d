package model

import (
	"cmp"
	"context"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/stream"
)

// Coded is [Rows] that stand for [nets.CodedRows]. Only Download expands them all at once.
type Coded struct{ InMemory }

// Download implements [Rows].
func (r Coded) Download() (nets.Matrix, error) { return r.data.Expanded(), nil }

// Scan implements [Rows], a block at a time.
func (r Coded) Scan(ctx context.Context, use func(nets.Matrix) error) error {
	const blockValues = 1 << 20
	x, size := r.data.Matrix, max(1, blockValues/r.data.Cols)
	for start := 0; start < x.Rows; start += size {
		if err := cmp.Or(ctx.Err(), use(x.Slice(start, min(x.Rows, start+size)).Expanded())); err != nil {
			return err
		}
	}
	return nil
}

// Extremes implements [Rows], with two rows.
func (r Coded) Extremes(ctx context.Context) (nets.Matrix, error) { return TwoExtremes(ctx, r) }

func (r Coded) totals(ctx context.Context) (all scaling.Totals, _ error) {
	done := 0
	err := r.Scan(ctx, func(x nets.Matrix) error {
		totals, err := scaling.Summarise(ctx, x)
		if err != nil {
			return stream.InBatch(done, err)
		}
		all.Add(totals)
		done += x.Rows
		return nil
	})
	return all, err
}

func (r Coded) checksum() (stream.Checksum, error) {
	all := stream.ChecksumOf(nets.Data{Labels: r.data.Labels, Targets: r.data.Targets})
	err := r.Scan(context.Background(), func(x nets.Matrix) error {
		all.Add(stream.ChecksumOf(nets.Data{Matrix: x}))
		return nil
	})
	return all, err
}
