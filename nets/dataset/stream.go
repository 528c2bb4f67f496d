package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

var errSharedPipe = errors.New("a pipe cannot be shared among ranks; save it to a file")

// replay gives one rank's share for each pass of training, as Load would have it in memory.
type replay struct {
	// settled has read the first batch, which gives the columns, and then taken in every rank's findings.
	settled *Reader
	// start is what each pass begins from.
	start   *Reader
	filler  *gapFiller
	aliases map[string]string
	watched map[string]fs.FileInfo
	// held has the batches if they fit in memory, so that the files are read once.
	held   []Batch
	isHeld bool
}

func loadStream(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := newReader(paths, options)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	s, group := &replay{settled: r}, ranks.OrAlone(options.Ranks)
	if err := s.open(ctx, group); err != nil {
		return nets.Data{}, Report{}, err
	}
	surveyor := s.start.again(*s.start.share)
	defer surveyor.Close()
	if options.Model != nil {
		surveyor.bounds = newBoundsCheck(r.schema)
	}
	own, err := s.survey(ctx, surveyor)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	shares, err := ranks.Gather(group, own)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	scale, err := s.settle(shares)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	surveyor.sources = r.sources
	for _, b := range s.held {
		s.finish(surveyor, b)
	}
	return nets.Data{
		Matrix: nets.Matrix{Cols: r.expandedFeatures()}, Schema: r.loadedSchema(), Scale: scale,
		Stream: &nets.Stream{Batches: s.batches, Memory: options.Memory, Ranks: options.Ranks},
	}, r.report, nil
}

// open has every rank take the columns from the first input's first batch, and chooses the share.
func (s *replay) open(ctx context.Context, group ranks.Group) error {
	r := s.settled
	defer r.Close()
	others := slices.DeleteFunc(append([]string{r.options.LabelFile}, r.options.Masks...), func(path string) bool { return path == "" })
	for _, path := range append(r.Files(), others...) {
		switch info, err := os.Stat(path); {
		case source.CanReread(path), path != filename.Stdin && (err != nil || info.IsDir()): // a mask may be a folder, and its reader reports a missing one
		case r.options.Ranks != nil:
			return filename.Wrap(path, errSharedPipe)
		default:
			return filename.Wrap(path, errors.New("a pipe cannot be read again for each epoch, and the rows do not fit in half of --memory; save it to a file, or allow more memory"))
		}
	}
	r.loading = true
	if _, err := r.Next(ctx); err != nil {
		return err
	}
	own, err := r.chooseShare(ctx, group)
	s.start, s.watched = r.again(own), map[string]fs.FileInfo{}
	for _, path := range append(r.Files()[own.firstFile:own.endFile], others...) {
		if info, err := os.Stat(path); err == nil {
			s.watched[path] = info
		}
	}
	return err
}

func (s *replay) survey(ctx context.Context, r *Reader) (findings, error) {
	rows := 0
	s.isHeld = r.options.Ranks != nil // one process has tried
	own, err := r.survey(ctx, func(b Batch) error {
		if !s.isHeld {
			return nil
		}
		s.held, rows = append(s.held, Batch{Matrix: b.Matrix, Labels: b.Labels, Targets: b.Targets}), rows+b.Rows
		err := r.checkRoom(rows, answersOf(b), 0)
		if errors.Is(err, errPastBound) {
			s.held, s.isHeld = nil, false
			return nil
		}
		if err != nil {
			return filename.Wrap(r.path(), err)
		}
		return nil
	})
	return own, cmp.Or(s.checkUnchanged(), err)
}

// settle is [Reader.settle] and what follows it, for the findings of all ranks.
func (s *replay) settle(shares []findings) (scale nets.Scale, _ error) {
	r := s.settled
	all, err := r.merge(shares)
	if err == nil && len(r.options.Masks) > 0 {
		err = r.endMasks()
	}
	if err == nil && r.report.Rows == 0 {
		err = filename.Wrap(r.files[0].path, errNoneLeft)
	}
	if err == nil && r.learning() {
		if err = r.settleCategories(all.Values); err == nil {
			s.filler, err = r.settleGaps(all.Totals, r.report.Rows)
		}
		scale, err = r.pixelScale(all.Pixels), cmp.Or(err, r.checkPainted())
	}
	s.start.sources, s.start.shares = r.sources, r.shares
	s.aliases = labelset.Aliases(nil, slices.Collect(maps.Keys(all.Labels)))
	for alias, class := range s.aliases {
		all.Labels[class] += all.Labels[alias]
		delete(all.Labels, alias)
	}
	delete(all.Labels, "")
	r.noteLabels(all.Labels)
	return scale, err
}

// finish applies what was settled to a batch of r's, in place.
func (s *replay) finish(r *Reader, b Batch) {
	if r.learning() {
		r.sortCodes(b.Matrix)
		s.filler.fill(b.Matrix)
	}
	for i := 0; len(s.aliases) > 0 && i < len(b.Labels); i++ {
		b.Labels[i] = cmp.Or(s.aliases[b.Labels[i]], b.Labels[i])
	}
}

func (s *replay) batches(ctx context.Context) iter.Seq2[nets.Data, error] {
	return func(yield func(nets.Data, error) bool) {
		for _, b := range s.held {
			if !s.give(b, yield) {
				return
			}
		}
		if s.isHeld {
			return
		}
		r := s.start.again(*s.start.share)
		defer r.Close()
		err := s.checkUnchanged()
		for err == nil {
			var b Batch
			if b, err = r.Next(ctx); err == nil {
				if s.finish(r, b); !s.give(b, yield) {
					return
				}
			}
		}
		if err = cmp.Or(s.checkUnchanged(), err); !errors.Is(err, io.EOF) {
			yield(nets.Data{}, err)
		}
	}
}

// give expands a batch's categories, a few rows at a time, since that can make it far larger.
func (s *replay) give(b Batch, yield func(nets.Data, error) bool) bool {
	const mostValues = 1 << 19
	for from, most := 0, max(1, mostValues/s.settled.expandedFeatures()); from < b.Rows; from += most {
		part := nets.Data{Matrix: b.Matrix, Labels: b.Labels, Targets: b.Targets}
		part = part.Slice(from, min(b.Rows, from+most))
		if part.Matrix = s.settled.expand(part.Matrix); !yield(part, nil) {
			return false
		}
	}
	return true
}

func (s *replay) checkUnchanged() error {
	for path, was := range s.watched {
		if now, err := os.Stat(path); err != nil || !os.SameFile(was, now) || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return fmt.Errorf("%s: it has changed since training first read it, and every epoch needs the same rows; train on a copy that stays as it is", filename.Display(path))
		}
	}
	return nil
}
