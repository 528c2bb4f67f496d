package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// trial scores widths on evenly spaced rows, which are sorted by class. Each is left out with its copies: beside
// those, the narrowest window would always win.
type trial struct {
	model.Stored
	resident kernel.Parzen
	targets  []target
	step     int
	queries  model.Patterns
	found    nets.Prediction // of one batch
	// furthest is the most that a row's squared distance to its nearest counts for in the likelihood. It is that between two usual
	// rows, since otherwise one outlier would draw σ out to its own distance.
	furthest float32
}

// outcome is how one width did. A lower cost is better.
type outcome struct{ sigma, cost, accuracy, r2 float64 }

func chooseSigma(ctx context.Context, backend kernel.Backend, s model.Stored, progress func(nets.Progress)) (float64, Report, error) {
	s = byClass(s)
	gain := model.Magnification(0, s.Patterns)
	s.Patterns.Values = model.Times(s.Patterns.Values, gain)
	usual := medianDistance(s.Patterns)
	if usual < narrowest { // one point: any width gives the same classes
		return 1, Report{}, nil
	}
	t, err := newTrial(backend, s)
	if err != nil {
		return 0, Report{}, err
	}
	defer t.resident.Close()
	t.furthest = float32(usual * usual)
	best, err := t.search(ctx, min(usual, mostSigma), progress)
	if sigma := allowForRepeats(best.sigma, usual, s.Patterns); err == nil && sigma != best.sigma {
		best, err = t.score(ctx, sigma)
	}
	return max(leastSigma, best.sigma/gain), Report{Tried: t.queries.Rows, Accuracy: best.accuracy, R2: best.r2}, err
}

// search halves σ until that stops helping, and then looks on either side of the best.
func (t trial) search(ctx context.Context, sigma float64, progress func(nets.Progress)) (_ outcome, err error) {
	const leastHalvings, mostHalvings, patience, refinements = 8, 40, 3, 2
	best, tries := outcome{sigma: sigma, cost: math.Inf(1)}, 0
	try := func(sigma float64) {
		var o outcome
		if err == nil {
			o, err = t.score(ctx, max(narrowest, min(mostSigma, sigma)))
		}
		// Where classes do not overlap, every narrow window is perfect. The margin keeps the widest.
		if err == nil && o.cost < best.cost-1e-5 {
			best = o
		}
		tries++
		if progress != nil {
			progress(nets.Progress{Done: tries, Total: max(tries+1, leastHalvings+2*refinements)})
		}
	}
	for ; tries < leastHalvings || tries < mostHalvings && sigma >= best.sigma/(1<<patience); sigma /= 2 {
		try(sigma)
	}
	for factor, i := math.Sqrt2, 0; i < refinements; factor, i = math.Sqrt(factor), i+1 {
		around := best.sigma
		try(around * factor)
		try(around / factor)
	}
	return best, err
}

// allowForRepeats narrows a width that suits only values never seen before. Between a few values that each repeat,
// that width spans the gaps and blurs the values themselves. It moves toward Scott's rule by the share of rows that are repeats.
func allowForRepeats(sigma, usual float64, p model.Patterns) float64 {
	distinct := len(kernel.FindCopies(p.KernelRows()).Sizes)
	if distinct == p.Rows {
		return sigma
	}
	return sigma * math.Pow(min(1, scottsRule(p, usual)/sigma), 1-float64(distinct)/float64(p.Rows))
}

// scottsRule is s·n^(−1/(d + 4)), where s² is the mean variance of the d features that vary. It passes over the outliers, which lie
// many times the usual distance from the median.
func scottsRule(p model.Patterns, usual float64) float64 {
	const outlying = 30
	centre, sums, squares, n := medianRow(p), make([]float64, p.Stride), make([]float64, p.Stride), 0.0
	for i := range p.Rows {
		if model.SquaredDistance(p.Row(i), centre) > outlying*outlying*usual*usual {
			continue
		}
		n++
		for j, v := range p.Row(i) {
			d := float64(v) - float64(centre[j])
			sums[j], squares[j] = sums[j]+d, squares[j]+d*d
		}
	}
	variance, varying := 0.0, 0.0
	for j, sum := range sums {
		if squares[j] > 0 {
			variance, varying = variance+squares[j]/n-sum*sum/(n*n), varying+1
		}
	}
	if variance <= 0 {
		return usual
	}
	return math.Sqrt(variance/varying) * math.Pow(n, -1/(varying+4))
}

