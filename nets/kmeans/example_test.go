package kmeans_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/kmeans"
)

func Example() {
	device, err := nets.Open("auto")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	config := kmeans.DefaultConfig()
	config.Clusters = 2
	data := nets.Data{Matrix: nets.Matrix{Rows: 5, Cols: 1, Values: []float32{1, 2, 3, 20, 22}}}
	model, _, err := kmeans.Train(context.Background(), device, data, config)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%.1f %v\n", model.Codebook().Values, model.Hits())
	// Output: [2.0 21.0] [3 2]
}
