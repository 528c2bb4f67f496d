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

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/masks"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

var errSharedPipe = errors.New("a pipe cannot be shared among ranks; save it to a file")

// replay gives one rank's share for each pass of training, as Load would have it in memory.
type replay struct {
	// first has read the first batch, which gives the columns, and then taken in every rank's survey. Each pass starts from a copy of it.
	first   *Reader
	share   share
	all     *survey                // of all ranks
	watched map[string]fs.FileInfo // the files, as they were before the survey
	// held has the batches if they fit in memory, so that the files are read once.
	held   []nets.Data
	isHeld bool
}

// loadStream surveys this rank's share, merges that with the other ranks' surveys, and returns a stream of the share.
func loadStream(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := newReader(paths, options, true)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	p, group := &replay{first: r, isHeld: options.Ranks != nil}, ranks.OrAlone(options.Ranks) // without ranks, loadWhole has tried to hold them
	if err := p.open(ctx, group); err != nil {
		return nets.Data{}, Report{}, err
	}
	if err := p.survey(ctx, group); err != nil {
		return nets.Data{}, Report{}, err
	}
	rows := &nets.Stream{Batches: p.batches, Memory: options.Memory, Ranks: options.Ranks}
	return p.all.result(r, nets.Data{Matrix: rows.Matrix(r.features.Width()), Stream: rows})
}

// open has every rank take the columns from the first input's first batch, and chooses the share.
func (p *replay) open(ctx context.Context, group ranks.Group) (err error) {
	r, o := p.first, p.first.inputs.options
	defer r.Close()
	others := r.besideFiles()
	for _, path := range append(r.Files(), others...) {
		switch info, err := os.Stat(path); {
		case source.CanReread(path), path != filename.Stdin && (err != nil || info.IsDir()): // a mask may be a folder, and its reader reports a missing one
		case o.Ranks != nil:
			return filename.Wrap(path, errSharedPipe)
		default:
			return filename.Wrap(path, message.New("a pipe cannot be read again for each epoch, and the rows do not fit in half of %s; save it to a file, or allow more memory", message.Name("Options.Memory")))
		}
	}
	if err := r.next(ctx, new(batch.Batch)); err != nil {
		return r.fail(err)
	}
	p.share, err = chooseShare(ctx, r, group)
	p.watched = map[string]fs.FileInfo{}
	for _, path := range append(r.Files()[p.share.firstFile:p.share.endFile], others...) {
		if info, err := os.Stat(path); err == nil {
			p.watched[path] = info
		}
	}
	return err
}

// chooseShare deals files out. It cuts rows where there is one file, or a file of labels, which must be read in step with them.
func chooseShare(ctx context.Context, r *Reader, group ranks.Group) (s share, err error) {
	s = r.inputs.share
	rows := 0
	switch {
	case group.Size() == 1:
		return s, nil
	case len(r.inputs.files) > 1 && r.labels == nil:
		s.firstFile, s.endFile = ranks.DealFiles(r.Files(), group.Rank(), group.Size())
		return s, nil
	case r.masks != nil: // polygons leave whole windows out, so the masks must be read too
		counter := r.again(r.inputs.noRows())
		defer counter.Close()
		err = untilEOF(func(b *batch.Batch) error { return counter.next(ctx, b) })
		rows = counter.inputs.rows
	default:
		rows, err = r.inputs.countRows(ctx)
	}
	s.firstRow = parallel.Cut(rows, group.Rank(), group.Size())
	if group.Rank() < group.Size()-1 { // the last rank reads on, and so checks the files' ends
		s.endRow = parallel.Cut(rows, group.Rank()+1, group.Size())
	}
	return s, err
}

// rankSurvey is what one rank sends the others: its survey, and what the steps of its reader met.
type rankSurvey struct {
	Survey                    survey
	Findings                  []checks.Finding
	Review                    reviewed
	Units                     map[int]string
	Coders                    map[int]*columns.Coder
	Masks                     masks.Tally
	SkippedRows, FilledValues int
}

// survey reads the share once, and merges what it finds with the other ranks' surveys.
func (p *replay) survey(ctx context.Context, group ranks.Group) error {
	r := p.first.again(p.share)
	defer r.Close()
	s, err := p.surveyShare(ctx, r)
	if err := cmp.Or(p.checkUnchanged(), err); err != nil {
		return err
	}
	own := rankSurvey{Survey: *s, Findings: r.log.Findings, Review: r.review.summary(), Units: r.features.Units, Coders: r.features.Coders, SkippedRows: r.gaps.SkippedRows, FilledValues: r.gaps.FilledValues}
	if r.masks != nil {
		own.Masks = r.masks.Tally
	}
	surveys, err := ranks.Gather(group, own)
	if err == nil {
		p.all, err = merge(p.first, surveys)
	}
	if err == nil {
		err = p.all.check(p.first)
	}
	if err == nil {
		err = p.all.conclude(p.first)
	}
	for i := 0; err == nil && i < len(p.held); i++ {
		p.all.finish(&p.held[i], own.Coders)
	}
	return err
}

