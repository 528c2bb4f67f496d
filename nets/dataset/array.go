package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// arrayInput reads an array as a table, as one picture or as a stack of pictures.
type arrayInput struct {
	reader    *Reader
	array     *array.Array
	columns   int   // of a row as the file has it
	selection *plan // nil to take rows as they are
	width     int   // of the picture, if rows are pixels
}

func (r *Reader) openArray() (input, error) {
	a, err := array.Open(r.source)
	if err != nil {
		return nil, err
	}
	if a.Text() {
		return nil, errors.New("it holds text, not numbers; an array of labels goes with --labels")
	}
	in, pattern := &arrayInput{reader: r, array: a}, r.options.Pattern
	shape := slices.Concat(a.Shape, []int{1, 1, 1})
	sliceValues := shape[1] * shape[2] * shape[3]
	switch axes := len(a.Shape); {
	case r.loading && !r.options.streams() && shape[0] > limits.TrainingValues/sliceValues:
		err = errTooMuchToLoad
	case axes == 2 && pattern == nets.Pixel && (r.features == 0 || r.features == 1 && shape[1] > 1):
		err = in.asPixels(shape[0], shape[1], 1)
	case axes <= 2:
		err = in.asTable(shape[1])
	case axes == 4, pattern == nets.Image, pattern == nets.TableRow && (a.IDX || r.features == sliceValues && shape[1] > 1):
		err = in.asStack(shape[1], shape[2], shape[3])
	default:
		err = in.asPixels(shape[0], shape[1], shape[2])
	}
	hint := in.bandsFirstHint()
	switch {
	case err != nil && hint != "":
		return nil, fmt.Errorf("shape %v: %w; it %s", a.Shape, err, hint)
	case err != nil:
		return nil, fmt.Errorf("shape %v: %w", a.Shape, err)
	case hint != "" && r.options.Model == nil && r.opened == 1:
		r.note("its shape %v %s", a.Shape, hint)
	}
	return in, nil
}

// bandsFirstHint is for the order of rasterio and PyTorch. It is empty if the last axis can well be the bands.
func (in *arrayInput) bandsFirstHint() string {
	const fewBands = 4
	switch s := in.array.Shape; {
	case s[len(s)-1] <= fewBands:
	case len(s) == 4 && s[1] <= fewBands:
		return "looks like (pictures, bands, height, width), and bands must come last; save numpy.moveaxis(x, 1, -1)"
	case len(s) != 3 || in.width == 0:
	case s[1] > fewBands && (s[0] <= fewBands || 4*s[0] <= min(s[1], s[2])):
		return "looks like (bands, height, width), and bands must come last; save numpy.moveaxis(x, 0, -1)"
	case s[1] == s[2] && s[0] != s[1]:
		return "looks like (bands, height, width), and bands must come last; save numpy.moveaxis(x, 0, -1) or, if it is many pictures, say --features image"
	}
	return ""
}

func checkFeatureLimit(features int) error {
	if features > limits.Columns {
		return fmt.Errorf("a pattern would have %d features, and the limit is %d", features, limits.Columns)
	}
	return nil
}

func (in *arrayInput) asTable(columns int) error {
	if err := checkFeatureLimit(columns); err != nil {
		return err
	}
	selection, err := in.reader.selectColumns(slices.Repeat([]table.Column{{Numeric: true}}, columns), false)
	in.columns = columns
	for k, f := range selection.textFeatures { // an array's cells are numbers first
		selection.Features[f.feature] = selection.Texts[k]
	}
	if len(selection.Features) < columns || selection.Texts != nil {
		in.selection = &selection
	}
	return err
}

func (in *arrayInput) asPixels(height, width, bands int) error {
	if height > limits.Pixels/width {
		return fmt.Errorf("the picture passes the limit of %d pixels", limits.Pixels)
	}
	in.columns, in.width = bands, width
	return in.reader.acceptWhole(nets.Schema{Pattern: nets.Pixel}, bands, "bands")
}

func (in *arrayInput) asStack(height, width, bands int) error {
	r := in.reader
	if r.schema.Pattern == nets.Image && (r.schema.Width != width || r.schema.Height != height) {
		return fmt.Errorf("its pictures are %dx%d, and %s has %dx%d", width, height, r.owner(), r.schema.Width, r.schema.Height)
	}
	if r.options.Width != 0 && (r.options.Width != width || r.options.Height != height) {
		return errors.New("only picture files can be resized")
	}
	in.columns = height * width * bands
	return r.acceptWhole(nets.Schema{Pattern: nets.Image, Width: width, Height: height}, in.columns, "values a picture")
}

// acceptWhole is for an input that has no columns to choose from.
func (r *Reader) acceptWhole(schema nets.Schema, features int, what string) error {
	if r.options.Label != "" || len(r.options.Ignore) > 0 {
		return errors.New("a picture has no columns for --label or --ignore; its labels go with --labels")
	}
	if r.options.Targets != nil && r.targetsAreColumns() {
		return errors.New("a picture has no columns for --target; give the values with --mask or --labels, and --target names them")
	}
	if len(r.options.IDs)+len(r.options.Categorical) > 0 {
		return errors.New("a picture has no columns for --id or --categorical")
	}
	r.adopt(schema, features)
	if r.features != features {
		return fmt.Errorf("it has %d %s, and %s has %d features", features, what, r.owner(), r.features)
	}
	return checkFeatureLimit(features)
}

