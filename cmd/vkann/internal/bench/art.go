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
			size, when := fmt.Sprintf("%d x %d, %d clusters", rows, features, rows/1000), usualIf(c == usualClusters)
			all = append(all, Workload{"fuzzyart-classify", size, when, c.classify}, Workload{"fuzzyart-train", size, when, c.train})
		}
	}
	return append(all,
		Workload{"fuzzyart-classify", "1000000 x 16, 100 clusters", series, repeatedClusters(10).classify},
		Workload{"fuzzyart-letter", "16000 x 16, training on Letter", usual, letterRows(16_000).train},
		Workload{"fuzzyart-letter", "160000 x 16, Letter ten times over", series, letterRows(160_000).train},
		Workload{"gpu-fuzzyart-classify", "10000000 x 16, 100 clusters", gpu, repeatedClusters(100).classify},
		Workload{"gpu-fuzzyart-train", "100000 x 16, 30000 clusters", gpu, trainManyCategories})
}

func (c clusters) train(ctx context.Context, device, reference *nets.Device) (job, error) {
	return trainART(ctx, device, reference, "clusters", c.data(), art.DefaultConfig())
}

// trainManyCategories would take the reference minutes. So it checks cpu on the first rows, and cpu the device on all.
func trainManyCategories(ctx context.Context, device, reference *nets.Device) (job, error) {
	cpu, _ := nets.Open("cpu") // always opens
	defer cpu.Close()
	data := clusters{100_000, 16}.among(30_000)
	first, err := trainART(ctx, cpu, reference, "", data.Slice(0, 5000), art.DefaultConfig())
	if err != nil {
		return job{}, err
	}
	if err := first.runChecked(ctx); err != nil {
		return job{}, err
	}
	j, err := trainART(ctx, device, cpu, "", data, art.DefaultConfig())
	j.arrays = nil
	return j, err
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
	return trainART(ctx, device, reference, "letter", cycled(data, int(rows)), letterConfig())
}

func trainART(ctx context.Context, device, reference *nets.Device, name string, data nets.Data, config art.Config) (job, error) {
	want, _, err := art.Train(ctx, reference, data, config)
	if err != nil {
		return job{}, err
	}
	var got *art.Model
	return job{
		// On average, a row meets about half of the categories.
		operations: product(2, len(data.Values), want.Len()), bytes: product(4, len(data.Values)),
		run: func(ctx context.Context) (err error) {
			got, _, err = art.Train(ctx, device, data, config)
			return err
		},
		check: func() error { return agree("weights", got.Weights(), want.Weights()) },
		arrays: func() (Arrays, error) {
			result, err := got.Classify(ctx, device, data.Matrix)
			return artArrays(name, data.Matrix, got, result), err
		},
	}, nil
}

func artArrays(name string, x nets.Matrix, model *art.Model, result art.Result) Arrays {
	return Arrays{
		name: x.Values, name + "-weights": model.Weights().Values,
		name + "-categories": floats(result.Winners), name + "-matches": result.Scores,
	}
}

// repeatedClusters classifies the usual clusters this many times over.
type repeatedClusters int

func (times repeatedClusters) classify(ctx context.Context, device, reference *nets.Device) (job, error) {
	return usualClusters.classifyRepeated(ctx, device, reference, int(times))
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
	once := artArrays("clusters", data.Matrix, model, want)
	data, want.Winners, want.Scores = cycled(data, times*data.Rows), slices.Repeat(want.Winners, times), slices.Repeat(want.Scores, times)
	classifier, err := model.NewClassifier(device)
	var got art.Result
	return job{
		operations: product(4, len(data.Values), model.Len()), bytes: float64(4*len(data.Values) + 8*data.Rows),
		run: func(ctx context.Context) (err error) {
			got, err = classifier.Classify(ctx, data.Matrix)
			return err
		},
		check:  func() error { return agree("categories or matches", got, want) },
		close:  classifier.Close,
		arrays: func() (Arrays, error) { return once, nil },
	}, errors.Join(err, referenceErr)
}
