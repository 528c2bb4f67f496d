package scaling

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Ranges describes each feature's finite values in some rows. It is quicker to find than [Totals], and its sums have only the digits of float32.
type Ranges struct {
	// Least is above Greatest if a feature has no values.
	Least, Greatest []float32
	Sums            []float64
	Counts          []int
}

// RangesOf takes rows in memory.
func RangesOf(x nets.Matrix) *Ranges {
	// Narrow rows are taken many at a time, as one long row.
	const runValues = 512
	cols, infinity := x.Cols, float32(math.Inf(1))
	run := cols * max(1, min(x.Rows, runValues/cols))
	least, greatest, sums := slices.Repeat([]float32{infinity}, run), slices.Repeat([]float32{-infinity}, run), make([]float32, run)
	for values := range slices.Chunk(x.Values, run) {
		simd.Accumulate(values, least, greatest, sums)
	}
	r := &Ranges{least[:cols], greatest[:cols], make([]float64, cols), slices.Repeat([]int{x.Rows}, cols)}
	for j := range cols {
		for lane := j; lane < run; lane += cols {
			r.Least[j], r.Greatest[j], r.Sums[j] = min(r.Least[j], least[lane]), max(r.Greatest[j], greatest[lane]), r.Sums[j]+float64(sums[lane])
		}
		if !scaler.Finite(float32(r.Sums[j])) {
			r.passOverGaps(x, j)
		}
	}
	return r
}

// passOverGaps describes one feature again, value by value.
func (r *Ranges) passOverGaps(x nets.Matrix, j int) {
	least, greatest, sum, count := float32(math.Inf(1)), float32(math.Inf(-1)), 0.0, 0
	for i := j; i < len(x.Values); i += x.Cols {
		if v := x.Values[i]; scaler.Finite(v) {
			least, greatest, sum, count = min(least, v), max(greatest, v), sum+float64(v), count+1
		}
	}
	r.Least[j], r.Greatest[j], r.Sums[j], r.Counts[j] = least, greatest, sum, count
}
