package simd

// wideSquaredDistance is Σ(x − w)² in float64. The length is a multiple of 4.
func wideSquaredDistance(x, w []float32) (sum float64) {
	for i, v := range x {
		d := float64(v) - float64(w[i])
		sum += d * d
	}
	return sum
}

// addRows adds each row to the float64 sums of its group, which are cell apart. A row's length is stride, a multiple of 4.
func addRows(groups []int32, rows []float32, stride int, sums []float64, cell int) {
	for i, group := range groups {
		sum := sums[int(group)*cell:][:stride]
		for j, v := range rows[i*stride:][:stride] {
			sum[j] += float64(v)
		}
	}
}

// addMoments adds each x − origin to its own sum, and the square of that to its sum of squares. The length is a multiple of 4.
func addMoments(x []float32, origins, sums, squares []float64) {
	for j, v := range x {
		d := float64(v) - origins[j]
		sums[j] += d
		squares[j] += float64(d * d) // the conversion forbids fusing, which only some processors do
	}
}

// weightedSum sets total to Σ factors[i]·rows[i]. The rows are as long as total, whose length is a multiple of 4.
// There is at least one factor.
func weightedSum(total, factors, rows []float64) {
	clear(total)
	for i, factor := range factors {
		for j, v := range rows[i*len(total):][:len(total)] {
			total[j] += factor * v
		}
	}
}
