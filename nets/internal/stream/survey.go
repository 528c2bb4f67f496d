// Package stream takes training rows from a nets.Stream: it measures them in a first pass, agrees on that among the
// ranks, and then gives them for each epoch, in order or shuffled, in bounded memory.
package stream

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/split"
)

// Survey is a stream after its first pass. Its own Description is of every rank's rows.
type Survey struct {
	Description
	Ranks ranks.Group
	// Shares describes each rank's rows, and First counts those before this one's.
	Shares []Description
	First  int

	stream nets.Stream
	cols   int
	admit  func(*nets.Data) error
}

// Description is what training must know of some rows before it starts.
type Description struct {
	Rows   int
	Totals scaling.Totals
	// Labels counts the rows of each label, the empty one included.
	Labels map[string]int
	// Targets describes each target, over the rows that have all of them.
	Targets  []scaling.Summary
	Checksum Checksum
	// Runs counts each label's unbroken runs. FirstLabel and LastLabel tell whether a run goes on into the neighbouring rows.
	Runs                  map[string]int
	FirstLabel, LastLabel string
	// Groups counts the labelled rows of each, if the rows have any.
	Groups split.Census
}

var errChanged = invalid.Errorf("the stream gave other rows than in its first pass; it must give the same ones each time")

// NewSurvey makes the first pass. Admit checks each batch that has rows, in every pass, and may give it other targets.
func NewSurvey(ctx context.Context, source nets.Stream, cols int, admit func(*nets.Data) error) (*Survey, error) {
	s := &Survey{stream: source, Ranks: ranks.OrAlone(source.Ranks), cols: cols, admit: admit}
	var own Description
	err := s.each(ctx, func(batch nets.Data, first int) error {
		described, err := describe(ctx, batch)
		if err != nil {
			return InBatch(first, err)
		}
		return own.add(described)
	})
	if err == nil {
		s.Shares, err = ranks.Gather(s.Ranks, own)
	}
	for rank := 0; rank < len(s.Shares) && err == nil; rank++ {
		if rank == s.Ranks.Rank() {
			s.First = s.Rows
		}
		err = s.add(s.Shares[rank])
	}
	if err == nil && s.Rows == 0 {
		err = invalid.Errorf("there are no rows to learn from")
	}
	return s, err
}

// Own describes this rank's rows.
func (s *Survey) Own() *Description { return &s.Shares[s.Ranks.Rank()] }

// Memory is the stream's bound in bytes, or 0.
func (s *Survey) Memory() int64 { return s.stream.Memory }

func describe(ctx context.Context, batch nets.Data) (d Description, err error) {
	d = Description{Rows: batch.Rows, Checksum: ChecksumOf(batch), Labels: map[string]int{}, Runs: map[string]int{}}
	for start, end, labels := 0, 1, batch.Labels; end <= len(labels); end++ {
		if label := labels[start]; end == len(labels) || labels[end] != label {
			d.Labels[label], d.Runs[label], start = d.Labels[label]+end-start, d.Runs[label]+1, end
			d.FirstLabel, d.LastLabel = labels[0], label
		}
	}
	for row := range batch.Groups {
		if (batch.Labels == nil || batch.Labels[row] != "") && !slices.ContainsFunc(batch.Targets, func(column []float64) bool { return math.IsNaN(column[row]) }) {
			d.Groups.AddRow(&batch, row)
		}
	}
	d.Targets = scaling.SummariseTargets(batch.Targets)
	d.Totals, err = scaling.Summarise(ctx, batch.Matrix)
	return d, err
}

