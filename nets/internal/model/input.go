package model

import (
	"context"
	"errors"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/stream"
)

// Input is training data. If it is a stream, Survey describes the rows, and Data has none.
type Input struct {
	nets.Data
	Survey *stream.Survey
}

// Open is for a net that takes a stream, and makes the first pass over one. It must have so many features, unless that is 0.
func Open(ctx context.Context, device *nets.Device, data nets.Data, config Config, features int) (in Input, err error) {
	if in.Data = data; data.Stream == nil {
		return in, nil
	}
	_, err = Backend(device)
	if err := errors.Join(err, config.Check(), checkFeatures(data.Matrix, features)); err != nil {
		return in, err
	}
	if in.Survey, err = stream.NewSurvey(ctx, data, func(batch nets.Data) error { return CheckData(batch, data.Cols) }); err != nil {
		return in, err
	}
	in.Targets = NewColumns(len(in.Survey.Targets), 0)
	return in, nil
}

// Shared reports whether the rows are spread over ranks.
func Shared(data nets.Data) bool { return data.Stream != nil && data.Stream.Ranks != nil }

// Len counts the rows, on all ranks.
func (in Input) Len() int {
	if in.Survey != nil {
		return in.Survey.Rows
	}
	return in.Rows
}

// AllLabels has each label once or more, and is nil without labels.
func (in Input) AllLabels() []string {
	if in.Survey != nil {
		return in.Survey.DistinctLabels()
	}
	return in.Labels
}

// TargetScales measures each target over the rows that have all.
func (in Input) TargetScales() (scales []TargetScale, _ error) {
	if in.Survey != nil && in.Survey.Labelled() > 0 {
		for _, target := range in.Survey.Targets {
			scales = append(scales, TargetScaleOf(target))
		}
	} else if rows := Columns(in.Targets).Complete(); rows != nil {
		for _, column := range Select(in.Targets, rows) {
			scales = append(scales, FitTarget(column))
		}
	}
	if scales == nil {
		return nil, ErrNoTargets
	}
	return scales, nil
}

func (in Input) check(device *nets.Device, features int) error {
	if in.Survey != nil {
		return nil
	}
	return checkDataOn(device, in.Data, features)
}

func (in Input) areas() map[string]nets.Area {
	if in.Survey != nil {
		return in.Survey.Areas(in.Schema.Pattern)
	}
	return in.Areas()
}

func (in Input) fit(ctx context.Context, scale nets.Scale, schema *nets.Schema) (nets.Scaling, error) {
	if in.Survey != nil {
		return in.Survey.Totals.Fit(scale, schema)
	}
	return scaling.Fit(ctx, scale, in.Matrix, schema)
}
