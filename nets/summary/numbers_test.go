package summary

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestMedianEqualsThatOfSortedValues(t *testing.T) {
	source := rand.NewPCG(1, 2)
	random := rand.New(source)
	for range 2000 {
		values, distinct := make([]float64, 1+random.IntN(40)), 1+random.IntN(50)
		for i := range values {
			values[i] = float64(random.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(values))
		expect.Equal(t, median(values, source), (sorted[len(sorted)/2]+sorted[(len(sorted)-1)/2])/2)
	}
}

func TestAMeanLosesNoDigits(t *testing.T) {
	for want, values := range map[float64][]float64{0.1: {0.1, 0.1, math.NaN(), 0.1}, 1: {1e17, 3, -1e17}} {
		n := newNumbers()
		n.add(values, make([]int32, len(values)), 1)
		n.settle()
		mean, _ := n.of(0)
		expect.Equal(t, mean, want)
	}
}

// The values rise, so a sample that favoured early or late rows would be far out. Every 10,000th row is in a small cell.
func TestMediansAreExactUpToTheLimitAndThenComeFromBoundedSamples(t *testing.T) {
	for _, rows := range []int{MostExactRows, 5 * MostExactRows} {
		n, values, cells := newNumbers(), make([]float64, 1<<16), make([]int32, 1<<16)
		for first := 0; first < rows; first += len(values) {
			for i := range values {
				values[i], cells[i] = float64(first+i)+0.1, 0
				if (first+i)%10_000 == 0 {
					cells[i] = 1
				}
			}
			n.add(values, cells, 2)
			if held := n.open[0].sampled() + n.open[1].sampled(); held > MostExactRows {
				t.Fatalf("it holds %d values", held)
			}
		}
		n.settle()
		_, large := n.of(0)
		mean, small := n.of(1)
		tolerance := 2.0
		if rows > MostExactRows {
			tolerance = 0.003 * float64(rows)
		}
		expect.Within(t, tolerance, []float64{large}, float64(rows)/2)
		expect.Within(t, 1e-6, []float64{small, mean}, float64(rows/10_000*5000)+0.1, float64(rows/10_000*5000)+0.1)
		expect.Equal(t, n.smallestSample > 0, rows > MostExactRows)
	}
}
