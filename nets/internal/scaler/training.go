package scaler

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// mostCopiedValues is the size up to which training data is scaled once, into a copy. A transform would take several times as long as
// the rest of an epoch if it were applied in each, and so is worth a larger copy.
const mostCopiedValues, mostTransformedValues = 1 << 23, 1 << 25

// Training is a buffer for all the rows of a training run. It copies only a few rows on the host. Of many, it gives the caller's own values if
// scaling would not change them, and otherwise a [kernel.Source], which scales each block again whenever that is read.
type Training struct {
	Buffer[float32]
	// HasGaps says that some pattern on the host has one.
	HasGaps bool
	// InRange, which the caller may set, says that the rows are known to pass their check. It spares a pass over them.
	InRange bool

	source *source
}

// FromHost checks all the rows, even if it leaves them to be scaled later. They must not change after that.
func (t *Training) FromHost(ctx context.Context, x Matrix, rows RowSubset) (err error) {
	x.Gaps = x.Gaps && t.takesGaps
	if rows.Count <= mostCopiedValues/t.Stride || len(t.transformed) > 0 && rows.Count <= mostTransformedValues/t.Stride {
		err = t.Buffer.FromHost(ctx, x, rows)
		t.HasGaps = x.Gaps && slices.Contains(t.Values, kernel.Gap)
		return err
	}
	t.source = &source{scaler: t.Scaler, x: x, rows: rows}
	if x.Gaps || !t.InRange {
		t.HasGaps, err = t.source.check(ctx)
	}
	t.Input = kernel.Input[float32]{Source: t.source}
	if rows.list == nil && x.Coded == nil && t.Stride == x.Cols && !t.HasGaps && t.isIdentity() {
		t.Input = kernel.OnHost(x.Values[rows.first*x.Cols:][:rows.Count*x.Cols])
	}
	return err
}

func (s *Scaling) isIdentity() bool {
	return !s.Unit && len(s.Precise)+len(s.constants)+len(s.transformed) == 0 &&
		!slices.ContainsFunc(s.Offset, func(v float64) bool { return v != 0 }) && !slices.ContainsFunc(s.Span, func(v float64) bool { return v != 1 })
}

// Tail returns the values of pattern i that follow its features, for the caller to set.
func (t *Training) Tail(i int) []float32 {
	length := t.Stride - len(t.Span)
	var tails *[]float32
	switch {
	case t.Scaled != nil:
		tails = &t.Scaled.Tail
	case t.Source != nil:
		tails = &t.source.tails
	default:
		return t.Pattern(i)[len(t.Span):]
	}
	if *tails == nil {
		*tails = make([]float32, t.Len(t.Stride)*length)
	}
	return (*tails)[i*length:][:length]
}

// source is a [kernel.Source] of some rows of a matrix.
type source struct {
	scaler  *Scaler[float32]
	x       Matrix
	rows    RowSubset
	tails   []float32 // nil for zeros
	fillers sync.Pool
}

// filler is one goroutine's scratch space.
type filler struct {
	Buffer[float32]
	list []int
}

func (s *source) filler() *filler {
	if f, pooled := s.fillers.Get().(*filler); pooled {
		return f
	}
	return &filler{Buffer: Buffer[float32]{Scaler: s.scaler}}
}

// check scales every row once. Its error is about the first bad value.
func (s *source) check(ctx context.Context) (gaps bool, _ error) {
	const blockValues = 1 << 15
	size := max(1, blockValues/s.scaler.Stride)
	errs, found := make([]error, (s.rows.Count+size-1)/size), atomic.Bool{}
	err := parallel.With(ctx, len(errs), size*s.scaler.cost, s.filler, func(f *filler, block int) {
		rows := s.rows.part(block*size, min(size, s.rows.Count-block*size))
		f.Values = parallel.Scratch(f.Values, rows.Count*f.Stride)
		errs[block] = f.scaleHere(s.x, rows)
		if s.x.Gaps && !found.Load() && slices.Contains(f.Values, kernel.Gap) {
			found.Store(true)
		}
	})
	return found.Load(), cmp.Or(err, cmp.Or(errs...))
}

func (s *source) Len() int { return s.rows.Count }

func (s *source) Fill(to []float32, first int) {
	f := s.filler()
	defer s.fillers.Put(f)
	s.fill(f, to, s.rows.part(first, len(to)/f.Stride), func(i int) int { return first + i })
}

func (s *source) FillListed(to []float32, list []int32) {
	f := s.filler()
	defer s.fillers.Put(f)
	f.list = f.list[:0]
	for _, pattern := range list {
		f.list = append(f.list, s.rows.Row(int(pattern)))
	}
	s.fill(f, to, RowList(f.list), func(i int) int { return int(list[i]) })
}

// fill takes the number of each pattern, for its tail.
func (s *source) fill(f *filler, to []float32, rows RowSubset, number func(i int) int) {
	f.Values = to
	_ = f.scaleHere(s.x, rows) // the rows have passed their check
	f.Values = nil
	length := f.Stride - s.x.Cols
	for i := 0; length > 0 && i < rows.Count; i++ {
		if tail := to[i*f.Stride+s.x.Cols:][:length]; s.tails == nil {
			clear(tail)
		} else {
			copy(tail, s.tails[number(i)*length:])
		}
	}
}
