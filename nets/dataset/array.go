package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/array"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/message"
)

// arrayRows reads an array as a table, as one picture or as a stack of pictures.
type arrayRows struct {
	*input
	array   *array.Array
	columns int                         // of a row as the file has it
	width   int                         // of the picture, if rows are pixels
	ahead   func() (array.Block, error) // gives a block that has been read and not passed on
}

func (in *input) openArray() error {
	a, err := array.Open(in.source)
	if err != nil {
		return err
	}
	if a.Text() {
		return message.New("it holds text, not numbers; an array of labels goes with %s", message.Name("Options.LabelFile"))
	}
	rows, pattern, features := &arrayRows{input: in, array: a}, in.options.Pattern, in.features.Count
	shape := slices.Concat(a.Shape, []int{1, 1, 1})
	sliceValues := shape[1] * shape[2] * shape[3]
	switch axes := len(a.Shape); {
	case in.holdsAll && shape[0] > limits.TrainingValues/sliceValues:
		err = errTooMuchToLoad
	case axes == 2 && pattern == nets.Pixel && (features == 0 || features == 1 && shape[1] > 1):
		err = rows.asPixels(shape[0], shape[1], 1)
	case axes <= 2:
		err = rows.asTable(shape[1])
	case axes == 4, pattern == nets.Image, pattern == nets.TableRow && (a.IDX || features == sliceValues && shape[1] > 1):
		err = rows.asStack(shape[1], shape[2], shape[3])
	default:
		err = rows.asPixels(shape[0], shape[1], shape[2])
	}
	evidence := checks.Array{Shape: a.Shape, Pixels: rows.width > 0}
	switch hint := evidence.BandsFirst(); {
	case err != nil && hint != nil:
		return fmt.Errorf("shape %v: %w; it %w", a.Shape, err, hint)
	case err != nil:
		return fmt.Errorf("shape %v: %w", a.Shape, err)
	case in.options.Model == nil && !in.request.Later:
		in.log.Run(in.path, evidence)
	}
	in.read = rows.next
	if rows.width == 0 {
		in.skip = a.Skip
	}
	return nil
}

func (a *arrayRows) asTable(count int) error {
	if err := columns.CheckCount(count); err != nil {
		return err
	}
	a.columns = count
	if _, err := a.planColumns(slices.Repeat([]table.Column{{Numeric: true}}, count), false, a.sample); err != nil {
		return err
	}
	a.plan.ReadAsNumbersToo()
	a.plan.Notation = table.NewNotation('.', '.')
	if len(a.plan.Features) == count && a.plan.Texts == nil && a.plan.Copies == nil {
		a.plan = nil // the rows are taken as they are
	}
	return nil
}

// sample reads the first block ahead, and picks the features of its first rows or of all.
func (a *arrayRows) sample(long bool) (sample table.Block) {
	const fewRows = 100
	if a.ahead == nil {
		block, err := a.array.Next()
		a.ahead = func() (array.Block, error) { return block, err }
	}
	block, err := a.ahead()
	for row := 0; err == nil && row < block.Len()/a.columns && (long || row < fewRows); row++ {
		for _, c := range a.plan.Features {
			sample.Values = append(sample.Values, float32(block.Wide(row*a.columns+max(0, c))))
		}
	}
	return sample
}

func (a *arrayRows) asPixels(height, width, bands int) error {
	if height > limits.Pixels/width {
		return fmt.Errorf("the picture passes the limit of %d pixels", limits.Pixels)
	}
	a.columns, a.width = bands, width
	return a.takeAllFeatures(nets.Schema{Pattern: nets.Pixel}, bands, "bands")
}

func (a *arrayRows) asStack(height, width, bands int) error {
	if s := a.features.Schema; s.Pattern == nets.Image && (s.Width != width || s.Height != height) {
		return fmt.Errorf("its pictures are %dx%d, and %s has %dx%d", width, height, a.features.Origin, s.Width, s.Height)
	}
	if o := a.options; o.Width != 0 && (o.Width != width || o.Height != height) {
		return errors.New("only picture files can be resized")
	}
	a.columns = height * width * bands
	return a.takeAllFeatures(nets.Schema{Pattern: nets.Image, Width: width, Height: height}, a.columns, "values a picture")
}

func (a *arrayRows) next(_ context.Context, b *batch.Batch) error {
	read := func() (array.Block, error) { return a.array.NextInto(b.Room) }
	if a.ahead != nil {
		read, a.ahead = a.ahead, nil
	} else if a.plan != nil {
		read = a.array.Next
	}
	block, err := read()
	if err != nil {
		return err
	}
	b.Values, b.Progress = block.Floats(), a.array.Progress()
	b.Rows = len(b.Values) / a.columns
	first, width := a.rows, a.width
	b.NameRow = func(row int) string { return fmt.Sprint("row ", first+row+1) }
	if width > 0 {
		b.Pattern, b.Width, b.Height = nets.Pixel, width, a.array.Shape[0]
		b.NameRow = func(row int) string { return fmt.Sprintf("pixel x=%d, y=%d", (first+row)%width, (first+row)/width) }
	}
	if a.plan != nil {
		a.copyColumns(b, block)
		a.pickColumns(b, block)
	}
	a.findGaps(b, block)
	a.readRemainders(b, block)
	return nil
}