// add takes in the rows that follow.
func (d *Description) add(more Description) error {
	switch {
	case more.Rows == 0:
		return nil
	case d.Rows == 0:
		d.Labels, d.Runs, d.Targets, d.FirstLabel = map[string]int{}, map[string]int{}, make([]scaling.Summary, len(more.Targets)), more.FirstLabel
	case len(more.Totals.Features) != len(d.Totals.Features):
		return invalid.Errorf("some of the rows have %d features, and some %d", len(d.Totals.Features), len(more.Totals.Features))
	case len(more.Targets) != len(d.Targets) || (len(more.Labels) == 0) != (len(d.Labels) == 0):
		return invalid.Errorf("only some of the rows come with the labels or the targets")
	case more.Rows > math.MaxInt-d.Rows:
		return invalid.Errorf("the stream passes the limit of %d rows on a 32-bit target", math.MaxInt)
	case len(d.Labels) > 0 && more.FirstLabel == d.LastLabel:
		d.Runs[d.LastLabel]--
	}
	for label, count := range more.Labels {
		d.Labels[label], d.Runs[label] = d.Labels[label]+count, d.Runs[label]+more.Runs[label]
	}
	for t, target := range more.Targets {
		d.Targets[t] = d.Targets[t].Merge(target)
	}
	d.Rows, d.LastLabel = d.Rows+more.Rows, more.LastLabel
	d.Totals.Add(more.Totals)
	d.Groups.Add(more.Groups.Counts...)
	d.Checksum.Add(more.Checksum)
	return nil
}

// DistinctLabels is nil for rows without any.
func (d *Description) DistinctLabels() []string { return slices.Sorted(maps.Keys(d.Labels)) }

// Labelled counts the rows that have a label, or all targets.
func (d *Description) Labelled() int {
	switch {
	case len(d.Targets) > 0:
		return d.Targets[0].Rows
	case len(d.Labels) > 0:
		return d.Rows - d.Labels[""]
	}
	return 0
}

// HasGaps reports whether a value is missing.
func (d *Description) HasGaps() bool {
	return slices.ContainsFunc(d.Totals.Features, func(f scaling.Summary) bool { return f.Rows < d.Rows })
}

// Areas is as nets.Data's.
func (d *Description) Areas(pattern nets.Pattern) map[string]nets.Area {
	if len(d.Labels) == 0 || pattern != nets.Pixel && pattern != nets.Window {
		return nil
	}
	areas := map[string]nets.Area{}
	for label, count := range d.Labels {
		areas[label] = nets.Area{Pixels: count, Runs: d.Runs[label]}
	}
	delete(areas, "")
	return areas
}

// Pass gives this rank's rows again, with the number of those before each batch. No batch is larger than a block.
func (s *Survey) Pass(ctx context.Context, use func(batch nets.Data, first int) error) error {
	var sum Checksum
	own := s.Own()
	err := s.each(ctx, func(batch nets.Data, first int) error {
		if first+batch.Rows > own.Rows || len(batch.Targets) != len(own.Targets) || (batch.Labels != nil) != (len(own.Labels) > 0) {
			return errChanged
		}
		sum.Add(ChecksumOf(batch))
		return use(batch, first)
	})
	if err == nil && (sum.Rows != own.Rows || sum.total() != own.Checksum.total()) {
		return errChanged
	}
	return err
}

// probe starts a pass, so that a source that knows that it has changed can say so.
func (s *Survey) probe(ctx context.Context) error {
	for _, err := range s.stream.Batches(ctx) {
		return err
	}
	return nil
}

func (s *Survey) each(ctx context.Context, use func(batch nets.Data, first int) error) error {
	first, most := 0, s.blockRows(4*s.cols)
	for batch, err := range s.stream.Batches(ctx) {
		if err != nil {
			return err
		}
		batch.Matrix = batch.Expanded()
		if IsEmpty(batch) {
			continue
		}
		if err := s.admit(&batch); err != nil {
			return InBatch(s.First+first, err)
		}
		for from := 0; from < batch.Rows; from += most {
			if err := ctx.Err(); err != nil {
				return err
			}
			part := batch.Slice(from, min(batch.Rows, from+most))
			if err := use(part, first); err != nil {
				return err
			}
			first += part.Rows
		}
	}
	return ctx.Err()
}

// IsEmpty reports whether a batch has nothing to check or to learn from.
func IsEmpty(batch nets.Data) bool {
	return batch.Rows == 0 && len(batch.Values) == 0 && batch.Backing() == nil
}

// InBatch adds where a batch starts to an error that counts rows from there.
func InBatch(first int, err error) error {
	if err == nil || first == 0 {
		return err
	}
	return fmt.Errorf("in the batch that starts at row %d: %w", first+1, err)
}
