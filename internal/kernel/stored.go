package kernel

import "context"

// MaxClasses bounds the classes of a net that gives each a probability, and keeps a shader's loops short.
const MaxClasses = 1 << 14

// GaussianKernel is the shape of a Parzen window, and how to use it.
type GaussianKernel struct {
	// Rate is 1/2σ², and a row adds exp(−Rate·d²) to its class.
	Rate float32
	// LeaveOut, if positive, says that query i is row i·LeaveOut, and leaves that row out of its sums.
	LeaveOut int
}

// Density is a sum over all rows, as exp(−Rate·Nearest)·Relative: as one number it could underflow.
type Density struct{ Nearest, Relative float32 }

// Parzen holds rows that are sorted by class.
type Parzen interface {
	// Estimate gives each query's density, and each class's share of it.
	Estimate(ctx context.Context, queries []float32, window GaussianKernel, shares []float32, densities []Density) error
	Close()
}

// Neighbor is a row and its squared distance.
type Neighbor struct {
	Squared float32
	Row     int32
}

// KNN holds at least k rows.
type KNN interface {
	// Nearest gives k neighbours for each query, nearest first.
	Nearest(ctx context.Context, queries []float32, k int, found []Neighbor) error
	Close()
}
