package art_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	x := nets.Matrix{Rows: 4, Cols: 2, Values: []float32{1, 10, 9, 90, 1.5, 12, 8.5, 88}}
	model, _, err := art.Train(ctx, device, nets.Data{Matrix: x}, art.DefaultConfig())
	if err != nil {
		log.Panic(err)
	}
	result, err := model.Classify(ctx, device, x)
	fmt.Println(result.Winners, err)
	// Output: [0 1 0 1] <nil>
}

func ExampleLearner() {
	device, err := nets.Open("cpu")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	ranges := nets.Data{Matrix: nets.Matrix{Rows: 2, Cols: 1, Values: []float32{0, 100}}}
	learner, err := art.NewLearner(ctx, device, ranges, art.DefaultConfig())
	if err != nil {
		log.Panic(err)
	}
	defer learner.Close()
	for _, reading := range []float32{20, 25, 80} {
		learned, err := learner.Learn(ctx, nets.Data{Matrix: nets.Matrix{Rows: 1, Cols: 1, Values: []float32{reading}}})
		fmt.Println(learned.Winners, learned.Scores, learned.New, err)
	}
	model, err := learner.Model(ctx)
	fmt.Println(model.Categories(), err)
	// Output:
	// [0] [0] [true] <nil>
	// [0] [0.95] [false] <nil>
	// [1] [0] [true] <nil>
	// [{[20] [25] 2} {[80] [80] 1}] <nil>
}
