package parzen

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/vk"
)

// trial scores widths by leaving out, in turn, every so-manyth of the sorted rows.
type trial struct {
	model.Stored
	resident kernel.Parzen
	step     int
	queries  model.Patterns
}

// outcome is how one width did. A lower cost is better.
type outcome struct{ sigma, cost, accuracy float64 }

// chooseSigma halves σ from the rows' usual distance until that stops helping, and then looks on either side of the best.
func chooseSigma(ctx context.Context, backend kernel.Backend, s model.Stored, progress func(nets.Progress)) (float64, Report, error) {
	const leastHalvings, mostHalvings, patience, refinements = 8, 40, 3, 2
	s = byClass(s)
	if len(s.Classes) < 2 {
		s = distinct(s)
	}
	sigma := medianDistance(s.Patterns)
	if sigma == 0 { // one point: any width gives the same classes
		return 1, Report{}, nil
	}
	t, err := newTrial(backend, s)
	if err != nil {
		return 0, Report{}, err
	}
	defer t.resident.Close()

	best, tries := outcome{cost: math.Inf(1)}, 0
	try := func(sigma float64) {
		var o outcome
		if err == nil {
			o, err = t.score(ctx, max(leastSigma, min(mostSigma, sigma)))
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
	return best.sigma, Report{Tried: t.queries.Rows, Accuracy: best.accuracy}, err
}

// distinct drops repeated rows: their likelihood would grow without end as the window narrows.
func distinct(s model.Stored) model.Stored {
	seen := map[string]bool{}
	kept := slices.DeleteFunc(seeded.Sequence(s.Patterns.Rows), func(row int) bool {
		key := string(vk.Bytes(s.Patterns.Row(row)))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	s.Patterns, s.Labels = s.Patterns.Select(kept), s.Labels[:len(kept)]
	return s
}

// medianDistance is the median over some pairs of rows that differ, or 0 if none do.
func medianDistance(p model.Patterns) float64 {
	const enough = 999
	var distances []float64
	rows := p.Pick(p.Rows, 1)
	for i := 1; i < len(rows) && len(distances) < enough; i++ {
		squared := 0.0
		for j, v := range p.Row(rows[i]) {
			squared += math.Pow(float64(v)-float64(p.Row(rows[i-1])[j]), 2)
		}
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
	const leastQueries, mostQueries, work = 200, 4000, 1 << 31
	queries := max(leastQueries, min(mostQueries, work/len(s.Patterns.Values)))
	t = trial{Stored: s, step: (s.Patterns.Rows + queries - 1) / queries}
	var rows []int
	for row := 0; row < s.Patterns.Rows; row += t.step {
		rows = append(rows, row)
	}
	t.queries = s.Patterns.Select(rows)
	t.resident, err = backend.NewParzen(s.Features, s.Patterns.Values, s.Counts())
	return t, err
}

// score is the mean Brier score, Σ (p − truth)², which unlike accuracy is smooth; or else the mean negative log density.
func (t trial) score(ctx context.Context, sigma float64) (outcome, error) {
	shape, count := gaussian(sigma), t.queries.Rows
	shape.LeaveOut = t.step
	found, sums := model.NewClassification(nets.Matrix{Rows: count, Cols: t.queries.Stride, Values: t.queries.Values}, max(1, len(t.Classes))), make([]kernel.Density, count)
	err := t.resident.Estimate(ctx, t.queries.Values, shape, found.Probabilities.Values, sums)
	model.Decide(found, 0, count)
	o := outcome{sigma: sigma}
	for i, sum := range sums {
		truth := t.Labels[i*t.step]
		if found.Classes[i] == truth {
			o.accuracy++
		}
		if len(t.Classes) < 2 {
			o.cost -= logDensity(sum, sigma, t.Patterns.Rows-1, t.Features)
			continue
		}
		misses := found.Probabilities.Row(i)
		misses[truth]--
		for _, miss := range misses {
			o.cost += float64(miss) * float64(miss)
		}
	}
	o.cost, o.accuracy = o.cost/float64(count), o.accuracy/float64(count)
	return o, err
}
