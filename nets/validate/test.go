package validate

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/split"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Trial trains a model with one choice of settings.
type Trial func(context.Context, *nets.Device, nets.Data) (nets.Predictor, error)

// TrainAndTest holds config.Test of the rows out, trains on the others, and measures the model on those held out.
// The model keeps the outcome, which [metrics.TestOf] gives. Of the config it also takes the Seed and FillGaps.
func TrainAndTest(ctx context.Context, device *nets.Device, data nets.Data, train Trial, config Config) (nets.Predictor, error) {
	if config.Test == 0 {
		return nil, invalid.Errorf("a test needs its share of the rows")
	}
	training, heldOut, err := holdOutTest(data, config)
	if err != nil {
		return nil, err
	}
	return trainFinal(ctx, device, training, heldOut, train, config)
}

// holdOutTest checks the data. Without a test, it is all for training.
func holdOutTest(data nets.Data, config Config) (training, heldOut nets.Data, _ error) {
	if err := model.CheckData(data, 0); err != nil || config.Test == 0 {
		return data, heldOut, err
	}
	if err := split.Check(data); err != nil {
		return training, heldOut, err
	}
	kept, held, err := split.HoldOut(data, seeded.Sequence(data.Rows), config.Test, config.Seed)
	if err != nil {
		return training, heldOut, fmt.Errorf("the test: %w", err)
	}
	training, heldOut = parts(data, kept, held)
	return training, heldOut, nil
}

// trainFinal trains the model that is kept, and tests it if any rows are held out.
func trainFinal(ctx context.Context, device *nets.Device, training, heldOut nets.Data, train Trial, config Config) (nets.Predictor, error) {
	if config.FillGaps {
		training.Schema.Missing = "mean" // the data was read with its gaps kept, and the model is to fill later ones too
		if training.Gaps && heldOut.Rows == 0 {
			training.Matrix = training.Select(seeded.Sequence(training.Rows)) // it is the caller's
		}
		if err := fillWithMeans(ctx, &training.Matrix, &heldOut.Matrix); err != nil {
			return nil, err
		}
	}
	m, err := train(ctx, device, training)
	if err != nil {
		return nil, err
	}
	if heldOut.Rows == 0 {
		return m, nil
	}
	test := metrics.Test{TrainingRows: training.Rows, Chosen: split.Describe(heldOut)}
	test.Measures, err = models.Evaluate(ctx, device, m, heldOut)
	if err != nil {
		return nil, fmt.Errorf("the rows that were held out for the test: %w", err)
	}
	record, err := test.Record()
	if err != nil {
		return nil, err
	}
	return model.Amended(m, func(s *nets.Schema) { s.Test = record })
}
