package kernel

import "context"

// MaxClasses bounds the classes of a net that gives each a probability, and keeps a shader's loops short.
const MaxClasses = 1 << 14

// MaxTargets does the same for the targets of a regression.
const MaxTargets = 1 << 12

// GaussianKernel is the shape of a Parzen window, and how to use it.
type GaussianKernel struct {
	// Rate is 1/2σ², and a row adds exp(−Rate·d²) to its class.
	Rate float32
	// LeaveOut leaves the rows that equal a query out of its sums. Some other row must differ from it.
	LeaveOut bool
}

// FarExponent is the Rate·d² past which float32 distances no longer give the shares to three digits. For a query
// that far from every row, kernels take each exponent from the nearest row r, as Rate·Σ(w − r)(w + r − 2x).
const FarExponent = 1 << 14

// Density is a sum over all rows, as exp(−Rate·Nearest)·Relative: as one number it could underflow.
type Density struct{ Nearest, Relative float32 }

// Parzen holds rows that are sorted by class, or that have targets.
type Parzen interface {
	// Estimate gives each query's density, and each class's share of it.
	// A regression gives each target's Σ K·y / Σ K in place of the shares.
	Estimate(ctx context.Context, queries Input[float32], gaussian GaussianKernel, shares []float32, densities []Density) error
	Close()
}
