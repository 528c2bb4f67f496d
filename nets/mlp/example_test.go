package mlp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	xor := nets.Data{Matrix: nets.Matrix{Rows: 4, Cols: 2, Values: []float32{0, 0, 0, 1, 1, 0, 1, 1}}, Labels: []string{"no", "yes", "yes", "no"}}
	config := mlp.DefaultConfig()
	config.Hidden, config.Rate, config.Restarts = []int{3}, 0.05, 32
	model, _, err := mlp.Train(ctx, device, xor, config)
	if err != nil {
		log.Panic(err)
	}
	result, err := model.Classify(ctx, device, xor.Matrix)
	fmt.Println(model.Classes(), result.Classes, err)
	// Output: [no yes] [0 1 1 0] <nil>
}

func ExampleClassifier_ClassifyInto() {
	device, err := nets.Open("cpu")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	readings := nets.Data{Matrix: nets.Matrix{Rows: 4, Cols: 1, Values: []float32{18, 21, 60, 75}}, Labels: []string{"cool", "cool", "hot", "hot"}}
	config := mlp.DefaultConfig()
	config.Rate = 0.05
	model, _, err := mlp.Train(ctx, device, readings, config)
	if err != nil {
		log.Panic(err)
	}
	classifier, err := model.NewClassifier(device)
	if err != nil {
		log.Panic(err)
	}
	defer classifier.Close()

	// The row and the result serve every call. Another goroutine would have its own, and share the classifier.
	row, classes := nets.Matrix{Rows: 1, Cols: 1, Values: make([]float32, 1)}, model.Classes()
	var result mlp.Result
	for _, temperature := range []float32{19, 70} {
		row.Values[0] = temperature
		if err := classifier.ClassifyInto(ctx, row, &result); err != nil {
			log.Panic(err)
		}
		fmt.Println(temperature, classes[result.Classes[0]])
	}
	// Output:
	// 19 cool
	// 70 hot
}