func (in *arrayInput) next(context.Context) (batch Batch, err error) {
	if in.width == 0 {
		if err := in.reader.jump(in.array.Skip); err != nil {
			return batch, err
		}
	}
	block, err := in.array.Next()
	if err != nil {
		return batch, err
	}
	batch.Values, batch.Progress = block.View(), in.array.Progress()
	if in.width > 0 {
		batch.Pattern, batch.Width, batch.Height = nets.Pixel, in.width, in.array.Shape[0]
	}
	first := in.reader.rows
	batch.place = func(row int) string { return in.placeOfRow(first + row) }
	if in.selection != nil {
		if err := in.pick(&batch, block); err != nil {
			return batch, err
		}
	}
	if err := in.findGaps(&batch, block); err != nil {
		return batch, err
	}
	in.readRemainders(&batch, block)
	return batch, nil
}

// findGaps leaves out the pixels that have no data. Any other missing value becomes NaN, or an error.
func (in *arrayInput) findGaps(batch *Batch, block array.Block) error {
	o, features := in.reader.options, in.reader.features
	if o.NoData == nil && (!in.array.Fractional() || !hasGapOrFill(batch.Values)) {
		return nil
	}
	if in.selection == nil {
		batch.Values = slices.Clone(batch.Values) // which may be the block's own
	}
	firstGap := -1
	for i, v := range batch.Values {
		if !isGap(v) && !missing.IsFill(v) && !missing.MayBeNoData(v, o.NoData) {
			continue
		}
		row := i / features
		switch noData := missing.IsFill(v) || missing.IsNoData(block.Wide(in.index(row, i%features)), o.NoData); {
		case noData && in.width > 0:
			batch.markAbsent(row, len(batch.Values)/features)
		case noData || isGap(v):
			batch.Values[i] = float32(math.NaN())
			if firstGap < 0 {
				firstGap = i
			}
		}
	}
	if firstGap < 0 || o.Missing != Refuse {
		return nil
	}
	for i := firstGap; i < len(batch.Values); i++ {
		if row, feature := i/features, i%features; isGap(batch.Values[i]) && (batch.Absent == nil || !batch.Absent[row]) {
			return in.gapError(batch.place(row), feature, block.Wide(in.index(row, feature)))
		}
	}
	return nil
}

func (in *arrayInput) gapError(place string, feature int, v float64) error {
	part, cause := "column", "a no-data or fill value"
	if in.width > 0 {
		part = "band"
	}
	if isGap(float32(v)) {
		cause = "a missing or infinite value"
	}
	return fmt.Errorf("%s, %s %d is %v, %s; %s", place, part, in.index(0, feature)+1, v, cause, missingHint)
}

func (in *arrayInput) readRemainders(batch *Batch, block array.Block) {
	r := in.reader
	if !r.preciseChosen {
		r.choosePrecise(batch.present(r.features))
	}
	if r.precise == nil || !in.array.Precise() {
		return
	}
	batch.Remainders = map[int][]float64{}
	for _, feature := range r.precise {
		remainders := make([]float64, len(batch.Values)/r.features)
		for row := range remainders {
			remainders[row] = block.Remainder(in.index(row, feature))
		}
		batch.Remainders[feature] = remainders
	}
}

// index finds a row's feature in a block.
func (in *arrayInput) index(row, feature int) int {
	if in.selection != nil {
		feature = in.selection.Features[feature]
	}
	return row*in.columns + feature
}

// pick keeps the selected columns, which are in the file's order, and spells out the labels and other texts.
func (in *arrayInput) pick(batch *Batch, block array.Block) error {
	all := batch.Values
	batch.Values = make([]float32, 0, len(all)/in.columns*len(in.selection.Features))
	texts := make([][]string, len(in.selection.Texts))
	for start := 0; start < len(all); start += in.columns {
		for k, c := range in.selection.Texts {
			texts[k] = append(texts[k], block.Label(start+c))
		}
		for _, c := range in.selection.Features {
			batch.Values = append(batch.Values, all[start+c])
		}
		if c := in.selection.Label; c >= 0 {
			label := block.Label(start + c)
			batch.Labels = append(batch.Labels, label)
			if label == "" && !in.selection.AllowMissing {
				return fmt.Errorf("row %d, column %d: the label is missing; %s", in.reader.rows+len(batch.Labels), c+1, missingHint)
			}
		}
	}
	batch.setTexts(in.selection, table.NewNotation('.', '.'), texts)
	return nil
}

func (in *arrayInput) placeOfRow(row int) string {
	if in.width > 0 {
		return fmt.Sprintf("pixel x=%d, y=%d", row%in.width, row/in.width)
	}
	return fmt.Sprint("row ", row+1)
}

func (*arrayInput) close() {}
