package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// vision keeps its buffers from frame to frame.
type vision struct {
	*backend
	pacer  pacer
	layers kernel.Layers
	nets   int
	levels []uint32

	weights, pixels, results, peaks, spot scratch
}

func (b *backend) NewVision(nets *kernel.PixelNets) (kernel.Vision, error) {
	v := &vision{backend: b}
	s := b.newStream(context.Background(), &v.pacer)
	if nets != nil {
		weights, size := make([]float32, uniformBytes/4), nets.Parameters()
		v.layers, v.nets = nets.Layers, len(nets.Weights)/size
		for net := range v.nets {
			copy(weights[net*kernel.Stride(size):], nets.Weights[net*size:][:size])
		}
		s.upload(&v.weights, raw(weights))
	}
	return finishSetup[kernel.Vision](s, v)
}

// slideWindows runs a kernel of glsl/window.glsl on some rows, sent with those that their windows reach. Each pixel's result has the given number of words.
func (v *vision) slideWindows(s *stream, window streamKernel[windowPush], f kernel.Frame, from, to, words, class int, weights ...scratch) {
	top, bottom, rowsPerItem := max(0, from-kernel.WindowReach), min(f.Height, to+kernel.WindowReach), v.shape.windowRows
	s.upload(&v.pixels, f.Rows(top, bottom))
	s.reserve(&v.results, words*(to-from)*f.Width)
	push := windowPush{
		width: f.Width, height: bottom - top, firstRow: from - top, endRow: to - top, rowsPerItem: rowsPerItem, nets: v.nets, trackedClass: class,
	}
	window.items(f.Width*ceilDiv(to-from, rowsPerItem), rowsPerItem*(64+v.nets*v.layers.Parameters()), push,
		slices.Concat([]scratch{v.pixels}, weights, []scratch{v.results})...)
}

// inStrips fills results a strip of rows at a time.
func (v *vision) inStrips(s *stream, window streamKernel[windowPush], f kernel.Frame, from, to, words int, results []byte, weights ...scratch) error {
	strip := max(1, min(v.blockValues, maxLayerValues)/(words*f.Width))
	for first := from; first < to; first += strip {
		end := min(to, first+strip)
		v.slideWindows(s, window, f, first, end, words, 0, weights...)
		s.read(v.results, results[4*words*f.Width*(first-from):4*words*f.Width*(end-from)])
	}
	return s.finish()
}

func (v *vision) Windows(ctx context.Context, f kernel.Frame, from, to int, features []float32) error {
	s := v.newStream(ctx, &v.pacer)
	s.check(visionVariant(conformance.SmallWindows()))
	return v.inStrips(s, windowFeatures.on(s, none{}), f, from, to, kernel.WindowFeatures, raw(features))
}

func (v *vision) BandWindows(ctx context.Context, p kernel.Patch, features []float32) error {
	const readsPerItem = 2 * 49
	s, rowResults := v.newStream(ctx, &v.pacer), p.Width*p.Features()
	s.check(visionVariant(conformance.SmallBandWindows()))
	strip := max(1, min(v.blockValues, maxLayerValues)/rowResults)
	for first := 0; first < p.Height; first += strip {
		rows := min(strip, p.Height-first)
		s.upload(&v.pixels, raw(p.Values[first*p.RowValues():][:(rows+2*kernel.WindowReach)*p.RowValues()]))
		s.reserve(&v.results, rows*rowResults)
		push := windowBandsPush{width: p.Width, bands: p.Bands, items: rows * p.Width * p.Bands}
		windowBands.on(s, none{}).items(push.items, 3*readsPerItem, push, v.pixels, v.results)
		s.read(v.results, raw(features[first*rowResults:][:rows*rowResults]))
	}
	return s.finish()
}

func (v *vision) fused(s *stream, tracking bool) streamKernel[windowPush] {
	s.check(visionVariant(conformance.SmallPixelNets(v.layers, min(v.nets, 2))))
	return windowNet.on(s, windowNetConstants{smallNetConstants: netConstants(v.layers), tracking: tracking})
}

func (v *vision) Classify(ctx context.Context, f kernel.Frame, classes []kernel.PixelClass) error {
	s := v.newStream(ctx, &v.pacer)
	return v.inStrips(s, v.fused(s, false), f, 0, f.Height, 2, raw(classes), v.weights)
}

func (v *vision) Track(ctx context.Context, f kernel.Frame, class, reach int) (kernel.Spot, error) {
	s := v.newStream(ctx, &v.pacer)
	v.slideWindows(s, v.fused(s, true), f, 0, f.Height, 1, class, v.weights)
	return v.locate(s, f.Width, f.Height, reach)
}

func (v *vision) Locate(ctx context.Context, levels kernel.Levels, reach int) (kernel.Spot, error) {
	s := v.newStream(ctx, &v.pacer)
	v.levels = v.levels[:0]
	for _, level := range levels.Values {
		v.levels = append(v.levels, uint32(level))
	}
	s.upload(&v.results, raw(v.levels))
	return v.locate(s, levels.Width, levels.Height, reach)
}

func (v *vision) locate(s *stream, width, height, reach int) (kernel.Spot, error) {
	s.check(visionVariant(conformance.SmallLocate()))
	perLane := v.shape.reducePerLane
	peaks := ceilDiv(width*height, perLane*v.shape.lanes)
	push := locatePush{width: width, height: height, reach: reach, perLane: perLane, peakCount: peaks}
	spot := make([]kernel.Spot, 1)
	s.reserve(&v.peaks, 2*peaks)
	s.reserve(&v.spot, 4)
	locatePeak.on(s, none{}).groups(peaks, 16*perLane*v.shape.lanes, push, v.results, v.peaks)
	locateCentre.on(s, none{}).groups(1, stepOverhead, push, v.results, v.peaks, v.spot)
	s.read(v.spot, raw(spot))
	return spot[0], s.finish()
}

func (v *vision) Close() { closeAll(v.weights, v.pixels, v.results, v.peaks, v.spot) }
