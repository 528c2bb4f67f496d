package models

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

// Evaluate measures a model on data, against its labels or targets if it has any.
func Evaluate(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data) (metrics.Measures, error) {
	d := Describe(m)
	evaluation := metrics.NewEvaluation(m, d.Legend.Output)
	if err := EachPrediction(ctx, device, m, data, d.MeasuredExtras(), evaluation.Add); err != nil {
		return metrics.Measures{}, err
	}
	return evaluation.Measures(ctx, device)
}

// MeasuredExtras are those that a [metrics.Evaluation] of the model needs.
func (d *Description) MeasuredExtras() Extras {
	return Extras{TopographicErrors: true, Probabilities: d.Legend.RanksClasses(len(d.model.Classes()))}
}

// EachPrediction passes use the data, a part at a time, with its prediction.
func EachPrediction(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data, extras Extras, use func(nets.Data, nets.Prediction) error) error {
	classifier, err := NewBulkClassifier(device, m, extras)
	if err != nil {
		return err
	}
	defer classifier.Close()
	answer := func(batch nets.Data) error {
		err := model.CheckData(batch, 0)
		for first := 0; err == nil && first < batch.Rows; first += min(batch.Rows, classifier.mostRows) {
			part := batch.Slice(first, first+min(batch.Rows-first, classifier.mostRows))
			var p nets.Prediction
			p, err = classifier.Classify(ctx, part.Matrix)
			if err == nil {
				err = use(part, p)
			}
		}
		return err
	}
	if onDevice, is := data.Backing().(*nets.DeviceMatrix); is { // the measures and a sample for importance read the rows
		data.Matrix, err = onDevice.Download()
		if err != nil {
			return err
		}
	}
	stream, isStreamed := data.Backing().(*nets.Stream)
	if !isStreamed {
		return answer(data)
	}
	for batch, err := range stream.Batches(ctx) {
		if err == nil && batch.Rows > 0 {
			err = answer(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MeasureOn chooses the measure by which to compare this model with others on data.
func (d *Description) MeasureOn(data nets.Data) (metrics.Measure, error) {
	switch {
	case d.hasTargetsOf(data):
		return metrics.R2, nil
	case d.Legend.Clustered && data.Labels != nil:
		return metrics.AdjustedRand, nil
	case d.hasLabelsOf(data):
		return metrics.AccuracyFor(data.Labels), nil
	case d.measure == "":
		return "", model.Refuse("a model of the kind %s is measured against labels or targets, and there are none", d.Kind.Name)
	}
	return d.measure, nil
}

func (d *Description) hasTargetsOf(data nets.Data) bool {
	return len(data.Targets) > 0 && len(data.Targets) == len(d.model.Schema().Targets)
}

func (d *Description) hasLabelsOf(data nets.Data) bool {
	return len(d.model.Classes()) > 0 && data.Labels != nil
}

// CheckMeasure refuses a measure that the model cannot have on data. It looks only at whether that has labels, and at its number of targets.
func (d *Description) CheckMeasure(measure metrics.Measure, data nets.Data) error {
	needs := ""
	switch subject := measure.Subject(); {
	case subject == metrics.OfValues && !d.hasTargetsOf(data):
		needs = "targets"
	case (subject == metrics.OfClasses || subject == metrics.OfProbabilities) && !d.hasLabelsOf(data), measure == metrics.AdjustedRand && data.Labels == nil:
		needs = "labels"
	case subject == metrics.OfProbabilities && d.Legend.Scoring != metrics.Probability:
		needs = "probabilities, which " + KindsThat(func(k Kind) bool { return k.GivesProbabilities }) + " give"
	case subject == metrics.OfProbabilities && !d.Legend.RanksClasses(len(d.model.Classes())):
		needs = fmt.Sprintf("from 2 to %d classes", metrics.MostRankedClasses)
	case subject == metrics.OfClusters && measure != metrics.Agreement && !d.Legend.Clustered:
		needs = "a model with clusters or categories"
	case subject == metrics.OfScores && measure != d.measure:
		return model.Refuse("%.40q is no measure of this %s model", measure, d.Kind.Name)
	default:
		return nil
	}
	return model.Refuse("%s needs %s", message.Set("Config.Measure", measure.Name()), needs)
}