// pickColumns keeps the features, and spells out the labels and the other columns that are read as text.
func (a *arrayRows) pickColumns(b *batch.Batch, block array.Block) {
	all, plan := b.Values, a.plan
	b.Values, b.Texts = make([]float32, 0, b.Rows*len(plan.Features)), make([][]string, len(plan.Texts))
	for start := 0; start < len(all); start += a.columns {
		for k, c := range plan.Texts {
			b.Texts[k] = append(b.Texts[k], block.Label(start+c))
		}
		for _, c := range plan.Features {
			b.Values = append(b.Values, all[start+c])
		}
		if c := plan.Label; c >= 0 {
			b.Labels = append(b.Labels, block.Label(start+c))
		}
	}
}

// copyColumns gives the cells of the plan's copies, while the batch's values are still those of all columns.
func (a *arrayRows) copyColumns(b *batch.Batch, block array.Block) {
	b.Copies = a.plan.NewCells(b.Rows)
	for k, wanted := range a.plan.Copies {
		numbers, precise := b.Copies[k].Numbers, a.array.Precise()
		for row := range numbers {
			value := float64(b.Values[row*a.columns+wanted.Column])
			if precise {
				value = block.Wide(row*a.columns + wanted.Column)
			}
			numbers[row] = a.plan.NumberOrGap(value)
		}
		for row := range b.Copies[k].Texts {
			b.Copies[k].Texts[row] = block.Label(row*a.columns + wanted.Column)
		}
	}
}

// findGaps marks the pixels that have no data as absent. Any other missing value becomes NaN, and a fault unless it is allowed.
func (a *arrayRows) findGaps(b *batch.Batch, block array.Block) {
	noData, features := a.options.NoData, a.features.Count
	if noData == nil && (!a.array.Fractional() || !a.hasGapOrFill(b)) {
		return
	}
	if a.plan == nil {
		b.Values = slices.Clone(b.Values) // which may be the block's own
	}
	firstGap := len(b.Values)
	for i, v := range b.Values {
		if scaler.Finite(v) && !missing.IsFill(v) && !missing.MayBeNoData(v, noData) {
			continue
		}
		row := i / features
		switch isNoData := missing.IsFill(v) || missing.IsNoData(block.Wide(a.index(row, i%features)), noData); {
		case isNoData && a.width > 0:
			b.MarkAbsent(row)
		case isNoData || !scaler.Finite(v):
			b.Values[i], firstGap = float32(math.NaN()), min(firstGap, i)
		}
	}
	for i := firstGap; i < len(b.Values) && a.options.Missing == Refuse; i++ {
		if row, feature := i/features, i%features; !scaler.Finite(b.Values[i]) && !b.IsAbsent(row) {
			v := block.Wide(a.index(row, feature))
			_, cause := table.Check(v)
			column := table.Ref{Index: a.index(0, feature), Band: a.width > 0}
			b.Faults = append(b.Faults, batch.Fault{Row: row, Column: column, Feature: feature, Cell: fmt.Sprint(v), Cause: cmp.Or[error](cause, table.ErrNoData)})
		}
	}
}

// hasGapOrFill looks for NaN, infinities and fill values. If there are none, and no column is still to be decoded, the batch keeps its ranges for the checks.
func (a *arrayRows) hasGapOrFill(b *batch.Batch) bool {
	r := scaling.RangesOf(nets.Matrix{Rows: b.Rows, Cols: a.features.Count, Values: b.Values})
	found := slices.Min(r.Counts) < b.Rows || missing.IsFill(slices.Min(r.Least)) || missing.IsFill(slices.Max(r.Greatest))
	if !found && a.plan == nil {
		b.KnownRanges = r
	}
	return found
}

func (a *arrayRows) readRemainders(b *batch.Batch, block array.Block) {
	f := a.features
	if !f.PreciseChosen && b.Absent != nil {
		f.ChoosePrecise(batch.Without(slices.Clone(b.Values), b.Absent))
	} else if !f.PreciseChosen {
		f.ChoosePrecise(b.Values)
	}
	if f.Precise == nil || !a.array.Precise() {
		return
	}
	b.Remainders = map[int][]float64{}
	for _, feature := range f.Precise {
		remainders := make([]float64, b.Rows)
		for row := range remainders {
			remainders[row] = block.Remainder(a.index(row, feature))
		}
		b.Remainders[feature] = remainders
	}
}

// index finds a row's feature in a block.
func (a *arrayRows) index(row, feature int) int {
	if a.plan != nil {
		feature = a.plan.Features[feature]
	}
	return row*a.columns + feature
}
