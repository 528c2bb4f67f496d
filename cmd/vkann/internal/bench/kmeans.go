package bench

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/kmeans"
)

func kmeansWorkloads() []Workload {
	return []Workload{{"kmeans", "1000000 x 32, 256 clusters, 20 steps", wide, trainKMeans}}
}

// trainKMeans starts from the first rows. Its centres must be the reference's after two steps on a sample.
// A whole run must take every step, and leave the rows about as far from their centres as the blobs' spread.
func trainKMeans(ctx context.Context, device, reference *nets.Device) (job, error) {
	data, config := unlabelled(labelledBlobs(1_000_000, 32)), kmeans.DefaultConfig()
	config.Clusters, config.InitWeights, config.Epochs = 256, data.Matrix.Slice(0, 256), 2
	sample := data.Slice(0, 3000)
	got, report, err := kmeans.Train(ctx, device, sample, config)
	want, _, referenceErr := kmeans.Train(ctx, reference, sample, config)
	if err := errors.Join(err, referenceErr); err != nil {
		return job{}, err
	}
	config.Epochs = 20
	return job{
		operations: product(2, config.Epochs+1, config.Clusters, len(data.Values)), bytes: product(4, config.Epochs+1, len(data.Values)),
		run: func(ctx context.Context) (err error) {
			got, report, err = kmeans.Train(ctx, device, data, config)
			return err
		},
		check: func() error {
			if share := report.Inertia / float64(len(data.Values)) / math.Pow(float64(blobs.Spread(data.Cols)), 2); report.Steps != config.Epochs || !(share > 0.9 && share < 1) {
				return fmt.Errorf("after %d steps, the inertia is %g of the blobs' own", report.Steps, share)
			}
			found, err := got.Classify(ctx, device, sample.Matrix)
			exact, referenceErr := got.Classify(ctx, reference, sample.Matrix)
			return errors.Join(err, referenceErr, agree("clusters", found.Clusters, exact.Clusters))
		},
		arrays: func() (Arrays, error) {
			return Arrays{"kmeans-rows": data.Values, "kmeans-inertia": {float32(report.Inertia)}}, nil
		},
	}, near("centres", got.Weights().Values, want.Weights().Values, 1e-5)
}
