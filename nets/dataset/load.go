package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Load reads all of the inputs that [Open] would stream. Skipped rows and transparent pixels are left out.
// It refuses rows that plainly pass the machine's memory, unless Options.Memory is set.
func Load(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	options.AnyOrder = true
	if options.Memory > 0 && options.Sample <= 0 {
		options.Sample = -1
	}
	if options.Ranks == nil {
		r, err := newReader(paths, options, true)
		if err != nil {
			return nets.Data{}, Report{}, err
		}
		data, report, err := loadWhole(ctx, r)
		if !errors.Is(err, errPastBound) {
			return data, report, err
		}
	}
	return loadStream(ctx, paths, options)
}

// loadWhole holds all the rows, and surveys them in one piece. It closes the reader.
func loadWhole(ctx context.Context, r *Reader) (nets.Data, Report, error) {
	defer r.Close()
	s, held := newSurvey(), heldRows{inputs: r.inputs}
	err := s.read(ctx, r, func(b *batch.Batch) error { return held.add(b, s) })
	if err != nil {
		return nets.Data{}, Report{}, r.fail(err)
	}
	data := held.join(s.Rows)
	s.Rows = data.Rows // which a sample has made fewer
	if err := finishWhole(ctx, r, s, &data); err != nil {
		return nets.Data{}, Report{}, err
	}
	data.Matrix = r.features.Coded(data.Matrix)
	if !r.inputs.options.Compact {
		data.Matrix = data.Expanded()
	}
	return s.result(r, data)
}

// finishWhole concludes the survey of rows that are all in memory, and applies it to them.
func finishWhole(ctx context.Context, r *Reader, s *survey, data *nets.Data) (err error) {
	o, f := r.inputs.options, r.features
	s.count(f, *data)
	if err := s.check(r); err != nil {
		return err
	}
	if o.Group != "" && !takeGroups(data) {
		return filename.Wrap(r.inputs.files[0].path, fmt.Errorf("it is no table, so it has no column %q of groups", o.Group))
	}
	if f.Training && (o.Missing == Mean || data.Gaps) {
		s.Totals, err = r.gaps.Summarise(ctx, data.Matrix)
		if err != nil {
			return err
		}
	}
	if err := s.conclude(r); err != nil {
		return err
	}
	s.finish(data, f.Coders)
	if !f.Training {
		return nil
	}
	if err := checkMemory(o, f, data.Rows, s.Truth, len(data.IDs)); err != nil {
		return fmt.Errorf("%s: its categories make %d features, so %w", f.Origin, f.Width(), err)
	}
	// The first rows chose the features that may need remainders. All the rows show which do.
	maps.DeleteFunc(data.Remainders, func(feature int, _ []float64) bool { return !scaling.NeedsRemainders(data.Matrix, feature) })
	if len(data.Remainders) == 0 {
		data.Remainders = nil
	}
	s.Pixels.observe(f, data.Values)
	return nil
}

// takeGroups moves the column of groups out of the identifiers, and reports whether it was there.
func takeGroups(data *nets.Data) bool {
	last := len(data.IDs) - 1
	if last < 0 || data.IDs[last].Name != columns.GroupID {
		return false
	}
	data.IDs, data.Groups = data.IDs[:last], data.IDs[last].Cells
	for row, cell := range data.Groups {
		data.Groups[row] = strings.TrimSpace(cell)
	}
	data.Groups = labelset.Respell(nil, data.Groups)
	rows := map[string]int{}
	for _, group := range data.Groups {
		rows[group]++
	}
	alike := labelset.Alike(nil, rows) // two spellings of one group would put its rows on both sides
	for row := 0; len(alike) > 0 && row < data.Rows; row++ {
		data.Groups[row] = cmp.Or(alike[data.Groups[row]], data.Groups[row])
	}
	return true
}
