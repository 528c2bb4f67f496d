package results

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/internal/base/seeded"
)

// Errors measure predictions in their target's own units.
type Errors struct {
	R2   float64 `json:"r2"` // of a target that never varies: 1 if it is met, and otherwise 0
	RMSE float64 `json:"rmse"`
	MAE  float64 `json:"mae"`
}

// Fit measures a regression: by the means over its targets, and by each.
type Fit struct {
	Errors
	Targets []TargetFit `json:"targets"`
}

// TargetFit is one target's part.
type TargetFit struct {
	Name string `json:"name"`
	Errors
	// True and Predicted are of up to mostDrawn rows, taken at random.
	True      []float64 `json:"-"`
	Predicted []float64 `json:"-"`
}

const mostDrawn = 4000

// fitting gathers a Fit over the rows that have every target.
type fitting struct {
	rows    int
	targets []targetSums
	random  func() float64
}

// targetSums keeps the roots of sums of squares, which neither underflow nor overflow. The mean and the spread are Welford's.
type targetSums struct {
	TargetFit
	mean, spread, miss, absolute float64
}

func newFitting(names []string) *fitting {
	f := &fitting{random: seeded.Uniform(1, 0)}
	for _, name := range names {
		f.targets = append(f.targets, targetSums{TargetFit: TargetFit{Name: name}})
	}
	return f
}

func (p *Part) lacksTarget(row int) bool {
	return slices.ContainsFunc(p.Targets, func(column []float64) bool { return math.IsNaN(column[row]) })
}

func (f *fitting) add(part Part) {
	for row := 0; part.Targets != nil && row < part.Rows; row++ {
		if part.lacksTarget(row) {
			continue
		}
		place := f.rows
		if f.rows++; place >= mostDrawn {
			place = int((f.random() + 1) / 2 * float64(f.rows))
		}
		n := float64(f.rows)
		share := math.Sqrt((n - 1) / n)
		for t := range f.targets {
			s, truth, answer := &f.targets[t], part.Targets[t][row], part.Estimates[t][row]
			s.spread, s.mean = math.Hypot(s.spread, share*(truth-s.mean)), s.mean+(truth-s.mean)/n
			s.miss, s.absolute = math.Hypot(s.miss, answer-truth), s.absolute+math.Abs(answer-truth)
			if place < mostDrawn {
				kept := min(f.rows, mostDrawn)
				s.True, s.Predicted = lengthened(s.True, kept), lengthened(s.Predicted, kept)
				s.True[place], s.Predicted[place] = truth, answer
			}
		}
	}
}

// fit is nil if no row was judged.
func (f *fitting) fit() *Fit {
	if f.rows == 0 {
		return nil
	}
	fit, n, count := new(Fit), float64(f.rows), float64(len(f.targets))
	for _, s := range f.targets {
		s.RMSE, s.MAE = s.miss/math.Sqrt(n), s.absolute/n
		if s.miss == 0 {
			s.R2 = 1
		} else if s.spread > 0 {
			share := s.miss / s.spread
			s.R2 = max(-math.MaxFloat32, 1-share*share) // JSON has no infinity
		}
		fit.Targets = append(fit.Targets, s.TargetFit)
		fit.R2, fit.RMSE, fit.MAE = fit.R2+s.R2/count, fit.RMSE+s.RMSE/count, fit.MAE+s.MAE/count
	}
	return fit
}

func (m Measures) printFit(table io.Writer) {
	if m.Fit == nil {
		return
	}
	fmt.Fprintf(table, "r2\t%.4f\nrmse\t%.6g\nmae\t%.6g\nlabelled\t%d\n", m.R2, m.RMSE, m.MAE, m.Labelled)
	if len(m.Targets) > 1 {
		fmt.Fprint(table, "\ntarget\tr2\trmse\tmae\n")
		for _, t := range m.Targets {
			fmt.Fprintf(table, "%s\t%.4f\t%.6g\t%.6g\n", safetext.Line(t.Name), t.R2, t.RMSE, t.MAE)
		}
	}
}

// Scatter is one target's panel, for measures that have a Fit.
func Scatter(m Measures, target int) chart.Scatter {
	t, rows := m.Targets[target], fmt.Sprint(m.Labelled, " rows")
	if len(t.True) < m.Labelled {
		rows = fmt.Sprintf("%d of %s drawn", len(t.True), rows)
	}
	return chart.Scatter{Title: t.Name, Subtitle: fmt.Sprintf("R² %.3f, RMSE %.4g; %s", t.R2, t.RMSE, rows), True: t.True, Predicted: t.Predicted}
}
