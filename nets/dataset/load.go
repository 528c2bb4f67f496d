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
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/message"
)

// Load reads all of the inputs that [Open] would stream. Skipped rows and transparent pixels are left out.
// It refuses rows that plainly pass the machine's memory, unless Options.Memory is set.
func Load(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	options.AnyOrder = true
	if options.streams() {
		options.Sample = -1
	}
	if options.Ranks == nil {
		data, report, err := loadWhole(ctx, paths, options)
		if !errors.Is(err, errPastBound) {
			return data, report, err
		}
	}
	return loadStream(ctx, paths, options)
}

// loadWhole holds all the rows, and surveys them in one piece.
func loadWhole(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := newReader(paths, options, true)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	defer r.Close()
	s, held := newSurvey(), heldRows{inputs: r.inputs}
	err = s.read(ctx, r, func(b *batch.Batch) error { return held.add(b, s) })
	if err != nil {
		return nets.Data{}, Report{}, r.fail(err)
	}
	data := held.join(s.Rows)
	s.Rows = data.Rows // which a sample has made fewer
	if err := finishWhole(ctx, r, s, &data); err != nil {
		return nets.Data{}, Report{}, err
	}
	data.Matrix = r.features.Expand(data.Matrix)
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
	if err := checkMemory(o, data.Rows, f.Width(), s.Truth, len(data.IDs)); err != nil {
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

// heldRows gathers the batches of all inputs, or a sample of their pixels.
type heldRows struct {
	inputs     *inputs
	data       nets.Data // everything but the features' values, which are joined once their number is known
	matrices   []nets.Matrix
	rowNumbers []int
	sample     *pixelSample
	estimated  bool // checkEstimate has run
}

// add takes a batch whose rows the survey has counted.
func (h *heldRows) add(b *batch.Batch, s *survey) error {
	o, width := h.inputs.options, h.inputs.features.Width()
	if b.First == 0 {
		h.sample = newSample(o.Sample, b)
	}
	switch {
	case h.sample != nil && b.Width == 0:
		return filename.Wrap(b.Path, message.New("a sample is taken of pixels, and these rows are not; give %s", sampleAll))
	case h.sample != nil:
		h.sample.add(b)
		return nil
	case b.Rows == 0:
		return nil
	}
	for k, id := range b.IDs {
		b.IDs[k].Cells = batch.Without(id.Cells, b.Absent)
	}
	h.matrices = append(h.matrices, b.Matrix)
	h.number(b)
	h.data = h.data.Append(nets.Data{Matrix: nets.Matrix{Rows: b.Rows}, Labels: b.Labels, Targets: b.Targets, IDs: b.IDs, Groups: b.Groups})
	err := checkMemory(o, s.Rows, width, s.Truth, len(b.IDs))
	if err == nil && !o.streams() && !h.estimated && 4*float64(s.Rows)*float64(width) >= bytesBeforeEstimate {
		h.estimated, err = true, checkEstimate(h.inputs, b, h.inputs.open.rows, s.Rows)
	}
	return filename.Wrap(b.Path, err)
}

// number keeps each table row's place in the input, from the first row that is left out.
func (h *heldRows) number(b *batch.Batch) {
	if b.Width > 0 || b.Absent == nil && b.First == h.data.Rows {
		return
	}
	if h.rowNumbers == nil {
		h.rowNumbers = seeded.Sequence(h.data.Rows)
	}
	for row := range max(b.Rows, len(b.Absent)) {
		if !b.IsAbsent(row) {
			h.rowNumbers = append(h.rowNumbers, b.First+row)
		}
	}
}

var sampleAll = message.Set("Options.Sample", "-1")

// join takes the number of rows that were added. It returns them, or their sample, and lets go of their batches.
func (h *heldRows) join(rows int) nets.Data {
	if s := h.sample; s != nil {
		h.data, h.matrices, rows = s.Data, []nets.Matrix{s.Matrix}, s.Rows
		if s.Rows < s.seen {
			text := message.New("took %d of %d pixels at random; %s takes every one", s.Rows, s.seen, sampleAll)
			h.inputs.log.Add(h.inputs.files[0].path, message.Finding{Check: "pixel-sample", Message: text, Options: []message.Option{sampleAll}})
		}
	}
	data := h.data
	data.RowNumbers = h.rowNumbers
	if rows == 0 {
		return data
	}
	// With room for all the rows from the start, each value is copied once.
	data.Matrix = nets.Matrix{Values: make([]float32, 0, rows*h.inputs.features.Count), Remainders: map[int][]float64{}}
	for j := range h.matrices[0].Remainders {
		data.Remainders[j] = make([]float64, 0, rows)
	}
	for _, x := range h.matrices {
		data.Matrix = data.Matrix.Append(x)
	}
	h.data, h.matrices, h.sample = nets.Data{}, nil, nil
	return data
}
