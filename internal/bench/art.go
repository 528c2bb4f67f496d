package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

// Clusters is the Fuzzy ART paper's test: shuffled normal clusters of 1,000 rows each.
type Clusters struct{ Rows, Features int }

// LargestClusters is the last row of the paper's Table 1.
var LargestClusters = Clusters{100_000, 16}

// Data draws the rows, in [0, 1]. A cluster about fills one category at ρ = 0.9.
func (c Clusters) Data() nets.Data {
	const deviation = 0.012
	random := rand.New(rand.NewPCG(uint64(c.Rows), uint64(c.Features)))
	count := c.Rows / 1000
	means := make([]float64, count*c.Features)
	for i := range means {
		means[i] = 0.05 + 0.9*random.Float64()
	}
	x := nets.Matrix{Rows: c.Rows, Cols: c.Features}
	for _, row := range random.Perm(c.Rows) {
		for _, mean := range means[row%count*c.Features:][:c.Features] {
			x.Values = append(x.Values, float32(max(0, min(1, mean+deviation*random.NormFloat64()))))
		}
	}
	return nets.Data{Matrix: x, Scale: nets.Scale{Method: nets.None}}
}

func artWorkloads() (all []Workload) {
	for _, features := range []int{2, 4, 8, 16} {
		for _, rows := range []int{10_000, 50_000, 100_000} {
			c := Clusters{rows, features}
			size, series := fmt.Sprintf("%d x %d, %d clusters", rows, features, rows/1000), c != LargestClusters
			all = append(all, Workload{"fuzzyart-classify", size, series, c.classify}, Workload{"fuzzyart-train", size, series, c.train})
		}
	}
	return all
}

func agree(what string, got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the %s differ from the reference's", what)
	}
	return nil
}

func (c Clusters) train(ctx context.Context, device, reference *nets.Device) (job, error) {
	data := c.Data()
	want, _, err := art.Train(ctx, reference, data, art.DefaultConfig())
	var got *art.Model
	return job{
		run: func() (err error) {
			got, _, err = art.Train(ctx, device, data, art.DefaultConfig())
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
