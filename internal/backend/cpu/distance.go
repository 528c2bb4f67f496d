package cpu

import (
	"math"

	"github.com/vkann/vkann/internal/kernel"
)

// firstCloser returns the index of the first row of weights that is closer to x than
// bound, with its sum of squared or absolute differences; or else the number of rows.
// Most rows pass the bound within a few features.
func firstCloser(metric kernel.Metric, x, weights []float32, bound float32) (index int, sum float32) {
	absolute := metric == kernel.Manhattan
	for at := 0; at < len(weights); at, index = at+len(x), index+1 {
		sum = 0
		for i := 0; i < len(x) && sum < bound; i += 4 {
			a, w := (*[4]float32)(x[i:]), (*[4]float32)(weights[at+i:])
			p, q, r, s := a[0]-w[0], a[1]-w[1], a[2]-w[2], a[3]-w[3]
			if absolute {
				sum += (abs(p) + abs(q)) + (abs(r) + abs(s))
			} else {
				sum += (p*p + q*q) + (r*r + s*s)
			}
		}
		if sum < bound {
			break
		}
	}
	return index, sum
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// normalize writes v over its length, and reports whether it has any.
func normalize(to, v []float32) bool {
	squares := 0.0
	for _, value := range v {
		squares += float64(value) * float64(value)
	}
	gain := 1 / math.Sqrt(max(squares, math.SmallestNonzeroFloat64))
	for i, value := range v {
		to[i] = float32(float64(value) * gain)
	}
	return squares > 0
}
