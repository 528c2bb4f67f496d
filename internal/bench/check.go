package bench

import (
	"fmt"
	"math"
	"reflect"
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

// sampled returns about so many of a matrix's rows, evenly spread.
func sampled(values []float32, cols, count int) (sample []float32) {
	rows := len(values) / cols
	for row := 0; row < rows; row += max(1, rows/count) {
		sample = append(sample, values[row*cols:][:cols]...)
	}
	return sample
}
