package cpu

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// narrowMLP classifies rows with few features, such as a scene's pixels, into few classes. It puts one row in each vector lane, as
// vision does with pixels. No lanes are then wasted on padding the outputs, and the softmax is vectorised too.
type narrowMLP struct{ nets *vision }

// isNarrow reports whether narrowMLP is faster: transposing the rows must cost less than it saves, and a tile's layers must fit the
// cache. Nets of up to three features are excluded. narrowMLP rounds in another order, which would change the class maps of pictures,
// and each colour is classified only once anyway.
func isNarrow(l kernel.Layers) bool {
	const colorBands, mostFeatures, mostUnits = 3, 32, 256
	return !l.Squared && l.Features() > colorBands && l.Features() <= mostFeatures && l.Outputs() <= panelWidth && slices.Max(l.Sizes) <= mostUnits
}

func (m narrowMLP) Share() func() kernel.MLP { return func() kernel.MLP { return m } }

func (m narrowMLP) Predict(ctx context.Context, patterns kernel.Input[float32], probabilities []float32, _ *kernel.Pending) error {
	defer m.nets.clock.Computing()()
	count, cost := ceilDiv(len(patterns.Values)/kernel.Stride(m.nets.Features()), tileRows), tileRows*len(m.nets.Weights)/32
	if !parallel.Small(count, cost) {
		return parallel.For(ctx, count, cost, func(from, to int) { m.predictTiles(patterns.Values, probabilities, from, to) })
	}
	m.predictTiles(patterns.Values, probabilities, 0, count)
	return ctx.Err()
}

func (m narrowMLP) predictTiles(patterns, probabilities []float32, from, to int) {
	v := m.nets
	features, stride, classes := v.Features(), kernel.Stride(v.Features()), v.Results()
	count, r := len(patterns)/stride, v.scratch(0, features)
	defer v.scratches.Put(r)
	for first := from * tileRows; first < min(count, to*tileRows); first += tileRows {
		rows := min(tileRows, count-first)
		transpose(r.features, tileRows, patterns[first*stride:], stride, rows, features)
		if rows <= panelWidth {
			v.vote(r, panelWidth)
		} else {
			v.vote(r, tileRows)
		}
		transpose(probabilities[first*classes:], classes, r.votes, tileRows, classes, rows)
	}
}

// transpose copies rows × cols of a matrix, four rows at a time. Each matrix comes with the distance between its rows.
func transpose(to []float32, toRow int, from []float32, fromRow, rows, cols int) {
	i := 0
	for ; i+4 <= rows; i += 4 {
		a, b, c, d := from[i*fromRow:][:cols], from[(i+1)*fromRow:][:cols], from[(i+2)*fromRow:][:cols], from[(i+3)*fromRow:][:cols]
		for j := range a {
			four := (*[4]float32)(to[j*toRow+i:])
			four[0], four[1], four[2], four[3] = a[j], b[j], c[j], d[j]
		}
	}
	for ; i < rows; i++ {
		for j, v := range from[i*fromRow:][:cols] {
			to[j*toRow+i] = v
		}
	}
}

func (narrowMLP) Close() {}
