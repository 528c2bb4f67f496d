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
		all = append(all, Workload{"parzen", fmt.Sprintf("%d queries x 16000 rows of Letter", count), count != 4000, queries(count).prepare})
	}
	return all
}

var paperParzenConfig = parzen.Config{Sigma: 0.03, Scale: nets.Scale{Method: nets.Unit}}

// queries classifies so many of Letter's test rows.
type queries int

func (count queries) prepare(ctx context.Context, device, reference *nets.Device) (job, error) {
	const checked = 200
	training, test, err := labelledLetter(ctx)
	if err != nil {
		return job{}, err
	}
	model, _, err := parzen.Train(ctx, reference, training, paperParzenConfig)
	if err != nil {
		return job{}, err
	}
	x := cycled(test, int(count)).Matrix
	want, referenceErr := model.Classify(ctx, reference, sampleOf(x, checked))
	classifier, err := model.NewClassifier(device)
	var got parzen.Result
	return job{
		operations: x.Rows * training.Rows * (2*x.Cols + 2), bytes: 4 * (len(x.Values) + len(training.Values)),
		run: func(ctx context.Context) (err error) {
			got, err = classifier.Classify(ctx, x)
			return err
		},
		check: func() error {
			return near("probabilities", sampleOf(got.Probabilities, checked).Values, want.Probabilities.Values, 1e-4)
		},
		close: classifier.Close,
	}, errors.Join(err, referenceErr)
}
