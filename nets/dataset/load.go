package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

var errTooMuchToLoad = fmt.Errorf("the training data passes the limit of %d values", limits.TrainingValues)

// Load reads all of the inputs that [Open] would stream. Skipped rows and transparent pixels are left out.
func Load(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := Open(paths, options)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	defer r.Close()
	r.loading, r.options.AnyOrder = true, true
	data, parts, err := r.readAll(ctx)
	if err == nil && options.Group != "" {
		err = r.takeGroups(&data)
	}
	if err == nil && options.Model == nil {
		err = r.settleCategories(data.Matrix)
	}
	if err == nil && options.Missing == Mean && options.Model == nil {
		err = r.fillWithOwnMeans(data.Matrix)
	}
	if err == nil && data.Gaps && options.Model == nil {
		err = r.checkEachFeatureHasValues(data.Matrix)
	}
	if err == nil && len(options.Masks) > 0 && options.Model == nil && !r.isRegression() {
		err = r.checkPainted()
	}
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	if options.Model == nil {
		dropNeedlessRemainders(&data.Matrix)
	}
	if (data.Schema.Pattern == nets.Pixel || data.Schema.Pattern == nets.Image) && options.Model == nil {
		data.Scale = r.pixelScale(data.Matrix)
	}
	r.checkTables(data.Matrix, parts)
	data.Matrix, data.Schema = r.expand(data.Matrix), r.expandSchema(data.Schema)
	data.Labels = labelset.Respell(nil, data.Labels)
	counts := countLabels(data.Labels)
	r.report.Notes = append(r.report.Notes, lookAlikes(counts)...)
	if options.Model == nil {
		r.noteMeasurement(counts)
	}
	return data, r.report, nil
}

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
		if data.Rows > 0 && (batch.Labels == nil) != (data.Labels == nil) {
			return data, nil, fmt.Errorf("%s: only some of the inputs have labels", name)
		}
		if data.Rows > 0 && len(batch.Targets) != len(data.Targets) {
			return data, nil, fmt.Errorf("%s: only some of the inputs have the targets", name)
		}
		data.Rows += batch.Rows
		if data.Rows > limits.TrainingValues/r.expandedFeatures() {
			return data, nil, fmt.Errorf("%s: %w", name, errTooMuchToLoad)
		}
		batches, data.Labels = append(batches, batch.Matrix), append(data.Labels, batch.Labels...)
		data.IDs, data.Targets = appendIDs(data.IDs, batch), model.Columns(data.Targets).Append(batch.Targets)
		parts[batch.File].add(batch)
	}
	if sample != nil {
		data, batches = sample.Data, []nets.Matrix{sample.Matrix}
		if sample.Rows < sample.seen {
			r.noteOn(r.files[0].path, "took %d of %d pixels at random; --sample all takes every one", sample.Rows, sample.seen)
		}
	}
	if data.Rows == 0 {
		return data, nil, filename.Wrap(r.files[0].path, errors.New("no data is left: every row is skipped or transparent"))
	}
	data.Matrix, data.Schema = concat(batches), r.schema
	data.Schema.NoData, data.Schema.Targets = r.options.NoData, slices.Clone(r.targetNames())
	return data, parts, nil
}

// checkTables points out what is in a table, but is no data. A model's features are settled.
func (r *Reader) checkTables(x nets.Matrix, parts []filePart) {
	first, settled := 0, r.options.Model != nil
	for i, part := range parts {
		rows := x.Slice(first, first+part.rows)
		first += part.rows
		if r.schema.Pattern == nets.TableRow && part.rows > 0 {
			r.noteTotals(r.files[i].path, rows, part.lastPlaces)
			settled = settled || r.noteRunningNumber(r.files[i].path, rows)
		}
	}
}

// pixelScale is 0 to 255, but for more than 8 bits, and for an array whose values are plainly on another scale.
func (r *Reader) pixelScale(x nets.Matrix) nets.Scale {
	pixels := nets.Scale{Method: nets.Range, High: 255}
	if r.wideValues {
		return nets.Scale{}
	}
	if r.sawPicture {
		return pixels
	}
	values := x.Values
	if x.Gaps {
		values = slices.DeleteFunc(slices.Clone(values), isGap)
	}
	fractional := slices.ContainsFunc(values, func(v float32) bool { return float64(v) != math.Trunc(float64(v)) })
	if least, greatest := slices.Min(values), slices.Max(values); least < 0 || greatest > 255 || greatest <= 1 && fractional {
		return nets.Scale{}
	}
	return pixels
}
