package validate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/validate"
)

func ExampleTune() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	data := nets.Data{
		Matrix: nets.Matrix{Rows: 9, Cols: 1, Values: []float32{1, 2, 3, 4, 5, 6, 20, 21, 22}},
		Labels: []string{"low", "low", "low", "low", "low", "low", "high", "high", "high"},
	}
	var trials []validate.Trial
	for _, k := range []int{5, 1} {
		trials = append(trials, func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
			model, _, err := knn.Train(ctx, device, data, knn.Config{K: k})
			return model, err
		})
	}
	best, report, err := validate.Tune(context.Background(), device, data, trials, validate.Config{Folds: 3})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%s %.2f and %.2f: k is %d\n", report.Measure, report.Outcomes[0].Mean, report.Outcomes[1].Mean, best.(*knn.Model).Config().K)
	// Output: accuracy 0.67 and 1.00: k is 1
}
