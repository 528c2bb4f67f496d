package codebook

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Rows are the scaled data of one training run.
type Rows struct {
	Store
	// Len counts the rows of every rank.
	Len, Features, Stride int
	Gaps                  bool
	Ranks                 ranks.Group
	// ListWinners has a [Tally] of them list each one's winner.
	ListWinners bool

	bounds model.Patterns // rows that span the same range
	fill   []float32      // if set, each feature's value for its gaps
}

// Store is where the scaled rows are: all at hand, on the host or on the device, or in a stream's table.
type Store interface {
	// Epoch gives this rank's rows a block at a time, with the order to present each block in.
	Epoch(ctx context.Context, shuffle bool, seed uint64, epoch int, use func(block Block, order []int) error) error
	// Batch is the kernel's, over all the rows of every rank. After each epoch, done may ask for the hits.
	Batch(ctx context.Context, resident kernel.SOM, config kernel.SOMConfig, radii []float64, done func(hits Hits) error) error
	// Close removes any temporary file.
	Close()

	// each gives this rank's rows in order, with the number of each block's first row among all ranks'.
	each(ctx context.Context, use func(first int, block Block) error) error
	// eachWithData gives the same rows, with the data that has their labels and targets.
	eachWithData(ctx context.Context, use func(block Block, data nets.Data) error) error
	// fetch returns the values of the listed rows, to every rank.
	fetch(ctx context.Context, rows []int) ([]float32, error)
}

// Block is some of the rows, as a kernel takes them.
type Block struct {
	kernel.Input[float32]
	Len int
	// Borrowed says that its memory is reused once the function that was given it returns.
	Borrowed bool
}

// Hits gives the number of rows that each unit won in the epoch that just ended.
type Hits func() ([]int, error)

// Take scales the input, and adds its classes and its bounds to the codebook's.
func (c *Codebook) Take(ctx context.Context, in model.Input, metric kernel.Metric) (Rows, error) {
	inRange := c.FittedInRange()
	moved, err := c.AddClasses(in.Labels())
	if err := cmp.Or(err, c.Cover(ctx, in.Rows, in.Data.Schema)); err != nil {
		return Rows{}, err
	}
	c.Votes = c.Votes.Renumbered(moved)
	return c.scaled(ctx, in, metric, inRange)
}

// Scaled is Take without adding anything.
func (c *Codebook) Scaled(ctx context.Context, in model.Input, metric kernel.Metric) (Rows, error) {
	return c.scaled(ctx, in, metric, false)
}

func (c *Codebook) scaled(ctx context.Context, in model.Input, metric kernel.Metric, inRange bool) (r Rows, err error) {
	all := &scaler.Training{Buffer: scaler.Buffer[float32]{Scaler: c.Scaler(true)}, InRange: inRange}
	r = Rows{Len: in.Len(), Features: c.Features, Stride: all.Stride, Ranks: in.Ranks()}
	if rows, isStream := in.Rows.(*model.Streamed); isStream {
		r.Gaps = rows.HasGaps()
		r.Store, err = newStreamed(rows.Survey, &all.Buffer)
	} else {
		err = in.Scale(ctx, all, scaler.RowRange(0, r.Len))
		r.Store, r.Gaps = whole{Block{Input: all.Input, Len: r.Len}, r.Stride, in.Data}, all.HasGaps
	}
	switch {
	case err != nil:
	case r.Gaps && metric == kernel.Cosine:
		err = errNoDirection
	case len(all.Values) > 0:
		r.bounds = model.Patterns{Values: all.Values, Rows: r.Len, Features: r.Features, Stride: r.Stride}
	default:
		r.bounds, err = c.scaledExtremes(ctx, in.Rows)
	}
	return r, err
}

// scaledExtremes returns two patterns that bound the rows. They are −1 and 1 under unit scaling, and if a value is out of range,
// which is reported with its row when that is scaled.
func (c *Codebook) scaledExtremes(ctx context.Context, rows model.Rows) (model.Patterns, error) {
	if c.Scaling.Method != nets.Unit {
		x, err := model.TwoExtremes(ctx, rows)
		ends := scaler.Buffer[float32]{Scaler: c.Scaler(true)}
		if err != nil || ends.FromHost(ctx, model.View(x), scaler.RowRange(0, 2)) == nil {
			return model.Patterns{Values: ends.Values, Rows: 2, Features: c.Features, Stride: ends.Stride}, err
		}
	}
	return model.Padded(slices.Concat(slices.Repeat([]float32{-1}, c.Features), slices.Repeat([]float32{1}, c.Features)), c.Features), nil
}

// RowsOf takes patterns that are scaled already, and have no gaps.
func RowsOf(p model.Patterns) Rows {
	block := Block{Input: kernel.OnHost(p.Values), Len: p.Rows}
	return Rows{Store: whole{block, p.Stride, new(nets.Data)}, Len: p.Rows, Features: p.Features, Stride: p.Stride, Ranks: ranks.OrAlone(nil), bounds: p}
}

var errNoDirection = invalid.Errorf("the data has gaps, and a row with gaps has no direction: use the euclidean or manhattan metric, or fill or skip the gaps")

// FindGaps reports whether the scaled rows of x have any.
func FindGaps(x nets.Matrix, scaled []float32, metric kernel.Metric) (bool, error) {
	gaps := x.Gaps && slices.Contains(scaled, kernel.Gap)
	if gaps && metric == kernel.Cosine {
		return false, errNoDirection
	}
	return gaps, nil
}

// Filled returns rows for finding the first weights. Fetch, Sample and [Nearest] put each feature's mean in their gaps.
func (r Rows) Filled(ctx context.Context) (Rows, error) {
	if !r.Gaps {
		return r, nil
	}
	sums := make([]float64, 2*r.Stride) // and then counts
	err := r.each(ctx, func(_ int, block Block) error {
		for i, v := range block.Values {
			if v != kernel.Gap {
				sums[i%r.Stride] += float64(v)
				sums[r.Stride+i%r.Stride]++
			}
		}
		return nil
	})
	if err == nil {
		err = r.Ranks.AllReduce(sums)
	}
	r.Gaps, r.fill = false, make([]float32, r.Stride)
	for j := range r.fill {
		r.fill[j] = float32(sums[j] / max(1, sums[r.Stride+j])) // a sample may have no value of a feature
	}
	return r, err
}

// filled returns patterns as they are, or a copy without gaps if the rows come from Filled.
func (r Rows) filled(patterns []float32) []float32 {
	if r.fill != nil {
		patterns = slices.Clone(patterns)
		for i, v := range patterns {
			if v == kernel.Gap {
				patterns[i] = r.fill[i%r.Stride]
			}
		}
	}
	return patterns
}

// Fetch copies the listed rows to the host, on every rank. For a stream it takes a pass.
func (r Rows) Fetch(ctx context.Context, rows []int) (model.Patterns, error) {
	values, err := r.fetch(ctx, rows)
	return model.Patterns{Values: r.filled(values), Rows: len(rows), Features: r.Features, Stride: r.Stride}, err
}

// Sample fetches n distinct rows at random, or all in a random order if there are fewer.
func (r Rows) Sample(ctx context.Context, n int, seed uint64) (model.Patterns, error) {
	return r.Fetch(ctx, seeded.Pick(r.Len, min(n, r.Len), seed, -1))
}
