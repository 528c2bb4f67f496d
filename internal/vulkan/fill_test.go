//go:build vulkan

package vulkan

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
)

func TestLargeJobsFillAGPUOf132Multiprocessors(t *testing.T) {
	b, ctx := openCountedGPU(t), t.Context()
	multiply := func(m, n, k int) func() error {
		return func() error {
			return b.Multiply(ctx, kernel.Product{Batch: 1, M: m, N: n, K: k}, make([]float32, m*k), make([]float32, k*n), nil, make([]float32, m*n))
		}
	}
	train := func(nets, rows, batch, epochs int, sizes ...int) func() error {
		c := kernel.MLPTraining{Layers: kernel.Layers{Sizes: sizes, Activation: kernel.Sigmoid}, Nets: nets, Rows: rows, Batch: batch, Rate: 1}
		return func() error {
			resident := expect.Must(b.NewMLPTrainer(c, kernel.OnHost(make([]float32, rows*c.ExampleStride())), kernel.NewMLPState(nets*c.Parameters(), 0)))
			defer resident.Close()
			return resident.Learn(ctx, epochs, nil, make([]float64, nets))
		}
	}
	classify := func(rows, features int) func() error {
		return func() error {
			var boxes kernel.Boxes
			for range 100 {
				boxes.Append(make([]int32, features), make([]int32, features), 0)
			}
			classifier := expect.Must(b.NewARTClassifier(kernel.ARTConfig{Features: features}, boxes))
			defer classifier.Close()
			return classifier.Classify(ctx, kernel.OnHost(make([]int32, rows*features)), make([]kernel.Match, rows), nil)
		}
	}
	frame := kernel.Frame{Width: 640, Height: 480, Pixels: make([]byte, 4*640*480)}
	ball := kernel.Layers{Sizes: []int{kernel.WindowFeatures, 3, 1}, Activation: kernel.Sigmoid, Squared: true}
	windows := expect.Must(b.NewVision(&kernel.PixelNets{Layers: ball, Weights: make([]float32, ball.Parameters())}))
	defer windows.Close()

	for name, job := range map[string]func() error{
		"a square product":      multiply(1024, 1024, 1024),
		"a thin product":        multiply(64, 64, 50_000),
		"an MLP's batches":      train(1, 2000, 200, 1, 784, 256, 10),
		"an MLP's full batch":   train(1, 56_000, 56_000, 1, 484, 128, 10),
		"small nets":            train(4096, 4, 1, 2200, 2, 3, 1),
		"ART on 10,000 rows":    classify(10_000, 16),
		"ART on 100,000 rows":   classify(100_000, 16),
		"ART on 1,000,000 rows": classify(1_000_000, 16),
		"ART on wide rows":      classify(10_000, 100),
		"a frame's features": func() error {
			return windows.Windows(ctx, frame, 0, 480, make([]float32, kernel.WindowFeatures*640*480))
		},
		"a frame's ball tracked": func() error { _, err := windows.Track(ctx, frame, 1, 8); return err },
	} {
		b.traced = nil
		expect.Must(0, job())
		b.expectFilled(name)
	}
}
