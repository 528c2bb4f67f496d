package simd

import "math"

// These take pixels of 4 bytes, and the shift in bits of the band that they work on.

func band(out []float32, pixels []byte, shift int32) {
	for i := range out {
		out[i] = float32(pixels[4*i+int(shift/8)])
	}
}

// levels puts probabilities on a scale of 0 to 255. The length is a multiple of 8.
func levels(out []byte, p []float32) {
	for i := range out {
		out[i] = uint8(255*p[i] + 0.5)
	}
}

// slide moves each column's sum, and its sum of squares, down by a row.
func slide(sums, squares []int32, entering, leaving []byte, shift int32) {
	for i := range sums {
		in, out := int32(entering[4*i+int(shift/8)]), int32(leaving[4*i+int(shift/8)])
		sums[i], squares[i] = sums[i]+in-out, squares[i]+in*in-out*out
	}
}

// moments gives the mean and the sample standard deviation over the 7 columns of 7 that start at each place.
func moments(means, deviations []float32, sums, squares []int32) {
	for i := range means {
		var sum, square int32
		for j := i; j < i+7; j++ {
			sum, square = sum+sums[j], square+squares[j]
		}
		means[i], deviations[i] = float32(sum)/49, float32(math.Sqrt(float64(49*square-sum*sum)/(49*48)))
	}
}
