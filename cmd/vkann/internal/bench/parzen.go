package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/parzen"
)

// The series is Table I of Lahabar et al.
func parzenWorkloads() (all []Workload) {
	for _, count := range []int{1, 16, 128, 256, 512, 1024, 2048, 4000, 40_000} {
		all = append(all, Workload{"parzen", fmt.Sprintf("%d queries x 16000 rows of Letter", count), usualIf(count == 4000), queries(count).prepare})
	}
	return append(all, Workload{"gpu-parzen", "100000 queries x 200000 x 16", gpu, parzenOnBlobs})
}

// queries classifies this many of Letter's test rows.
type queries int

func (count queries) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	training, test, err := labelledLetter(ctx)
	if err != nil {
		return job{}, err
	}
	config := parzen.Config{Sigma: 0.03, Scale: nets.Scale{Method: nets.Unit}}
	return classifyByParzen(ctx, device, reference, "parzen", training, cycled(test, int(count)).Matrix, config)
}

func parzenOnBlobs(ctx context.Context, device, reference *nets.Device) (job, error) {
	data := labelledBlobs(300_000, 16)
	return classifyByParzen(ctx, device, reference, "gpu-parzen", data.Slice(0, 200_000), data.Matrix.Slice(200_000, data.Rows), parzen.Config{Sigma: 0.2})
}

func classifyByParzen(ctx context.Context, device, reference *nets.Device, name string, training nets.Data, x nets.Matrix, config parzen.Config) (job, error) {
	const checked = 200
	model, _, err := parzen.Train(ctx, reference, training, config)
	if err != nil {
		return job{}, err
	}
	want, referenceErr := model.Classify(ctx, reference, sampleOf(x, checked))
	classifier, err := model.NewClassifier(device)
	var got parzen.Result
	return job{
		operations: product(x.Rows, training.Rows, 2*x.Cols+2), bytes: product(4, len(x.Values)+len(training.Values)),
		run: func(ctx context.Context) (err error) {
			got, err = classifier.Classify(ctx, x)
			return err
		},
		check: func() error {
			return near("probabilities", sampleOf(got.Probabilities, checked).Values, want.Probabilities.Values, 1e-4)
		},
		close: classifier.Close,
		arrays: func() (Arrays, error) {
			return Arrays{
				name + "-rows": model.Rows(false).Values, name + "-classes": classesOf(model.Rows(false)),
				name + "-queries": model.Scaling().Apply(x).Values, name + "-probabilities": got.Probabilities.Values,
			}, nil
		},
	}, errors.Join(err, referenceErr)
}
