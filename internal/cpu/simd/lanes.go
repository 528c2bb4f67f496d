package simd

import "math"

// These work on cells of TileRows values: one for each of that many nets or pixels.

// spread fills a cell with each value of x.
func spread(cells, x []float32) {
	for i := range len(x) * TileRows {
		cells[i] = x[i/TileRows]
	}
}

func cell(values []float32, i int) []float32 { return values[i*TileRows:][:TileRows] }

// laneDots sets cell j of out to Σ x[i]·w[j·outStep + i·inStep], over the cells of x.
func laneDots(out, x, w []float32, outStep, inStep int) {
	clear(out)
	for j := range len(out) / TileRows {
		for i := range len(x) / TileRows {
			addProduct(cell(out, j), cell(x, i), cell(w, j*outStep+i*inStep))
		}
	}
}

// laneOuter adds to sums the product of each cell of x with each cell of y, in that order.
func laneOuter(sums, x, y []float32) {
	columns := len(y) / TileRows
	for i := range len(x) / TileRows * columns {
		addProduct(cell(sums, i), cell(x, i/columns), cell(y, i%columns))
	}
}

// laneSoftmax turns the cells of z into probabilities, and adds weight times the target's cross-entropy to a cell of losses.
func laneSoftmax(z, losses []float32, target int, weight float32) {
	for lane := range TileRows {
		most, total := z[lane], float32(0)
		for i := lane; i < len(z); i += TileRows {
			most = max(most, z[i])
		}
		short := most - z[target*TileRows+lane]
		for i := lane; i < len(z); i += TileRows {
			z[i] = decayOf(max(-50, z[i]-most)) // the floor keeps products from being denormal, and slow
			total += z[i]
		}
		for i := lane; i < len(z); i += TileRows {
			z[i] /= total
		}
		losses[lane] += weight * (short + float32(math.Log(float64(total))))
	}
}

// squaredError adds weight·½(z − target)² to the losses, and replaces each sigmoid output with its delta, times gain.
func squaredError(z, losses []float32, target, weight, gain float32) {
	for i, v := range z {
		losses[i] += weight / 2 * (v - target) * (v - target)
		z[i] = gain * (v - target) * v * (1 - v)
	}
}

func affine(x []float32, gain, shift float32) {
	for i, v := range x {
		x[i] = gain*v + shift
	}
}
