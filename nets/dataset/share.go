package dataset

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
)

// share is what one rank reads: some of the files and, of all their rows with absent ones counted, some.
type share struct {
	firstFile, endFile int
	firstRow, endRow   int
}

func (s share) cutsRows() bool { return s.firstRow > 0 || s.endRow < math.MaxInt }

// chooseShare deals files out. It cuts rows where there is one file, or a file of labels, which must be read in step with them.
func (r *Reader) chooseShare(ctx context.Context, group ranks.Group) (s share, err error) {
	s = share{endFile: len(r.files), endRow: math.MaxInt}
	if group.Size() == 1 {
		return s, nil
	}
	if len(r.files) > 1 && r.options.LabelFile == "" {
		s.firstFile, s.endFile = ranks.DealFiles(r.Files(), group.Rank(), group.Size())
		return s, nil
	}
	counter := r.again(share{endFile: len(r.files), firstRow: math.MaxInt, endRow: math.MaxInt})
	defer counter.Close()
	next := counter.nextRaw
	if len(r.options.Masks) > 0 { // polygons leave whole windows out
		next = counter.Next
	}
	for err == nil {
		_, err = next(ctx)
	}
	if !errors.Is(err, io.EOF) {
		return s, err
	}
	if s.firstRow = parallel.Cut(counter.total, group.Rank(), group.Size()); group.Rank() < group.Size()-1 { // the last checks the files' ends
		s.endRow = parallel.Cut(counter.total, group.Rank()+1, group.Size())
	}
	return s, nil
}

// again returns a reader of a share. It starts with what r has learned of the columns, as a later input would.
func (r *Reader) again(s share) *Reader {
	fresh := &Reader{
		options: r.options, files: r.files, opened: s.firstFile, share: &s, labelHeader: r.labelHeader, loading: true,
		schema: r.schema, features: r.features, precise: r.precise, preciseChosen: true, folderLabels: r.folderLabels, scene: r.scene,
		coders: map[int]*coder{}, sources: r.sources, shares: r.shares, ids: r.ids,
	}
	for j, c := range r.coders {
		own := *c
		own.values, own.codes, own.present, own.unseen = slices.Clone(c.values), maps.Clone(c.codes), 0, 0
		fresh.coders[j] = &own
	}
	return fresh
}

// takeFirstIDs gives a rank's files the identifiers of the first input, as one process would.
func (r *Reader) takeFirstIDs(ctx context.Context) error {
	if r.share == nil || r.share.firstFile == 0 || r.ids != nil || len(r.options.IDs)+len(r.schema.IDs) == 0 {
		return nil
	}
	first := r.again(share{endFile: 1, endRow: math.MaxInt})
	defer first.Close()
	batch, err := first.nextRaw(ctx)
	r.alignIDs(&batch)
	return err
}

// jump has skip pass what it can of the rows before the share.
func (r *Reader) jump(skip func(most int) (int, error)) error {
	if r.share == nil || r.total >= r.share.firstRow {
		return nil
	}
	count, err := skip(r.share.firstRow - r.total)
	r.rows, r.total = r.rows+count, r.total+count
	return err
}

// leaveOutOthers takes the batch that was read last.
func (r *Reader) leaveOutOthers(b *Batch) {
	for i, first := 0, r.total-b.Rows; r.share != nil && r.share.cutsRows() && i < b.Rows; i++ {
		if first+i < r.share.firstRow || first+i >= r.share.endRow {
			b.markAbsent(i, b.Rows)
		}
	}
}
