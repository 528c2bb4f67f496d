package cpuref

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/kernel"
)

type vision struct{ nets ensemble }

func (backend) NewVision(nets *kernel.PixelNets) (kernel.Vision, error) {
	if nets == nil {
		return vision{}, nil
	}
	return vision{split(nets.Layers, nets.Weights)}, nil
}

func band(f kernel.Frame, x, y, band int) float64 {
	return float64(f.Pixels[4*(max(0, min(f.Height-1, y))*f.Width+max(0, min(f.Width-1, x)))+band])
}

func windowFeatures(f kernel.Frame, x, y int) []float32 {
	const side = 2*kernel.WindowReach + 1
	var features [kernel.WindowFeatures]float64
	var window [side * side]float64
	for b := range 3 {
		for i := range window {
			window[i] = band(f, x+i%side-kernel.WindowReach, y+i/side-kernel.WindowReach, b)
		}
		features[b], features[3+b] = stat.MeanStdDev(window[:], nil)
		features[6] += band(f, x, y, b)
	}
	return narrow(features[:])
}

func (vision) Windows(ctx context.Context, f kernel.Frame, from, to int, features []float32) error {
	for pixel := from * f.Width; pixel < to*f.Width && ctx.Err() == nil; pixel++ {
		features = features[copy(features, windowFeatures(f, pixel%f.Width, pixel/f.Width)):]
	}
	return ctx.Err()
}

func (vision) BandWindows(ctx context.Context, p kernel.Patch, features []float32) error {
	const reach, side = kernel.WindowReach, 2*kernel.WindowReach + 1
	for pixel := 0; pixel < p.Width*p.Height && ctx.Err() == nil; pixel++ {
		at := func(x, y, band int) float32 {
			return p.Values[(pixel/p.Width+y)*p.RowValues()+(pixel%p.Width+x)*p.Bands+band]
		}
		found := make([]float64, p.Features())
		for b := 0; b < p.Bands && at(reach, reach, 0) != kernel.Gap; b++ {
			var window []float64
			for i := range side * side {
				if v := at(i%side, i/side, b); v != kernel.Gap {
					window = append(window, float64(v))
				}
			}
			found[b] = stat.Mean(window, nil)
			if len(window) > 1 {
				found[p.Bands+b] = stat.StdDev(window, nil)
			}
			found[2*p.Bands] += float64(at(reach, reach, b))
		}
		features = features[copy(features, narrow(found)):]
	}
	return ctx.Err()
}

// each passes on every pixel's probabilities.
func (v vision) each(ctx context.Context, f kernel.Frame, use func(pixel int, probabilities []float32)) error {
	probabilities := make([]float32, v.nets[0].Classes())
	for pixel := range f.Width * f.Height {
		x, y := pixel%f.Width, pixel/f.Width
		pattern := narrow([]float64{band(f, x, y, 0), band(f, x, y, 1), band(f, x, y, 2)})
		if v.nets[0].Features() == kernel.WindowFeatures {
			pattern = windowFeatures(f, x, y)
		}
		if err := v.nets.Predict(ctx, kernel.OnHost(pattern), probabilities, nil); err != nil {
			return err
		}
		use(pixel, probabilities)
	}
	return nil
}

func (v vision) Classify(ctx context.Context, f kernel.Frame, classes []kernel.PixelClass) error {
	return v.each(ctx, f, func(pixel int, p []float32) {
		classes[pixel] = kernel.PixelClass{Class: int32(slices.Index(p, slices.Max(p))), Confidence: slices.Max(p)}
	})
}

func (v vision) Track(ctx context.Context, f kernel.Frame, class, reach int) (kernel.Spot, error) {
	levels := kernel.Levels{Width: f.Width, Height: f.Height, Values: make([]uint8, f.Width*f.Height)}
	err := v.each(ctx, f, func(pixel int, p []float32) { levels.Values[pixel] = kernel.Level(p[class]) })
	return locate(levels, reach), err
}

func (vision) Locate(ctx context.Context, levels kernel.Levels, reach int) (kernel.Spot, error) {
	return locate(levels, reach), ctx.Err()
}

func (vision) Close() {}
