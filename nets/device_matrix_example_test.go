//go:build vulkan

package nets_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/vk"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// A shader of our own calibrates three sensors, a product makes two features of them, and a net classifies those.
// Only the readings go to the device, and only the answers come back.
func ExampleDeviceMatrix() {
	ctx, device := context.Background(), must(nets.Open("vulkan"))
	defer device.Close() // and with it every matrix, buffer and pipeline

	known := nets.Data{Matrix: nets.Matrix{Rows: 2, Cols: 2, Values: []float32{20, 0, 80, 30}}, Labels: []string{"idle", "hot spot"}}
	model, _, err := knn.Train(ctx, device, known, knn.Config{K: 1})
	if err != nil {
		log.Panic(err)
	}

	// The shader, vk/testdata/affine.comp, computes y = gain·x + offset.
	const workgroupSize = 64
	volts := must(device.Upload(nets.Matrix{Rows: 2, Cols: 3, Values: []float32{1, 1, 1, 3, 4, 5}}))
	gain := must(device.Upload(nets.Matrix{Rows: 1, Cols: 1, Values: []float32{16}}))
	degrees := must(device.NewMatrix(2, 3))
	calibrate := must(device.Vulkan().NewPipeline(must(os.ReadFile("../vk/testdata/affine.spv")), workgroupSize))
	commands := device.Vulkan().NewCommands()
	countAndOffset := vk.Bytes([]uint32{6, math.Float32bits(4)})
	commands.Dispatch(calibrate, [3]int{1, 1, 1}, countAndOffset, volts.Buffer().All(), degrees.Buffer().All(), gain.Buffer().All())
	must(commands.Submit()) // what follows runs after it, with no need to wait

	meanAndSlope := must(device.Upload(nets.Matrix{Rows: 3, Cols: 2, Values: []float32{0.25, -1, 0.5, 0, 0.25, 1}}))
	features := must(device.NewMatrix(2, 2))
	must(gemm.Multiply(ctx, device, degrees.Matrix(), meanAndSlope.Matrix(), gemm.Options{Into: features}))

	for _, class := range must(model.Classify(ctx, device, features.Matrix())).Classes {
		fmt.Println(model.Classes()[class])
	}
	fmt.Println(must(features.Download()).Values)
	// Output:
	// idle
	// hot spot
	// [20 0 68 32]
}