func (p *replay) surveyShare(ctx context.Context, r *Reader) (*survey, error) {
	s, f := newSurvey(), r.features
	err := s.read(ctx, r, func(b *batch.Batch) error {
		if b.Rows == 0 {
			return nil
		}
		if !r.review.hasStopped() {
			totals, err := r.gaps.Summarise(ctx, b.Matrix)
			if err != nil {
				return err
			}
			s.Totals.Add(totals)
		}
		s.count(f, b.Data)
		s.Pixels.observe(f, b.Values)
		if !p.isHeld {
			return nil
		}
		p.held = append(p.held, streamed(b))
		err := checkMemory(r.inputs.options, f, s.Rows, s.Truth, 0)
		if errors.Is(err, errPastBound) {
			p.held, p.isHeld, err = nil, false, nil
		}
		return filename.Wrap(b.Path, err)
	})
	if err != nil {
		return nil, r.fail(err)
	}
	return s, nil
}

// streamed is what a stream gives of a batch.
func streamed(b *batch.Batch) nets.Data {
	return nets.Data{Matrix: b.Matrix, Labels: b.Labels, Targets: b.Targets, Groups: b.Groups}
}

// merge adds up the ranks' surveys, and leaves r's steps as if they had read all the rows themselves.
func merge(r *Reader, surveys []rankSurvey) (*survey, error) {
	all, tally := newSurvey(), masks.NewTally()
	var coders []map[int]*columns.Coder
	var paths []string
	r.gaps.SkippedRows, r.gaps.FilledValues, r.review = 0, 0, newReview(r.inputs.options, r.features, r.log, true)
	for _, rank := range surveys {
		s := rank.Survey
		if err := all.addRows(s.Rows, s.Truth, s.FirstPath); err != nil {
			return nil, err
		}
		for label, count := range s.Labels {
			all.Labels[label] += count
		}
		for j, counts := range s.Values {
			if all.Values[j] == nil {
				all.Values[j] = map[string]int{}
			}
			for value, count := range counts {
				all.Values[j][value] += count
			}
		}
		r.review.merge(rank.Review)
		maps.Copy(r.features.Units, rank.Units)
		all.Totals.Add(s.Totals)
		all.Pixels |= s.Pixels
		r.log.Merge(rank.Findings)
		r.gaps.SkippedRows += rank.SkippedRows
		r.gaps.FilledValues += rank.FilledValues
		tally.Add(rank.Masks)
		coders, paths = append(coders, rank.Coders), append(paths, s.FirstPath)
	}
	switch {
	case r.masks != nil: // pixels have no categories
		r.masks.Tally = tally
		return all, r.masks.End(r.log)
	case r.features.Training:
		return all, r.features.MergeCoders(coders, paths)
	}
	return all, nil
}

// batches is one pass over the share.
func (p *replay) batches(ctx context.Context) iter.Seq2[nets.Data, error] {
	return func(yield func(nets.Data, error) bool) {
		for _, data := range p.held {
			if !p.expand(data, yield) {
				return
			}
		}
		if p.isHeld {
			return
		}
		r := p.first.again(p.share)
		defer r.Close()
		r.review.mendsOnly = true
		err := p.checkUnchanged()
		for b := new(batch.Batch); err == nil; {
			err = r.next(ctx, b)
			if err != nil {
				break
			}
			p.all.finish(&b.Data, r.features.Coders)
			if !p.expand(streamed(b), yield) {
				return
			}
		}
		if err := cmp.Or(p.checkUnchanged(), err); !errors.Is(err, io.EOF) {
			yield(nets.Data{}, err)
		}
	}
}

// expand yields a batch with its categories expanded, a few rows at a time, since that can make it far larger.
func (p *replay) expand(data nets.Data, yield func(nets.Data, error) bool) bool {
	const mostValues = 1 << 19
	f := p.first.features
	for start, most := 0, max(1, mostValues/f.Width()); start < data.Rows; start += most {
		part := data.Slice(start, min(data.Rows, start+most))
		part.Matrix = f.Coded(part.Matrix).Expanded()
		if !yield(part, nil) {
			return false
		}
	}
	return true
}

func (p *replay) checkUnchanged() error {
	for path, was := range p.watched {
		if now, err := os.Stat(path); err != nil || !os.SameFile(was, now) || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return fmt.Errorf("%s: it has changed since training first read it, and every epoch needs the same rows; train on a copy that stays as it is", filename.Display(path))
		}
	}
	return nil
}
