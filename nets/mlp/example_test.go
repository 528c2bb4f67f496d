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
