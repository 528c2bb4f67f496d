package metrics

import (
	"math"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets/internal/model"
)

// Errors measure predictions in their target's own units.
type Errors struct {
	R2   float64 `json:"r2"` // of a target that never varies: 1 if it is met, and otherwise 0
	RMSE float64 `json:"rmse"`
	MAE  float64 `json:"mae"`
}

// Fit measures a regression on the rows that have every target. Its own Errors are the means over the targets.
type Fit struct {
	Errors
	Targets []TargetFit `json:"targets"`
}

// TargetFit measures one target.
type TargetFit struct {
	Name string `json:"name"`
	Errors
	// True and Predicted hold up to 4,000 rows, taken at random, for a scatter plot.
	True      []float64 `json:"-"`
	Predicted []float64 `json:"-"`
}

// regressionSums gathers a Fit.
type regressionSums struct {
	rows    int
	targets []targetSums
	scatter *seeded.Reservoir
}

// targetSums keeps the square roots of its sums of squares, which neither underflow nor overflow.
type targetSums struct {
	TargetFit
	mean          float64 // of the true values, by Welford's update
	deviationNorm float64 // √Σ(true − mean)²
	errorNorm     float64 // √Σ(predicted − true)²
	absoluteError float64 // Σ|predicted − true|
}

// newRegressionSums takes the number of rows to keep for a scatter plot.
func newRegressionSums(names []string, scatterRows int) *regressionSums {
	r := &regressionSums{scatter: seeded.NewReservoir(scatterRows)}
	for _, name := range names {
		r.targets = append(r.targets, targetSums{TargetFit: TargetFit{Name: name}})
	}
	return r
}

func (r *regressionSums) add(truths, answers model.Columns) {
	for _, row := range truths.Complete() {
		r.rows++
		n := float64(r.rows)
		share := math.Sqrt((n - 1) / n)
		place := r.scatter.Offer()
		for t := range r.targets {
			s, truth, answer := &r.targets[t], truths[t][row], answers[t][row]
			s.deviationNorm = math.Hypot(s.deviationNorm, share*(truth-s.mean))
			s.mean += (truth - s.mean) / n
			s.errorNorm = math.Hypot(s.errorNorm, answer-truth)
			s.absoluteError += math.Abs(answer - truth)
			if place == len(s.True) {
				s.True, s.Predicted = append(s.True, truth), append(s.Predicted, answer)
			} else if place >= 0 {
				s.True[place], s.Predicted[place] = truth, answer
			}
		}
	}
}

// fit is nil if no row had every target.
func (r *regressionSums) fit() *Fit {
	if r.rows == 0 {
		return nil
	}
	fit, n, count := new(Fit), float64(r.rows), float64(len(r.targets))
	for _, s := range r.targets {
		s.RMSE, s.MAE = s.errorNorm/math.Sqrt(n), s.absoluteError/n
		if s.errorNorm == 0 {
			s.R2 = 1
		} else if s.deviationNorm > 0 {
			share := s.errorNorm / s.deviationNorm
			s.R2 = max(-math.MaxFloat32, 1-share*share) // JSON has no infinity
		}
		fit.Targets = append(fit.Targets, s.TargetFit)
		fit.R2, fit.RMSE, fit.MAE = fit.R2+s.R2/count, fit.RMSE+s.RMSE/count, fit.MAE+s.MAE/count
	}
	return fit
}
