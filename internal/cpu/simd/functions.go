package simd

import "math"

func decayOf(x float32) float32 {
	if x < -87 { // the result would be denormal
		return 0
	}
	return float32(math.Exp(float64(x)))
}

func logistic(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(max(-60, min(60, x)))))) }

// decay sets x to exp(x), for x ≤ 0.
func decay(x []float32) {
	for i, v := range x {
		x[i] = decayOf(v)
	}
}

func relu(x []float32) {
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

func sigmoid(x []float32) {
	for i, v := range x {
		x[i] = logistic(v)
	}
}

func tanh(x []float32) {
	for i, v := range x {
		x[i] = 2*logistic(2*v) - 1
	}
}

// reluSlope multiplies x by the function's slope where its result was y. So do the next two.
func reluSlope(x, y []float32) {
	for i := range x {
		if !(y[i] > 0) {
			x[i] = 0
		}
	}
}

func sigmoidSlope(x, y []float32) {
	for i := range x {
		x[i] *= y[i] * (1 - y[i])
	}
}

func tanhSlope(x, y []float32) {
	for i := range x {
		x[i] *= 1 - y[i]*y[i]
	}
}

// add adds y to x.
func add(x, y []float32) {
	for i := range x {
		x[i] += y[i]
	}
}

func addProduct(sum, x, y []float32) {
	for i := range sum {
		sum[i] += x[i] * y[i]
	}
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
