package parzen

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// This file leaves out the window of the stored row that a query equals. Under its own window, no training row would look unusual.

// leastSubtracted is the least sum, in windows' peaks, from which one is subtracted. Below it too few digits would be left, and the
// other windows are summed again.
const leastSubtracted = 1.5

// leaveOwnOut fills in the leave-one-out densities and the anomalies of some rows, from the patterns and the sums that estimate left.
func (c *Classifier) leaveOwnOut(ctx context.Context, b *batch, patterns kernel.Input[float32], rows scaler.RowSubset, to answers) error {
	s := &b.Scratch
	s.lonely = s.lonely[:0]
	for i, sum := range s.sums {
		row, own := rows.Row(i), sum.Nearest == 0
		if to.own != nil {
			to.own[row] = own
		}
		switch {
		case !own:
			c.judge(to.Result, row, to.LogDensities[row], false)
		case c.rows == 1:
			c.judge(to.Result, row, math.Inf(-1), true)
		case sum.Relative >= leastSubtracted:
			c.judge(to.Result, row, c.amongOthers(kernel.Density{Relative: sum.Relative - 1}), true)
		default:
			s.lonely = append(s.lonely, i)
		}
	}
	if len(s.lonely) == 0 {
		return nil
	}
	// The kernel leaves out every equal row, and each of these queries has just one.
	lonely, window := patterns.Select(s.lonely, b.Patterns.Stride, s.lonelyPatterns), gaussian(c.sigma*c.gain)
	s.lonelyPatterns, window.LeaveOut = lonely.Values, true
	s.sums, s.lonelyShares = s.sums[:len(s.lonely)], parallel.Scratch(s.lonelyShares, len(s.lonely)*c.columns())
	if err := b.Kernel.Estimate(ctx, lonely, window, s.lonelyShares, s.sums); err != nil {
		return err
	}
	for i, sum := range s.sums {
		c.judge(to.Result, rows.Row(s.lonely[i]), c.amongOthers(sum), true)
	}
	return nil
}

func (c *Classifier) amongOthers(sum kernel.Density) float64 {
	return logDensity(sum, c.gain, c.sigma, c.rows-1, c.common.Features)
}

func (c *Classifier) judge(result *Result, row int, logDensity float64, own bool) {
	result.LeaveOneOutLogDensities[row] = logDensity
	if c.shape.Anomalies {
		result.Anomalies[row] = isAnomaly(logDensity, c.threshold, own)
	}
}