// medianRow has each feature's median over some of the rows.
func medianRow(p model.Patterns) []float32 {
	const enough = 99
	rows, medians := seeded.Pick(p.Rows, min(p.Rows, enough), 1, -1), make([]float32, p.Stride)
	column := make([]float32, len(rows))
	for j := range medians {
		for i, row := range rows {
			column[i] = p.Row(row)[j]
		}
		slices.Sort(column)
		medians[j] = column[len(column)/2]
	}
	return medians
}

// medianDistance is the median over some pairs of rows that differ, or 0 if none do.
func medianDistance(p model.Patterns) float64 {
	const enough = 999
	var distances []float64
	rows := seeded.Pick(p.Rows, p.Rows, 1, -1)
	for i := 1; i < len(rows) && len(distances) < enough; i++ {
		squared := model.SquaredDistance(p.Row(rows[i]), p.Row(rows[i-1]))
		if squared > 0 {
			distances = append(distances, math.Sqrt(squared))
		}
	}
	slices.Sort(distances)
	if distances == nil {
		return 0
	}
	return distances[len(distances)/2]
}

func newTrial(backend kernel.Backend, s model.Stored) (t trial, err error) {
	const leastQueries, mostQueries, work, classWork, batchShares = 200, 4000, 1 << 31, 128, 1 << 21
	classes := max(1, len(s.Classes), len(s.Targets))
	queries := max(leastQueries, int(min(mostQueries, work/(int64(s.Patterns.Rows)*int64(kernel.Stride(s.Features))+classWork*int64(classes)))))
	t = trial{Stored: s, targets: standardise(s.Targets), step: (s.Patterns.Rows + queries - 1) / queries}
	var rows []int
	for row := 0; row < s.Patterns.Rows; row += t.step {
		rows = append(rows, row)
	}
	t.queries = s.Patterns.Select(rows)
	(&model.Shape{Scores: true, Classes: true, Probabilities: classes}).Resize(&t.found, min(len(rows), batchShares/classes))
	t.resident, err = open(backend, s, t.targets)
	return t, err
}

// score is the mean Brier score, Σ (p − truth)², which unlike accuracy is smooth; or else the mean negative log density.
// A regression's is the logarithm of the mean squared error, so that the search's margin is a share of it.
func (t trial) score(ctx context.Context, sigma float64) (outcome, error) {
	window, o, first := gaussian(sigma), outcome{sigma: sigma}, 0
	window.LeaveOut = true
	for batch := range slices.Chunk(t.queries.Values, len(t.found.Classes)*t.queries.Stride) {
		sums := make([]kernel.Density, len(batch)/t.queries.Stride)
		if err := t.resident.Estimate(ctx, kernel.OnHost(batch), window, t.found.Probabilities.Slice(0, len(sums)).Values, sums); err != nil {
			return o, err
		}
		model.Decide(&t.found, 0, len(sums))
		for i, sum := range sums {
			if t.targets != nil {
				o.cost += squaredError(t.targets, (first+i)*t.step, t.found.Probabilities.Row(i))
				continue
			}
			truth := t.Labels[(first+i)*t.step]
			if t.found.Classes[i] == truth {
				o.accuracy++
			}
			if len(t.Classes) < 2 {
				sum.Nearest = min(sum.Nearest, t.furthest)
				o.cost -= logDensity(sum, 1, sigma, t.Patterns.Rows-1, t.Features)
				continue
			}
			misses := t.found.Probabilities.Row(i)
			misses[truth]--
			for _, miss := range misses {
				o.cost += float64(miss) * float64(miss)
			}
		}
		first += len(sums)
	}
	o.cost, o.accuracy = o.cost/float64(first), o.accuracy/float64(first)
	if t.targets != nil {
		const rounding = 1e-12
		o.cost, o.r2 = math.Log(o.cost+rounding), 1-o.cost
	}
	return o, nil
}
