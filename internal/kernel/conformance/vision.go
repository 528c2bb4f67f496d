package conformance

import (
	"errors"
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

func visionCases() (cases []Case) {
	for name, size := range map[string][2]int{"one pixel": {1, 1}, "a column": {2, 70}, "a row": {67, 2}, "tiles and strips": {131, 67}} {
		cases = append(cases, Case{"window/features/" + name, func(t trial) error { return t.windows(size[0], size[1]) }},
			Case{"window/bands/" + name, func(t trial) error { return t.bandWindows(size[0], size[1], 1+size[0]%6) }})
	}
	for name, c := range map[string]struct {
		kernel.Layers
		nets int
	}{
		"7-3-1":                     {layers(kernel.Sigmoid, true, 7, 3, 1), 1},
		"a deep ensemble":           {layers(kernel.ReLU, false, 7, 5, 4, 6, 3), 3},
		"bands and sigmoid outputs": {layers(kernel.Tanh, true, 3, 4), 2},
	} {
		cases = append(cases, Case{"window/net/" + name, func(t trial) error { return t.pixelNets(c.Layers, c.nets) }})
	}
	return append(sorted(cases), Case{"window/locate", trial.locate})
}

// frame has noise, with a flat patch and the extremes beside it.
func (t trial) frame(width, height int) kernel.Frame {
	f := kernel.Frame{Width: width, Height: height, Pixels: make([]byte, 4*width*height)}
	for i := range f.Pixels {
		switch x, y := i/4%width, i/4/width; {
		case x > 100 && y > 30:
			f.Pixels[i] = 255
		case x > 100:
			f.Pixels[i] = byte(255 * ((x + y) % 2))
		default:
			f.Pixels[i] = byte(t.random.Uint32())
		}
	}
	return f
}

func withVision[T any](t trial, nets *kernel.PixelNets, work func(kernel.Vision) (T, error)) (got, want T, _ error) {
	return withKernel(t, func(b kernel.Backend) (kernel.Vision, error) { return b.NewVision(nets) }, work)
}

// windows also checks that rows computed in two parts must equal the whole, bit for bit.
func (t trial) windows(width, height int) error {
	f, size := t.frame(width, height), kernel.WindowFeatures*width
	got, want, err := withVision(t, nil, func(v kernel.Vision) ([]float32, error) {
		whole, parts, seam := poisoned(size*height, float32(-7)), poisoned(size*height, float32(-7)), height/2
		return whole, errors.Join(v.Windows(t.ctx, f, 0, height, whole[:size*height]), v.Windows(t.ctx, f, seam, height, parts[size*seam:size*height]),
			v.Windows(t.ctx, f, 0, seam, parts[:size*seam]), same("the features in two parts", parts, whole))
	})
	return errors.Join(err, allNear("the features", got, want, 1e-6))
}

// bandWindows has counts with a large offset, with gaps that are scattered on the left, and most of the pixels on the right.
func (t trial) bandWindows(width, height, bands int) error {
	p := kernel.Patch{Width: width, Height: height, Bands: bands}
	for pixel := range (height + 2*kernel.WindowReach) * p.RowValues() / bands {
		gap := t.random.IntN(40) == 0 != (pixel*bands%p.RowValues() > 60*bands)
		for range bands {
			p.Values = append(p.Values, map[bool]float32{false: float32(60_000 + t.random.IntN(9)), true: kernel.Gap}[gap])
		}
	}
	got, want, err := withVision(t, nil, func(v kernel.Vision) ([]float32, error) {
		features := poisoned(width*height*p.Features(), float32(-7))
		return features, v.BandWindows(t.ctx, p, features[:width*height*p.Features()])
	})
	return errors.Join(err, allNear("the features", got, want, 2e-6))
}

func (t trial) pixelNets(l kernel.Layers, count int) error {
	nets, f := &kernel.PixelNets{Layers: l, Weights: t.weights(l, count)}, t.frame(131, 35)
	for i := range nets.Weights {
		if i%l.Parameters() < l.Features()*l.Sizes[1] {
			nets.Weights[i] /= 100
		}
	}
	got, want, err := withVision(t, nets, func(v kernel.Vision) ([]kernel.PixelClass, error) {
		classes := poisoned(f.Width*f.Height, kernel.PixelClass{Class: -7})
		return classes, v.Classify(t.ctx, f, classes[:f.Width*f.Height])
	})
	if err != nil {
		return err
	}
	flat := want[len(want)-2].Class
	found, expected, err := withVision(t, nets, func(v kernel.Vision) (kernel.Spot, error) { return v.Track(t.ctx, f, int(flat), 1) })
	// A level can round either way, and so move the start; the confidence hardly moves.
	return errors.Join(err, allNear("the confidence", []float32{found.Confidence}, []float32{expected.Confidence}, 0.004),
		alike("the classes", got, want, func(a, b kernel.PixelClass) bool { return a.Class == b.Class && near(a.Confidence, b.Confidence, 1e-5) }))
}

// disc is a bright one in a picture of levels.
type disc struct{ width, height, x, y, radius, reach int }

// locate has discs of each size, at an edge too.
func (t trial) locate() (err error) {
	for _, c := range []disc{{1, 1, 0, 0, 1, 0}, {40, 30, 0, 0, 0, 2}, {321, 200, 300, 190, 4, 2}, {90, 70, 0, 69, 9, 4}, {700, 500, 333, 251, 180, 4}} {
		err = errors.Join(err, c.locate(t))
	}
	return err
}

// locate finds the disc among faint noise and lone likely pixels.
func (c disc) locate(t trial) error {
	levels := kernel.Levels{Width: c.width, Height: c.height, Values: make([]uint8, c.width*c.height)}
	for i := range levels.Values {
		levels.Values[i] = uint8(t.random.IntN(128))
		switch {
		case math.Hypot(float64(i%c.width-c.x), float64(i/c.width-c.y)) < float64(c.radius):
			levels.Values[i] = 255
		case i%977 == 500 && c.radius > 0:
			levels.Values[i] += 128
		}
	}
	got, want, err := withVision(t, nil, func(v kernel.Vision) ([]float32, error) {
		spot, err := v.Locate(t.ctx, levels, c.reach)
		return []float32{spot.X, spot.Y, spot.Confidence}, err
	})
	return errors.Join(err, allNear("x, y and the confidence", got, want, 1e-5))
}
