// Package cpuref is the reference back end: the papers' equations in plain
// float64, on one core, with no thought for speed. The other back ends are
// tested against it. Programs reach it with nets.Open("ref").
package cpuref

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

type backend struct{}

// New returns the back end. Its methods are private to vkann.
func New() kernel.Backend { return backend{} }

func (backend) Name() string { return "ref (float64 reference)" }

func (backend) Close() error { return nil }

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func (backend) Sum(ctx context.Context, values []float32) (float32, error) {
	return float32(floats.SumCompensated(widen(values))), ctx.Err()
}

func (backend) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	i := floats.MinIdx(widen(values))
	return kernel.Extreme{Value: values[i], Index: uint32(i)}, ctx.Err()
}

func (backend) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	i := floats.MaxIdx(widen(values))
	return kernel.Extreme{Value: values[i], Index: uint32(i)}, ctx.Err()
}

func narrow(values []float64) []float32 {
	rounded := make([]float32, len(values))
	for i, v := range values {
		rounded[i] = float32(v)
	}
	return rounded
}
