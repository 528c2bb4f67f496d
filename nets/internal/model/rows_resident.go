package model

import (
	"context"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/stream"
	"github.com/vkann/vkann/nets/transform"
)

// InMemory is [Rows] whose values the host can read.
type InMemory struct{ data *nets.Data }

// Scale implements [Rows].
func (r InMemory) Scale(ctx context.Context, to Buffer, rows scaler.RowSubset) error {
	return to.FromHost(ctx, View(r.data.Matrix), rows)
}

// Download implements [Rows], without copying.
func (r InMemory) Download() (nets.Matrix, error) { return r.data.Matrix, nil }

// Len implements [Rows].
func (r InMemory) Len() int { return r.data.Rows }

// Labelled implements [Rows].
func (r InMemory) Labelled() int {
	return labelset.CountLabelled(r.data.Labels) + len(Columns(r.data.Targets).Complete())
}

// Labels implements [Rows], with an entry for each row.
func (r InMemory) Labels() []string { return r.data.Labels }

// RowsPerLabel implements [Rows].
func (InMemory) RowsPerLabel(string) int { return 1 }

// Extremes implements [Rows], with all the rows.
func (r InMemory) Extremes(context.Context) (nets.Matrix, error) { return r.data.Matrix, nil }

// Scan implements [Rows].
func (r InMemory) Scan(_ context.Context, use func(nets.Matrix) error) error {
	return use(Readable(r.data.Matrix))
}

// Ranks implements [Rows].
func (InMemory) Ranks() ranks.Group { return ranks.OrAlone(nil) }

func (r InMemory) survey(_ context.Context, ofTargets []transform.Transform) (err error) {
	r.data.Targets, err = Columns(r.data.Targets).Transformed(ofTargets)
	return err
}

func (r InMemory) totals(ctx context.Context) (scaling.Totals, error) {
	return scaling.Summarise(ctx, r.data.Matrix)
}

func (r InMemory) targetSummaries() []scaling.Summary {
	return scaling.SummariseTargets(r.data.Targets)
}

func (r InMemory) areas() map[string]nets.Area { return r.data.Areas() }

func (r InMemory) checksum() (stream.Checksum, error) { return stream.ChecksumOf(*r.data), nil }

// OnDevice is [Rows] whose values are in a device's own memory. Their labels and targets are in the host's.
type OnDevice struct {
	InMemory
	matrix kernel.Matrix
}

// Scale implements [Rows]. No values are moved.
func (r OnDevice) Scale(ctx context.Context, to Buffer, rows scaler.RowSubset) error {
	return to.FromDevice(ctx, r.matrix, r.data.Rows, rows)
}

// Download implements [Rows].
func (r OnDevice) Download() (nets.Matrix, error) {
	return r.data.Backing().(*nets.DeviceMatrix).Download()
}

// Scan implements [Rows], by a download.
func (r OnDevice) Scan(_ context.Context, use func(nets.Matrix) error) error {
	x, err := r.Download()
	if err != nil {
		return err
	}
	return use(x)
}

// Extremes implements [Rows], with two rows.
func (r OnDevice) Extremes(ctx context.Context) (nets.Matrix, error) { return TwoExtremes(ctx, r) }

func (r OnDevice) totals(ctx context.Context) (scaling.Totals, error) {
	return scaling.SummariseOnDevice(ctx, r.matrix, r.data.Rows, r.data.Cols)
}

func (r OnDevice) checksum() (stream.Checksum, error) {
	x, err := r.Download()
	return stream.ChecksumOf(nets.Data{Matrix: x, Labels: r.data.Labels, Targets: r.data.Targets}), err
}
