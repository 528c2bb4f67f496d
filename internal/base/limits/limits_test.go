package limits

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestProductStopsAtTheLargestInt(t *testing.T) {
	const half = math.MaxInt/2 + 1
	expect.Equal(t, []int{Product(2, 3, 7), Product(half-1, 2), Product(half, 2), Product(half, 4), Product(half, 4, 0), Product(-1, 3)},
		[]int{42, math.MaxInt - 1, math.MaxInt, math.MaxInt, 0, math.MaxInt})
}
