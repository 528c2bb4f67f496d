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
