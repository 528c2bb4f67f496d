package model

import (
	"context"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/stream"
	"github.com/vkann/vkann/nets/transform"
)

// Streamed is [Rows] that are read again for each pass, and may be shared among ranks. The survey's first pass describes them.
type Streamed struct {
	*stream.Survey
	data *nets.Data
}

// survey also gives the data an empty column for each target, so that they can be counted and named.
func (r *Streamed) survey(ctx context.Context, ofTargets []transform.Transform) (err error) {
	r.Survey, err = stream.NewSurvey(ctx, *streamOf(*r.data), r.data.Cols, func(batch *nets.Data) (err error) {
		if err := CheckData(*batch, r.data.Cols); err != nil {
			return err
		}
		batch.Targets, err = Columns(batch.Targets).Transformed(ofTargets)
		return err
	})
	if err == nil {
		r.data.Targets = NewColumns(len(r.Targets), 0)
	}
	return err
}

// Scale implements [Rows].
func (*Streamed) Scale(context.Context, Buffer, scaler.RowSubset) error { return invalid.ErrStreamed }

// Download implements [Rows].
func (*Streamed) Download() (nets.Matrix, error) { return nets.Matrix{}, invalid.ErrStreamed }

// Scan implements [Rows], by a pass.
func (r *Streamed) Scan(ctx context.Context, use func(nets.Matrix) error) error {
	return r.Pass(ctx, func(batch nets.Data, _ int) error { return use(batch.Matrix) })
}

// Len implements [Rows].
func (r *Streamed) Len() int { return r.Rows }

// Labels implements [Rows], with each label once.
func (r *Streamed) Labels() []string { return r.DistinctLabels() }

// RowsPerLabel implements [Rows].
func (r *Streamed) RowsPerLabel(label string) int { return r.Survey.Labels[label] }

// Extremes implements [Rows], with two rows.
func (r *Streamed) Extremes(context.Context) (nets.Matrix, error) { return r.Totals.Extremes(), nil }

// Ranks implements [Rows].
func (r *Streamed) Ranks() ranks.Group { return r.Survey.Ranks }

func (r *Streamed) totals(context.Context) (scaling.Totals, error) { return r.Totals, nil }

func (r *Streamed) targetSummaries() []scaling.Summary { return r.Targets }

func (r *Streamed) areas() map[string]nets.Area { return r.Areas(r.data.Schema.Pattern) }

func (r *Streamed) checksum() (stream.Checksum, error) { return r.Checksum, nil }
