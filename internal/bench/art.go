package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

func artWorkloads() (all []Workload) {
	for _, features := range []int{2, 4, 8, 16} {
		for _, rows := range []int{10_000, 50_000, 100_000} {
			c := Clusters{rows, features}
			size, series := fmt.Sprintf("%d x %d, %d clusters", rows, features, rows/1000), c != LargestClusters
			all = append(all, Workload{"fuzzyart-classify", size, series, c.classify}, Workload{"fuzzyart-train", size, series, c.train})
		}
	}
	return append(all, Workload{"fuzzyart-letter", "16000 x 16, training on Letter", false, trainOnLetter})
}

func (c Clusters) train(ctx context.Context, device, reference *nets.Device) (job, error) {
	return trainART(ctx, device, reference, c.Data(), art.DefaultConfig())
}

func trainOnLetter(ctx context.Context, device, reference *nets.Device) (job, error) {
	data, err := letter(ctx)
	if err != nil {
		return job{}, err
	}
	config := art.DefaultConfig()
	config.Vigilance = 0.875
	return trainART(ctx, device, reference, data, config)
}

func trainART(ctx context.Context, device, reference *nets.Device, data nets.Data, config art.Config) (job, error) {
	want, _, err := art.Train(ctx, reference, data, config)
	var got *art.Model
	return job{
		run: func() (err error) {
			got, _, err = art.Train(ctx, device, data, config)
			return err
		},
		check: func() error { return agree("weights", got.Weights(), want.Weights()) },
		close: func() {},
	}, err
}

func (c Clusters) classify(ctx context.Context, device, reference *nets.Device) (job, error) {
	data := c.Data()
	model, _, err := art.Train(ctx, reference, data, art.DefaultConfig())
	if err != nil {
		return job{}, err
	}
	want, referenceErr := model.Classify(ctx, reference, data.Matrix)
	classifier, err := model.NewClassifier(device, model.Vigilance())
	var got art.Result
	return job{
		run: func() (err error) {
			got, err = classifier.Classify(ctx, data.Matrix)
			return err
		},
		check: func() error { return agree("categories or matches", got, want) },
		close: classifier.Close,
	}, errors.Join(err, referenceErr)
}
