package scaling

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/nets"
)

// Summary describes a feature's values. Least, Greatest and Mean are relative to Base, which is 0 unless the feature is precise.
type Summary struct {
	Rows                  int
	Base                  float64
	Least, Greatest, Mean float64
	Deviation             float64
}

func newSummary(base, least, greatest, origin, sum, squares float64, rows int) Summary {
	shift := sum / float64(max(1, rows))
	return Summary{rows, base, least, greatest, origin + shift, math.Sqrt(max(0, squares/float64(max(1, rows))-float64(shift*shift)))}
}

// SummariseColumn takes one or more values. A large offset or tiny values cost no digits.
func SummariseColumn(column []float64) Summary {
	differences := slices.Clone(column)
	floats.AddConst(-column[0], differences)
	f := Summary{Rows: len(column), Base: column[0], Least: slices.Min(differences), Greatest: slices.Max(differences), Mean: floats.Sum(differences) / float64(len(column))}
	floats.AddConst(-f.Mean, differences)
	f.Deviation = floats.Norm(differences, 2) / math.Sqrt(float64(len(column)))
	return f
}

// SummariseTargets describes each target over the rows that have all of them. With no such row, each summary is zero.
func SummariseTargets(targets [][]float64) []Summary {
	summaries := make([]Summary, len(targets))
	for t, column := range targets {
		complete := make([]float64, 0, len(column))
		for row, v := range column {
			if !slices.ContainsFunc(targets, func(other []float64) bool { return math.IsNaN(other[row]) }) {
				complete = append(complete, v)
			}
		}
		if len(complete) > 0 {
			summaries[t] = SummariseColumn(complete)
		}
	}
	return summaries
}

// Merge describes the values of both. Its variance is p·σf² + q·σg² + pq·δ², for shares p and q of the rows and means δ apart.
func (f Summary) Merge(g Summary) Summary {
	if f.Rows == 0 {
		return g
	} else if g.Rows == 0 {
		return f
	}
	rows, shift := f.Rows+g.Rows, g.Base-f.Base
	p, q, apart := float64(f.Rows)/float64(rows), float64(g.Rows)/float64(rows), shift+g.Mean-f.Mean
	return Summary{
		Rows: rows, Base: f.Base, Least: min(f.Least, shift+g.Least), Greatest: max(f.Greatest, shift+g.Greatest), Mean: f.Mean + float64(q*apart),
		Deviation: math.Hypot(math.Hypot(math.Sqrt(p)*f.Deviation, math.Sqrt(q)*g.Deviation), math.Sqrt(p*q)*apart),
	}
}

// isGap reports whether one of x's values is missing.
func isGap(x nets.Matrix, v float32) bool { return x.Gaps && math.IsNaN(float64(v)) }

// withoutGaps returns the rows that have a feature with remainders, and its column among them.
func withoutGaps(x nets.Matrix, feature int) (_ nets.Matrix, column int) {
	if !x.Gaps {
		return x, feature
	}
	var values []float32
	var remainders []float64
	for i, remainder := range x.Remainders[feature] {
		if v := x.Row(i)[feature]; !isGap(x, v) {
			values, remainders = append(values, v), append(remainders, remainder)
		}
	}
	return nets.Matrix{Rows: len(values), Cols: 1, Values: values, Remainders: map[int][]float64{0: remainders}}, 0
}

// Summarise describes the features of a checked matrix that has Values.
func Summarise(ctx context.Context, x nets.Matrix) (Totals, error) {
	origins := make([]float64, x.Cols) // sums about a point inside the data do not cancel
	for j := range origins {
		for i := range x.Rows {
			if v := x.Values[i*x.Cols+j]; !isGap(x, v) {
				origins[j] = float64(v)
				break
			}
		}
	}
	parts, err := inBlocks(ctx, x, func(first int, block nets.Matrix) *moments { return momentsOf(block, first, origins) })
	if err != nil {
		return Totals{}, err
	}
	all := parts[0]
	for _, part := range parts[1:] {
		all.add(part)
	}
	if all.err != nil {
		return Totals{}, all.err
	}
	t := Totals{make([]Summary, x.Cols), map[int]PreciseSummary{}}
	for j := range x.Remainders {
		t.Precise[j] = summarisePrecisely(x, j)
	}
	for j, origin := range origins {
		least, greatest := min(origin, float64(all.Least[j])), max(origin, float64(all.Greatest[j]))
		t.Features[j] = newSummary(0, least+0, greatest+0, origin, all.Sums[j], all.squares[j], all.Counts[j]) // −0 becomes 0
	}
	return t, nil
}

// summarisePrecisely describes a feature with its remainders added, relative to its first value.
func summarisePrecisely(x nets.Matrix, feature int) PreciseSummary {
	x, feature = withoutGaps(x, feature)
	if x.Rows == 0 {
		return PreciseSummary{}
	}
	base, remainders := float64(x.Values[feature]), x.Remainders[feature]
	origin := remainders[0]
	least, greatest, sum, squares := origin, origin, 0.0, 0.0
	for i, remainder := range remainders {
		v := float64(x.Row(i)[feature]) - base + remainder
		least, greatest = min(least, v), max(greatest, v)
		sum, squares = sum+(v-origin), squares+float64((v-origin)*(v-origin))
	}
	rounded := slices.ContainsFunc(remainders, func(r float64) bool { return r != 0 })
	return PreciseSummary{newSummary(base, least, greatest, origin, sum, squares, x.Rows), rounded}
}
