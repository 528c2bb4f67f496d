package kmeans_test

import (
	"context"
	"fmt"
	"iter"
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

// A stream's rows are never all in memory. These are made on the spot: 0, 1, 100, 101, 0, 1 and so on.
func Example_stream() {
	device, err := nets.Open("cpu")
	if err != nil {
		log.Panic(err)
	}
	defer device.Close()

	batches := func(context.Context) iter.Seq2[nets.Data, error] {
		return func(yield func(nets.Data, error) bool) {
			for range 1000 {
				if !yield(nets.Data{Matrix: nets.Matrix{Rows: 4, Cols: 1, Values: []float32{0, 1, 100, 101}}}, nil) {
					return
				}
			}
		}
	}
	ctx, config := context.Background(), kmeans.DefaultConfig()
	config.Clusters = 2
	data := nets.Data{Matrix: nets.Matrix{Cols: 1}, Stream: &nets.Stream{Batches: batches, Memory: 4096}}
	model, _, err := kmeans.Train(ctx, device, data, config)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%.1f %v\n", model.Codebook().Values, model.Hits())
	// Output: [100.5 0.5] [2000 2000]
}
