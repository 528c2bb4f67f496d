package cpu

import (
	"context"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// vision classifies pixels, one in each vector lane. It takes each run of pixels from features to probabilities while the run is in
// the cache.
type vision struct {
	kernel.PixelNets
	clock     *kernel.Clock
	scratches sync.Pool
	levels    []uint8
}

// visionScratch is one worker's working memory.
type visionScratch struct {
	*slidingWindow
	values        [][]float32 // of each layer of a net, with a cell of ones
	votes, losses []float32
	levels        []uint8
}

func (b backend) NewVision(nets *kernel.PixelNets) (kernel.Vision, error) {
	if nets == nil {
		return &vision{clock: b.clock}, nil
	}
	return &vision{clock: b.clock, PixelNets: *nets}, nil
}

func (v *vision) scratch(width, features int) *visionScratch {
	r, reusable := v.scratches.Get().(*visionScratch)
	if reusable && r.width == width && len(r.features) == (features+1)*tileRows {
		return r
	}
	r = &visionScratch{slidingWindow: newSlidingWindow(width, features), losses: make([]float32, tileRows), levels: make([]uint8, tileRows)}
	if v.Sizes != nil {
		r.votes = make([]float32, v.Results()*tileRows)
		for _, size := range v.Sizes[1:] {
			r.values = append(r.values, withOnes(size))
		}
	}
	return r
}

func (v *vision) walk(ctx context.Context, f kernel.Frame, from, to, features int, use func(r *visionScratch, pixel, count int)) error {
	const strip = 32
	return parallel.For(ctx, ceilDiv(to-from, strip), 8*strip*f.Width, func(first, end int) {
		r := v.scratch(f.Width, features)
		defer v.scratches.Put(r)
		r.walk(f, from+first*strip, min(to, from+end*strip), func(pixel, count int) { use(r, pixel, count) })
	})
}

func (v *vision) Windows(ctx context.Context, f kernel.Frame, from, to int, features []float32) error {
	defer v.clock.Computing()()
	return v.walk(ctx, f, from, to, kernel.WindowFeatures, func(r *visionScratch, pixel, count int) {
		for lane := range count {
			tiles{values: r.features, features: kernel.WindowFeatures}.get(lane, features[(pixel-from*f.Width+lane)*kernel.WindowFeatures:])
		}
	})
}

func inCells(values []float32) panels { return panels{values, panelWidth, tileRows} }

// vote fills the scratch's votes from its features, in the first panelWidth lanes or in all tileRows.
func (v *vision) vote(r *visionScratch, lanes int) {
	clear(r.votes)
	nets := 0
	for weights := v.Weights; len(weights) > 0; nets++ {
		x := inCells(r.features)
		for i, values := range r.values {
			inputs, outputs, hidden, y := v.Sizes[i]+1, v.Sizes[i+1], i < len(r.values)-1, inCells(values)
			if hidden && lanes < tileRows { // the cells are shorter, so the bias's cell of ones moves up
				y.row = lanes
				copy(values[outputs*lanes:][:lanes], values[outputs*tileRows:])
			}
			multiply(y, zeros, operand{weights, 1, outputs}, x, outputs, lanes, inputs)
			if hidden {
				activate(v.Activation, y.head(outputs))
			}
			x, weights = y, weights[inputs*outputs:]
		}
		v.addProbabilities(r, x.head(v.Outputs()))
	}
	if nets > 1 {
		simd.Affine(r.votes, 1/float32(nets), 0)
	}
}

func (v *vision) addProbabilities(r *visionScratch, z []float32) {
	switch {
	case v.Linear: // the sums are the results
	case !v.Squared:
		simd.LaneSoftmax(z, r.losses, 0, 0)
	case len(z) == tileRows:
		simd.Sigmoid(z)
		simd.Add(r.votes[tileRows:], z)
		simd.Affine(z, -1, 1)
	default:
		simd.Sigmoid(z)
		clear(r.spare)
		for cell := range slices.Chunk(z, tileRows) {
			simd.Add(r.spare, cell)
		}
		for i := range z {
			z[i] /= r.spare[i%tileRows]
		}
	}
	simd.Add(r.votes[:len(z)], z)
}

func (v *vision) Classify(ctx context.Context, f kernel.Frame, classes []kernel.PixelClass) error {
	defer v.clock.Computing()()
	return v.walk(ctx, f, 0, f.Height, v.Features(), func(r *visionScratch, pixel, count int) {
		v.vote(r, tileRows)
		found := classes[pixel:][:count]
		clear(found)
		for class := range int32(len(r.votes) / tileRows) {
			for lane, p := range r.votes[class*tileRows:][:len(found)] {
				if p > found[lane].Confidence {
					found[lane] = kernel.PixelClass{Class: class, Confidence: p}
				}
			}
		}
	})
}

func (v *vision) Track(ctx context.Context, f kernel.Frame, class, reach int) (kernel.Spot, error) {
	defer v.clock.Computing()()
	v.levels = slices.Grow(v.levels[:0], f.Width*f.Height)[:f.Width*f.Height]
	if err := v.walk(ctx, f, 0, f.Height, v.Features(), func(r *visionScratch, pixel, count int) {
		v.vote(r, tileRows)
		simd.Levels(r.levels, r.votes[class*tileRows:])
		copy(v.levels[pixel:][:count], r.levels)
	}); err != nil {
		return kernel.Spot{}, err
	}
	return v.Locate(ctx, kernel.Levels{Width: f.Width, Height: f.Height, Values: v.levels}, reach)
}

func (*vision) Locate(ctx context.Context, levels kernel.Levels, reach int) (kernel.Spot, error) {
	return locate(levels, reach), ctx.Err()
}

func (*vision) Close() {}
