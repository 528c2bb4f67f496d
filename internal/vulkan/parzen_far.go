package vulkan

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// parzenSum takes plain queries or, if they are far, each followed by its nearest row.
type parzenSum func(ctx context.Context, queries []float32, far bool, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error

// estimate sums for all queries, and then again, about their nearest rows, for those past kernel.FarExponent.
func (p *parzen) estimate(ctx context.Context, sum parzenSum, queries []float32, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	if err := sum(ctx, queries, false, window, shares, densities); err != nil {
		return err
	}
	var left []int
	for q, density := range densities {
		if density.Nearest > kernel.FarExponent/window.Rate {
			left = append(left, q)
		}
	}
	// A query's own copies come first among its neighbours, so k grows until it passes them.
	for k := min(1+oneIf(window.LeaveOut), p.rows.total); len(left) > 0; k = min(8*k, p.rows.total) {
		var again []int
		for part := range slices.Chunk(left, max(1, partialValues/max(2*k, p.classes, 8*p.quads))) {
			paired, nearest, unpaired, err := p.pairWithNearest(ctx, queries, part, k, window.LeaveOut)
			if err != nil {
				return err
			}
			farShares, farDensities := make([]float32, len(paired)*p.classes), make([]kernel.Density, len(paired))
			ctx, pairs := p.gather(ctx, queries, paired, nearest)
			if err := sum(ctx, pairs, true, window, farShares, farDensities); err != nil {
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

// gather returns what a kernel takes for the chosen queries, each followed by its row of after unless that is nil.
func (p *parzen) gather(ctx context.Context, queries []float32, chosen []int, after []float32) (context.Context, []float32) {
	stride, each := 4*p.quads, len(after)/max(1, len(chosen))
	if resident := inputOf(ctx, queries, stride).resident; resident != nil {
		rows, padding := resident.Select(chosen), make([]float32, resident.TailLength())
		rows.Stride += each
		for row := range slices.Chunk(after, stride) {
			rows.Tail = append(append(rows.Tail, padding...), row...)
		}
		return kernel.WithScaled(ctx, rows), nil
	}
	gathered := make([]float32, 0, len(chosen)*(stride+each))
	for i, q := range chosen {
		gathered = append(append(gathered, queries[q*stride:][:stride]...), after[i*each:][:each]...)
	}
	return ctx, gathered
}

// pairWithNearest gives the nearest row of each of the chosen queries, if one of its k nearest is not left out.
func (p *parzen) pairWithNearest(ctx context.Context, queries []float32, chosen []int, k int, leaveOut bool) (paired []int, nearest []float32, unpaired []int, _ error) {
	const copyDistance = 0x1p-63 // below it the square underflows, and a scan takes the row for a copy
	ctx, gathered := p.gather(ctx, queries, chosen, nil)
	found := make([]kernel.Neighbor, len(chosen)*k)
	if err := p.Nearest(ctx, gathered, k, found); err != nil {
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
