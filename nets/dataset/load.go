package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/message"
)

// Load reads all of the inputs that [Open] would stream. Skipped rows and transparent pixels are left out.
// It refuses rows that plainly pass the machine's memory, unless Options.Memory is set.
func Load(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	if options.AnyOrder = true; options.streams() {
		options.Sample = -1
	}
	if options.Ranks == nil {
		if data, report, err := loadWhole(ctx, paths, options); !errors.Is(err, errPastBound) {
			return data, report, err
		}
	}
	return loadStream(ctx, paths, options)
}

func loadWhole(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := Open(paths, options)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	defer r.Close()
	r.loading = true
	data, parts, err := r.readAll(ctx)
	if err == nil && options.Group != "" {
		err = r.takeGroups(&data)
	}
	if err == nil && options.Model == nil {
		err = r.settle(ctx, &data)
	}
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	r.checkTables(data.Matrix, parts)
	data.Matrix, data.Schema = r.expand(data.Matrix), r.loadedSchema()
	data.Labels, r.report.Rows = labelset.Respell(nil, data.Labels), data.Rows
	r.noteLabels(countLabels(data.Labels))
	return data, r.report, nil
}

// settle decides what a new model learns from all of its rows: categories, means and a scale.
func (r *Reader) settle(ctx context.Context, data *nets.Data) error {
	counts := valueCounts{}
	r.countValues(data.Matrix, counts)
	if err := r.settleCategories(counts); err != nil {
		return err
	}
	if err := r.checkRoom(data.Rows, answers{data.Labels != nil, len(data.Targets)}, len(data.IDs)); err != nil {
		return filename.Wrap(r.files[0].path, fmt.Errorf("its categories make %d features, so %w", r.expandedFeatures(), err))
	}
	r.sortCodes(data.Matrix)
	if r.options.Missing == Mean || data.Gaps {
		totals, err := r.summarise(ctx, data.Matrix)
		if err != nil {
			return err
		}
		filler, err := r.settleGaps(totals, data.Rows)
		if err != nil {
			return err
		}
		filler.fill(data.Matrix)
	}
	dropNeedlessRemainders(&data.Matrix)
	var values pixelValues
	r.observePixels(&values, data.Matrix)
	data.Scale = r.pixelScale(values)
	return r.checkPainted()
}

func (r *Reader) loadedSchema() nets.Schema {
	s := r.schema
	s.NoData, s.Targets = r.options.NoData, slices.Clone(r.targetNames())
	return r.expandSchema(s)
}

func (r *Reader) noteLabels(counts map[string]int) {
	for _, note := range lookAlikes(counts) {
		r.report.addFinding(Finding{Outcome: message.Warn, Message: message.New("%s", note)})
	}
	if r.options.Model == nil {
		r.noteMeasurement(counts)
	}
}

// answers says what comes with some rows.
type answers struct {
	Labels  bool
	Targets int
}

func answersOf(b Batch) answers { return answers{b.Labels != nil, len(b.Targets)} }

func (a answers) match(other answers, path string) error {
	switch {
	case a.Labels != other.Labels:
		return filename.Wrap(path, errors.New("only some of the inputs have labels"))
	case a.Targets != other.Targets:
		return filename.Wrap(path, errors.New("only some of the inputs have the targets"))
	}
	return nil
}

var errNoneLeft = errors.New("no data is left: every row is skipped or transparent")

// filePart is one file's share of the rows.
type filePart struct {
	rows       int
	lastPlaces []string // of its last few rows, if it is a table
}

func (p *filePart) add(b Batch) {
	p.rows += b.Rows
	var places []string
	for row := max(b.Rows, len(b.Absent)) - 1; row >= 0 && len(places) < lastRows && b.place != nil; row-- {
		if b.Absent == nil || !b.Absent[row] {
			places = slices.Insert(places, 0, b.place(row))
		}
	}
	p.lastPlaces = append(p.lastPlaces, places...)
	p.lastPlaces = p.lastPlaces[max(0, len(p.lastPlaces)-lastRows):]
}

func (r *Reader) readAll(ctx context.Context) (data nets.Data, parts []filePart, err error) {
	var batches []nets.Matrix
	var sample *pixelSample
	parts = make([]filePart, len(r.files))
	for {
		batch, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return data, nil, err
		}
		if batches == nil && sample == nil {
			sample = r.newSample(batch)
		}
		name := filename.Display(r.files[batch.File].path)
		if sample != nil && batch.Width == 0 {
			return data, nil, fmt.Errorf("%s: a sample is taken of pixels, and these rows are not; give --sample all", name)
		} else if sample != nil {
			sample.add(batch)
			continue
		}
		if err := answersOf(batch).match(answers{data.Labels != nil, len(data.Targets)}, r.path()); err != nil && data.Rows > 0 {
			return data, nil, err
		}
		data.Rows += batch.Rows
		batches, data.Labels = append(batches, batch.Matrix), append(data.Labels, batch.Labels...)
		data.IDs, data.Targets = appendIDs(data.IDs, batch), model.Columns(data.Targets).Append(batch.Targets)
		parts[batch.File].add(batch)
		if err := cmp.Or(r.checkRoom(data.Rows, answersOf(batch), len(batch.IDs)), r.foreseeRoom(batch, parts[batch.File].rows, data.Rows)); err != nil {
			return data, nil, filename.Wrap(r.path(), err)
		}
	}
	if sample != nil {
		data, batches = sample.Data, []nets.Matrix{sample.Matrix}
		if sample.Rows < sample.seen {
			r.noteOn(r.files[0].path, "took %d of %d pixels at random; --sample all takes every one", sample.Rows, sample.seen)
		}
	}
	if data.Rows == 0 {
		return data, nil, filename.Wrap(r.files[0].path, errNoneLeft)
	}
	data.Matrix = concat(batches)
	return data, parts, nil
}

// checkTables points out what is in a table, but is no data. A model's features are settled.
func (r *Reader) checkTables(x nets.Matrix, parts []filePart) {
	first, settled := 0, r.options.Model != nil
	for i, part := range parts {
		rows := x.Slice(first, first+part.rows)
		first += part.rows
		if r.schema.Pattern == nets.TableRow && part.rows > 0 {
			r.noteTotals(r.files[i].path, scaling.Totals{}, rows, part.lastPlaces)
			settled = settled || r.noteRunningNumber(r.files[i].path, rows)
		}
	}
}
