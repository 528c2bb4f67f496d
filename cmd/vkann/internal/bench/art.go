package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

func artWorkloads() (all []Workload) {
	for _, features := range []int{2, 4, 8, 16} {
		for _, rows := range []int{10_000, 50_000, 100_000} {
			c := clusters{rows, features}
			size, series := fmt.Sprintf("%d x %d, %d clusters", rows, features, rows/1000), c != usualClusters
			all = append(all, Workload{"fuzzyart-classify", size, series, c.classify}, Workload{"fuzzyart-train", size, series, c.train})
		}
	}
	return append(all, Workload{"fuzzyart-classify", "1000000 x 16, 100 clusters", true, func(ctx context.Context, device, reference *nets.Device) (job, error) {
		return usualClusters.classifyRepeated(ctx, device, reference, 10)
	}}, Workload{"fuzzyart-letter", "16000 x 16, training on Letter", false, letterRows(16_000).train},
		Workload{"fuzzyart-letter", "160000 x 16, Letter ten times over", true, letterRows(160_000).train})
}

func (c clusters) train(ctx context.Context, device, reference *nets.Device) (job, error) {
	return trainART(ctx, device, reference, c.data(), art.DefaultConfig())
}

func letterConfig() art.Config {
	config := art.DefaultConfig()
	config.Vigilance = 0.875
	return config
}

type letterRows int

func (rows letterRows) train(ctx context.Context, device, reference *nets.Device) (job, error) {
	data, err := letter(ctx)
	if err != nil {
		return job{}, err
	}
	return trainART(ctx, device, reference, cycled(data, int(rows)), letterConfig())
}

func trainART(ctx context.Context, device, reference *nets.Device, data nets.Data, config art.Config) (job, error) {
	want, _, err := art.Train(ctx, reference, data, config)
	if err != nil {
		return job{}, err
	}
	var got *art.Model
	return job{
		// On average, a row meets about half of the categories.
		operations: 2 * len(data.Values) * want.Len(), bytes: 4 * len(data.Values),
		run: func(ctx context.Context) (err error) {
			got, _, err = art.Train(ctx, device, data, config)
			return err
		},
		check: func() error { return agree("weights", got.Weights(), want.Weights()) },
	}, nil
}

func (c clusters) classify(ctx context.Context, device, reference *nets.Device) (job, error) {
	return c.classifyRepeated(ctx, device, reference, 1)
}

func (c clusters) classifyRepeated(ctx context.Context, device, reference *nets.Device, times int) (job, error) {
	data := c.data()
	model, _, err := art.Train(ctx, reference, data, art.DefaultConfig())
	if err != nil {
		return job{}, err
	}
	want, referenceErr := model.Classify(ctx, reference, data.Matrix)
	data, want.Categories, want.Matches = cycled(data, times*data.Rows), slices.Repeat(want.Categories, times), slices.Repeat(want.Matches, times)
	classifier, err := model.NewClassifier(device, model.Vigilance())
	var got art.Result
	return job{
		operations: 4 * len(data.Values) * model.Len(), bytes: 4*len(data.Values) + 8*data.Rows,
		run: func(ctx context.Context) (err error) {
			got, err = classifier.Classify(ctx, data.Matrix)
			return err
		},
		check: func() error { return agree("categories or matches", got, want) },
		close: classifier.Close,
	}, errors.Join(err, referenceErr)
}
