package bench

import (
	"fmt"
	"math"
	"reflect"

	"github.com/vkann/vkann/nets"
)

func agree(what string, got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the %s differ from the reference's", what)
	}
	return nil
}

func near[T float32 | float64](what string, got, want []T, tolerance float64) error {
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= tolerance*max(1, math.Abs(float64(w)))) {
			return fmt.Errorf("the %s differ from the reference's: value %d is %g, not %g", what, i, got[i], w)
		}
	}
	return nil
}

// sampleOf returns about count of a matrix's rows, evenly spread.
func sampleOf(x nets.Matrix, count int) nets.Matrix {
	sample := nets.Matrix{Cols: x.Cols}
	for row := 0; row < x.Rows; row += max(1, x.Rows/count) {
		sample.Rows, sample.Values = sample.Rows+1, append(sample.Values, x.Row(row)...)
	}
	return sample
}
