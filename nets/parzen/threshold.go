package parzen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// The rows that are left out in turn: all of small data, and otherwise enough for expectedAnomalies of them to fall below the threshold.
const leastLeftOut, expectedAnomalies = 50_000, 500

// isAnomaly compares in float32, as the densities are printed, so that a row on the threshold is none on any device. Own says that
// the row is a stored one. The threshold may then be that very row's density, summed in another order, so rounding is allowed for.
func isAnomaly(logDensity, threshold float64, own bool) bool {
	if own {
		threshold -= 2e-5 + 1e-6*math.Abs(threshold)
	}
	return float32(logDensity) < float32(threshold)
}

// widestGap bounds how far the threshold may lie below the first row above it. The row below may be an outlier at any depth.
const widestGap = 20

// findThreshold is the Contamination quantile of the rows' log densities, each among all the other rows.
func findThreshold(ctx context.Context, backend kernel.Backend, s model.Stored, config Config) (float64, error) {
	if s.Patterns.Rows < 2 {
		return 0, invalid.Errorf("contamination needs 2 rows or more, since each is compared with the others")
	}
	count := int(min(float64(s.Patterns.Rows), max(leastLeftOut, expectedAnomalies/config.Contamination)))
	densities, err := leaveOneOut(ctx, backend, s, seeded.Pick(s.Patterns.Rows, count, 1, -1), config)
	if err != nil {
		return 0, err
	}
	slices.Sort(densities)
	below, share := math.Modf(config.Contamination * float64(count-1)) // between two rows, as NumPy's quantile
	high := densities[int(below)+1]
	low := max(densities[int(below)], high-widestGap)
	return low + share*(high-low), nil
}

func leaveOneOut(ctx context.Context, backend kernel.Backend, s model.Stored, rows []int, config Config) ([]float64, error) {
	const batchRows = 1 << 13
	all := s.Patterns
	gain := model.Magnification(config.Sigma, all)
	all.Values = model.Times(all.Values, gain)
	logOf := func(sum kernel.Density) float64 { return logDensity(sum, gain, config.Sigma, all.Rows-1, s.Features) }
	equal := kernel.FindCopies(all.KernelRows())
	if len(equal.Sizes) == 1 {
		return slices.Repeat([]float64{logOf(kernel.Density{Relative: float32(all.Rows - 1)})}, len(rows)), nil
	}
	resident, err := backend.NewParzen(all.KernelRows(), []int{all.Rows})
	if err != nil {
		return nil, err
	}
	defer resident.Close()
	window := gaussian(config.Sigma * gain)
	window.LeaveOut = true
	var densities []float64
	for batch := range slices.Chunk(rows, batchRows) {
		sums := make([]kernel.Density, len(batch))
		if err := resident.Estimate(ctx, kernel.OnHost(all.Select(batch).Values), window, make([]float32, len(batch)), sums); err != nil {
			return nil, err
		}
		for i, row := range batch { // the kernel has left out the row's copies too
			ofCopies := kernel.Density{Relative: float32(equal.Sizes[equal.Groups[row]] - 1)}
			densities = append(densities, floats.LogSumExp([]float64{logOf(sums[i]), logOf(ofCopies)}))
		}
		if config.Progress != nil {
			config.Progress(nets.Progress{Done: len(densities), Total: len(rows)})
		}
	}
	return densities, nil
}
