package codebook

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/stream"
)

// streamed stands in for the values of rows that are read again for each pass, or are on other ranks.
type streamed struct {
	survey   *stream.Survey
	table    *stream.Table[float32]
	extremes model.Patterns // two rows that bound them
	fill     []float32      // if set, for the gaps
}

func (c *Codebook) takeStream(ctx context.Context, survey *stream.Survey, metric kernel.Metric) (_ Rows, err error) {
	s, scaling := &streamed{survey: survey, extremes: unitExtremes(c.Features)}, c.CloneScaling()
	rows := Rows{Patterns: model.Patterns{Rows: survey.Rows, Features: c.Features, Stride: kernel.Stride(c.Features)}, Gaps: survey.HasGaps(), streamed: s}
	if rows.Gaps && metric == kernel.Cosine {
		return Rows{}, errNoDirection
	}
	if ends := model.NewPatterns(2, c.Features); scaling.Method != nets.Unit && ends.ScaleWithGaps(ctx, scaling, survey.Extremes(), model.From(0)) == nil {
		s.extremes = ends // a value out of range is reported later, with its row
	}
	s.table, err = stream.NewTable(survey, rows.Stride, survey.Own().Rows, func(ctx context.Context, to []float32, batch nets.Data, _ int) ([]float32, error) {
		first := len(to)
		to = slices.Grow(to, batch.Rows*rows.Stride)[:first+batch.Rows*rows.Stride] // nothing ever writes the padding
		return to, rows.block(to[first:]).ScaleWithGaps(ctx, scaling, batch.Matrix, model.From(0))
	})
	return rows, err
}

// block wraps some of the rows' values.
func (r Rows) block(values []float32) Rows {
	return Rows{Patterns: model.Patterns{Values: values, Rows: len(values) / r.Stride, Features: r.Features, Stride: r.Stride}, Gaps: r.Gaps}
}

// Streamed reports whether the rows come from a stream.
func (r Rows) Streamed() bool { return r.streamed != nil }

// Ranks are the processes that hold the rows.
func (r Rows) Ranks() ranks.Group {
	if r.streamed == nil {
		return ranks.OrAlone(nil)
	}
	return r.streamed.survey.Ranks
}

// Close removes any temporary file.
func (r Rows) Close() {
	if r.streamed != nil {
		r.streamed.table.Close()
	}
}

// eachBlock gives this rank's rows in order, with the number of each block's first.
func (r Rows) eachBlock(ctx context.Context, use func(first int, block Rows) error) error {
	if r.streamed == nil {
		return use(0, r)
	}
	return r.streamed.table.Each(ctx, func(first int, values []float32) error {
		block := r.block(values)
		if r.streamed.fill != nil {
			block.Patterns = filled(block.Patterns, r.streamed.fill)
		}
		return use(first, block)
	})
}

// Epoch gives one process's rows, a block at a time, with the order to present each block in.
func (r Rows) Epoch(ctx context.Context, shuffle bool, seed uint64, epoch int, use func(block Rows, order []int) error) error {
	if !shuffle || r.streamed == nil {
		return r.eachBlock(ctx, func(_ int, block Rows) error {
			order := seeded.Sequence(block.Rows)
			if shuffle {
				seeded.Shuffle(order, seed, epoch)
			}
			return use(block, order)
		})
	}
	var order []int
	return r.streamed.table.Shuffled(ctx, seed, epoch, 1, func(w stream.Window[float32]) error {
		order = order[:0]
		for _, row := range w.Order {
			order = append(order, int(row))
		}
		return use(r.block(w.Values), order)
	})
}

// fetchStreamed takes one pass, and gives every rank all of the rows.
func (r Rows) fetchStreamed(ctx context.Context, rows []int) (model.Patterns, error) {
	places := seeded.Sequence(len(rows))
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	next, _ := slices.BinarySearchFunc(places, r.streamed.table.First, func(place, row int) int { return cmp.Compare(rows[place], row) })
	var own []float32
	if err := r.eachBlock(ctx, func(first int, block Rows) error {
		for ; next < len(places) && rows[places[next]] < first+block.Rows; next++ {
			own = append(own, block.Row(rows[places[next]]-first)...)
		}
		return nil
	}); err != nil {
		return model.Patterns{}, err
	}
	sorted, err := ranks.Concat(r.Ranks(), own)
	fetched := model.NewPatterns(len(rows), r.Features)
	for i := range len(sorted) / r.Stride {
		copy(fetched.Row(places[i]), sorted[i*r.Stride:])
	}
	return fetched, err
}

// overStream is a map whose batch epochs take a stream's rows, on every rank, in place of their patterns.
type overStream struct {
	kernel.SOM
	config kernel.SOMConfig
	rows   Rows
	sums   []float64
}

func (m *overStream) Batch(ctx context.Context, _ []float32, radii []float64, done func() error) error {
	m.sums = make([]float64, m.config.Units()*m.config.Cell(m.rows.Gaps))
	for _, radius := range radii {
		clear(m.sums)
		if err := m.rows.eachBlock(ctx, func(_ int, block Rows) error { return m.AddSums(ctx, block.Values, m.sums) }); err != nil {
			return err
		}
		if err := m.rows.Ranks().AllReduce(m.sums); err != nil {
			return err
		}
		if err := m.Update(ctx, m.sums, radius); err != nil {
			return err
		}
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

func (m *overStream) Hits() (hits []int, _ error) {
	for cell := range slices.Chunk(m.sums, m.config.Cell(m.rows.Gaps)) {
		hits = append(hits, int(cell[m.config.Features]))
	}
	return hits, nil
}
