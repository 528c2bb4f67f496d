package som_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	ctx := context.Background()
	x := nets.Matrix{Rows: 6, Cols: 1, Values: []float32{1, 2, 11, 12, 21, 22}}
	config := som.DefaultConfig()
	config.Width, config.Height = 3, 1
	model, _, err := som.Train(ctx, device, nets.Data{Matrix: x}, config)
	if err != nil {
		log.Panic(err)
	}
	result, err := model.Classify(ctx, device, x)
	fmt.Println(result.Winners, err)
	// Output: [0 0 1 1 2 2] <nil>
}
