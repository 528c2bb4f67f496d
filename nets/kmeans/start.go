package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// starter returns the function that gives each restart its first centres.
func (t *trainer) starter(ctx context.Context) (func(restart int) (model.Patterns, error), error) {
	rows, err := t.rows.Filled(ctx)
	if err != nil {
		return nil, err
	}
	if t.config.RandomStart {
		return func(restart int) (model.Patterns, error) {
			return rows.Fetch(ctx, seeded.Pick(rows.Len, t.config.Clusters, t.config.Seed, restart))
		}, nil
	}
	seeds, err := t.newSample(ctx, rows)
	return func(restart int) (model.Patterns, error) { return seeds.chooseCentres(ctx, t.config, restart) }, err
}

// sample is the weighted rows among which k-means++ chooses. It takes one centre after another, each a few small
// passes, which would leave a device idle. So it runs on the host, and large data is first reduced on the device.
type sample struct {
	rows    model.Patterns
	weights []float64
	gain    float64   // for tiny values
	tiles   []float32 // the rows times gain, as simd.SquaredDistances reads them
}

// newSample takes all rows of small data. Of large data, it draws a row with a chance that grows with its squared
// distance from rough centres, so that small far clusters are there, and weighs it by the inverse of that chance.
func (t *trainer) newSample(ctx context.Context, rows codebook.Rows) (sample, error) {
	const leastRows, rowsPerCluster = 1 << 13, 16
	config := t.config
	size := max(leastRows, rowsPerCluster*config.Clusters)
	if rows.Len <= 2*size {
		return t.sampleOf(ctx, rows, seeded.Sequence(rows.Len), slices.Repeat([]float64{1}, rows.Len))
	}
	even, err := t.sampleOf(ctx, rows, seeded.Pick(rows.Len, size/4, config.Seed, -1), slices.Repeat([]float64{1}, size/4))
	if err != nil {
		return sample{}, err
	}
	rough, err := even.chooseCentres(ctx, config, -1)
	if err != nil {
		return sample{}, err
	}
	drawn, err := draw(codebook.Nearest(ctx, t.backend, kernel.Euclidean, rough, rows), rows, size, config.Seed)
	if err != nil {
		return sample{}, err
	}
	chosen, weights := make([]int, len(drawn)), make([]float64, len(drawn))
	for i, row := range drawn {
		chosen[i], weights[i] = row.Row, 1/row.Chance
	}
	return t.sampleOf(ctx, rows, chosen, weights)
}

type drawnRow struct {
	Row    int
	Chance float64
}

// draw takes about size rows, over all ranks.
func draw(each codebook.EachWinner, rows codebook.Rows, size int, seed uint64) (drawn []drawnRow, _ error) {
	total := []float64{math.SmallestNonzeroFloat64}
	if err := each(func(_ int, found []kernel.Nearest) {
		for _, nearest := range found {
			total[0] += squared(nearest)
		}
	}); err != nil {
		return nil, err
	}
	if err := rows.Ranks.AllReduce(total); err != nil {
		return nil, err
	}
	random, row := uniform(seed, -2), 0
	if err := each(func(first int, found []kernel.Nearest) {
		for ; row < first; row++ { // the draws of the ranks before
			random()
		}
		for _, nearest := range found {
			if chance := min(1, float64(size)/2*(1/float64(rows.Len)+squared(nearest)/total[0])); random() < chance {
				drawn = append(drawn, drawnRow{row, chance})
			}
			row++
		}
	}); err != nil {
		return nil, err
	}
	return ranks.Concat(rows.Ranks, drawn)
}

func (t *trainer) sampleOf(ctx context.Context, all codebook.Rows, chosen []int, weights []float64) (sample, error) {
	const tile = simd.TileRows
	rows, err := all.Fetch(ctx, chosen)
	if err != nil {
		return sample{}, err
	}
	for i := 0; t.rowWeights != nil && i < len(chosen); i++ {
		weights[i] *= t.rowWeights[chosen[i]]
	}
	s := sample{rows, weights, model.Magnification(0, rows), make([]float32, (rows.Rows+tile-1)/tile*tile*rows.Features)}
	for i := range rows.Rows {
		for j, v := range s.query(i) {
			s.tiles[(i/tile*rows.Features+j)*tile+i%tile] = v
		}
	}
	return s, nil
}

func (s sample) query(row int) []float32 {
	return model.Times(s.rows.Row(row)[:s.rows.Features], s.gain)
}

// uniform returns a source of values from 0 up to 1.
func uniform(seed uint64, stream int) func() float64 {
	signed := seeded.Uniform(seed, stream)
	return func() float64 { return (signed() + 1) / 2 }
}

// trial is a row as the next centre.
type trial struct {
	row     int
	squares []float32 // each row's distance from its nearest centre, with this one
	inertia float64
}

// chooseCentres is greedy k-means++: it draws 2 + ln K rows, each with a chance in proportion to its squared distance
// from the centres so far, and takes the one that leaves the lowest inertia.
func (s sample) chooseCentres(ctx context.Context, config Config, restart int) (model.Patterns, error) {
	padded, random := len(s.tiles)/s.rows.Features, uniform(config.Seed, restart)
	squares, cumulative := slices.Repeat([]float32{math.MaxFloat32}, padded), floats.CumSum(make([]float64, s.rows.Rows), s.weights)
	trials, chosen := make([]trial, 2+int(math.Log(float64(config.Clusters)))), make([]int, config.Clusters)
	for i := range trials {
		trials[i].squares = make([]float32, padded)
	}
	for centre := range chosen {
		tried := trials
		if centre == 0 {
			tried = trials[:1]
		}
		for i := range tried {
			target := random() * cumulative[len(cumulative)-1]
			tried[i].row = sort.Search(len(cumulative)-1, func(row int) bool { return cumulative[row] > target })
		}
		if err := parallel.For(ctx, len(tried), len(s.tiles)/4+padded, func(from, to int) {
			for i := from; i < to; i++ {
				s.try(&tried[i], squares)
			}
		}); err != nil {
			return model.Patterns{}, err
		}
		best := slices.MinFunc(tried, func(a, b trial) int { return cmp.Compare(a.inertia, b.inertia) })
		chosen[centre] = best.row
		copy(squares, best.squares)
		sum := 0.0
		for row, weight := range s.weights {
			sum += weight * float64(squares[row])
			cumulative[row] = sum
		}
	}
	return s.rows.Select(chosen), nil
}

func (s sample) try(t *trial, before []float32) {
	simd.SquaredDistances(t.squares, s.query(t.row), s.tiles)
	inertia := 0.0
	for row, weight := range s.weights {
		t.squares[row] = min(t.squares[row], before[row])
		inertia += weight * float64(t.squares[row])
	}
	t.inertia = inertia
}
