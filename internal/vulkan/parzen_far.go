package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// parzenSum takes plain queries or, if they are far, each followed by its nearest row.
type parzenSum func(ctx context.Context, queries kernel.Input[float32], far bool, gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error

// estimate sums for all queries, and then again, about their nearest rows, for those past kernel.FarExponent.
func (p *parzen) estimate(ctx context.Context, sum parzenSum, queries kernel.Input[float32], gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	if err := sum(ctx, queries, false, gaussian, shares, densities); err != nil {
		return err
	}
	var left []int
	for q, density := range densities {
		if density.Nearest > kernel.FarExponent/gaussian.Rate {
			left = append(left, q)
		}
	}
	// A query's own copies come first among its neighbours, so k grows until it passes them.
	for k := min(1+oneIf(gaussian.LeaveOut), p.rows.total); len(left) > 0; k = min(8*k, p.rows.total) {
		var again []int
		for part := range slices.Chunk(left, max(1, partialValues/max(2*k, p.classes, 8*p.quads))) {
			paired, nearest, unpaired, err := p.pairWithNearest(ctx, queries, part, k, gaussian.LeaveOut)
			if err != nil {
				return err
			}
			farShares, farDensities := make([]float32, len(paired)*p.classes), make([]kernel.Density, len(paired))
			if err := sum(ctx, p.pairs(queries, paired, nearest), true, gaussian, farShares, farDensities); err != nil {
				return err
			}
			for i, q := range paired {
				copy(shares[q*p.classes:], farShares[i*p.classes:][:p.classes])
				densities[q].Relative = farDensities[i].Relative
			}
			again = append(again, unpaired...)
		}
		if k == p.rows.total {
			break
		}
		left = again
	}
	return nil
}

// pairs returns the chosen queries, each followed by its row of nearest.
func (p *parzen) pairs(queries kernel.Input[float32], chosen []int, nearest []float32) kernel.Input[float32] {
	stride := 4 * p.quads
	if queries.Scaled != nil {
		rows, padding := queries.Scaled.Select(chosen), make([]float32, queries.Scaled.TailLength())
		rows.Stride += stride
		for row := range slices.Chunk(nearest, stride) {
			rows.Tail = append(append(rows.Tail, padding...), row...)
		}
		return kernel.Input[float32]{Scaled: &rows}
	}
	pairs := make([]float32, 0, 2*len(nearest))
	for i, q := range chosen {
		pairs = append(append(pairs, queries.Values[q*stride:][:stride]...), nearest[i*stride:][:stride]...)
	}
	return kernel.OnHost(pairs)
}

// pairWithNearest gives the nearest row of each of the chosen queries, if one of its k nearest is not left out.
func (p *parzen) pairWithNearest(ctx context.Context, queries kernel.Input[float32], chosen []int, k int, leaveOut bool) (paired []int, nearest []float32, unpaired []int, _ error) {
	const copyDistance = 0x1p-63 // below it the square underflows, and a scan takes the row for a copy
	found := make([]kernel.Neighbor, len(chosen)*k)
	if err := p.Nearest(ctx, queries.Select(chosen, 4*p.quads, nil), k, found); err != nil {
		return nil, nil, nil, err
	}
	for i, q := range chosen {
		place := slices.IndexFunc(found[i*k:][:k], func(n kernel.Neighbor) bool { return !leaveOut || n.Distance >= copyDistance })
		if place < 0 {
			unpaired = append(unpaired, q)
			continue
		}
		row := make([]float32, 4*p.quads)
		copy(row, p.hostRows.Row(int(found[i*k+place].Row)))
		paired, nearest = append(paired, q), append(nearest, row...)
	}
	return paired, nearest, unpaired, nil
}
