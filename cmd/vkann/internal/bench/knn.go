package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

func knnWorkloads() []Workload {
	return []Workload{
		search{"knn-64", 10_000, 100_000, 64}.workload(wide),
		search{"knn-784", 5000, 30_000, 784}.workload(wide),
		search{"gpu-knn-128", 10_000, 1_000_000, 128}.workload(gpu),
		search{"gpu-knn-784", 10_000, 60_000, 784}.workload(gpu),
	}
}

const neighbors = 10

// search indexes rows of blobs, and finds each query's nearest.
type search struct {
	name                    string
	queries, rows, features int
}

func (s search) workload(when tier) Workload {
	return Workload{s.name, fmt.Sprintf("%d queries x %d x %d, k %d", s.queries, s.rows, s.features, neighbors), when, s.prepare}
}

func findNeighbors(ctx context.Context, device *nets.Device, data nets.Data, x nets.Matrix) (knn.Result, error) {
	model, _, err := knn.Train(ctx, device, data, knn.Config{K: neighbors})
	if err != nil {
		return knn.Result{}, err
	}
	classifier, err := model.NewClassifier(device)
	if err != nil {
		return knn.Result{}, err
	}
	defer classifier.Close()
	return classifier.Classify(ctx, x)
}

func (s search) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	const checked = 11
	all := unlabelled(labelledBlobs(s.rows+s.queries, s.features))
	data, x := all.Slice(0, s.rows), all.Matrix.Slice(s.rows, all.Rows)
	want, err := findNeighbors(ctx, reference, data, sampleOf(x, checked))
	sample := func(values []float32) []float32 {
		return sampleOf(nets.Matrix{Rows: x.Rows, Cols: neighbors, Values: values}, checked).Values
	}
	var got knn.Result
	return job{
		operations: product(2, x.Rows, len(data.Values)), bytes: product(4, len(all.Values)),
		run: func(ctx context.Context) (err error) {
			got, err = findNeighbors(ctx, device, data, x)
			return err
		},
		check: func() error {
			return errors.Join(agree("neighbours", sample(floats(got.Neighbors)), floats(want.Neighbors)), near("distances", sample(got.NeighborDistances), want.NeighborDistances, 1e-5))
		},
		arrays: func() (Arrays, error) {
			return Arrays{s.name + "-rows": data.Values, s.name + "-queries": x.Values, s.name + "-neighbors": floats(got.Neighbors), s.name + "-distances": got.NeighborDistances}, nil
		},
	}, err
}
