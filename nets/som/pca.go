package som

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets/internal/codebook"
)

// plane is the first two principal components of the data.
type plane struct {
	centre  []float64
	axes    [2][]float64
	spreads [2]float64 // standard deviations; 0 for an axis that the data lacks
}

// A sample of about this many values places the axes well enough for a start.
const sampleValues, leastSampleRows = 1 << 20, 16

// findPlane uses subspace iteration, which costs little however many features there are.
func findPlane(ctx context.Context, p codebook.Rows, seed uint64) (plane, error) {
	rows := min(p.Len, max(leastSampleRows, sampleValues/p.Features))
	sample, found := mat.NewDense(rows, p.Features, nil), plane{centre: make([]float64, p.Features)}
	picked, err := p.Sample(ctx, rows, seed)
	if err != nil {
		return found, err
	}
	for i := range rows {
		for j, v := range picked.Row(i)[:p.Features] {
			sample.Set(i, j, float64(v))
			found.centre[j] += float64(v) / float64(rows)
		}
	}
	for i := range rows {
		floats.Sub(sample.RawRowView(i), found.centre)
	}

	const width, iterations = 12, 16
	random, k := rand.NewPCG(seed, 0), min(width, rows, p.Features)
	basis := mat.NewDense(p.Features, k, nil)
	basis.Apply(func(int, int, float64) float64 { return float64(int64(random.Uint64())) / (1 << 63) }, basis)
	var scores, image, turn mat.Dense
	var svd mat.SVD
	for i := 0; i < iterations && (i == 0 || k < min(rows, p.Features)); i++ { // a full basis needs one
		scores.Mul(sample, basis)
		image.Mul(sample.T(), &scores)
		if ctx.Err() != nil || !svd.Factorize(&image, mat.SVDThinU) {
			return found, errors.Join(ctx.Err(), errNoPlane)
		}
		svd.UTo(basis)
	}
	scores.Mul(sample, basis)
	if !svd.Factorize(&scores, mat.SVDThinV) {
		return found, errNoPlane
	}
	svd.VTo(&turn)
	image.Mul(basis, &turn)

	for i, value := range svd.Values(nil)[:min(2, k)] {
		axis := mat.Col(nil, i, &image)
		if slices.Min(axis) < -slices.Max(axis) { // an axis has no sign of its own
			floats.Scale(-1, axis)
		}
		found.axes[i], found.spreads[i] = axis, value/math.Sqrt(float64(rows))
	}
	return found, nil
}

var errNoPlane = invalid.Errorf("the principal components were not found; start from random weights")
