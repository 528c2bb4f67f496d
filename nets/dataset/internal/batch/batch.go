// Package batch holds a run of rows while the steps of package dataset work on it.
package batch

import (
	"fmt"
	"image"
	"math"

	"github.com/vkann/vkann/internal/fcs"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Batch is a run of one input's rows. Until [Batch.DropAbsent] it holds every row of the run, with NaN for
// what is missing. The fields that it shares with dataset.Batch are described there.
type Batch struct {
	nets.Data
	Absent []bool

	Path string
	File int
	// First is the index of its first row among the rows of all inputs, absent ones included.
	First    int
	Progress float64

	// Texts has the cells of a table's columns that were read as text.
	Texts [][]string
	// Copies has the cells that the plan copies, and Columns what they are once the batch has passed its review.
	Copies  []table.Cells
	Columns []Column
	// Faults lists the cells that cannot be used. The value of each is NaN.
	Faults []Fault
	// Remarks are a table's, with their rows counted within the batch.
	table.Remarks
	// Unit is what a table calls a row, such as "line". It is empty for any other input.
	Unit string
	// Last means that the file ends with this batch, or soon after it.
	Last bool
	// Piped means that the input cannot be read again, and Live that its rows are given as they come.
	Piped, Live bool
	// NameRow says where a row stands in its file, such as "line 7". It is nil for a picture.
	NameRow func(row int) string

	// Events is set for an FCS file. If its rows are a sample, EventNumbers has each one's place among the events of all the inputs.
	Events       *Events
	EventNumbers []int

	Pattern       nets.Pattern
	Width, Height int
	Window        image.Rectangle
	Place         *gdal.Place
	// Scene is as dataset.Options.LabelledOnly defines it.
	Scene bool
	// SkipWindows, if it is set, makes the input pass over each later window that is not wanted.
	SkipWindows func(wanted func(window image.Rectangle) bool)

	// Room is where the values will be kept, if that is known. A reader may put them at its start, and so save a copy.
	Room []float32

	// KnownRanges is what Ranges returns, once it or a reader has found them.
	KnownRanges *scaling.Ranges
}

// Events is dataset.Events.
type Events struct {
	DataSet *fcs.DataSet
	Records []byte
}

// Column is one of the input's own columns, as dataset.Column describes it.
type Column struct {
	Name string
	table.Cells
	Categorical bool
	// Groups has its cells as text, if it groups the rows. Hidden means that it was read only for that.
	Groups []string
	Hidden bool
}

// Fault is a cell that cannot be used.
type Fault struct {
	Row    int
	Column table.Ref
	// Feature is the column's, or table.None for a label, a target or an identifier.
	Feature int
	Cell    string
	Cause   error
	// Path and Place are set for a cell of another file than the batch's, which has no columns.
	Path, Place string
}

// Where says where a row stands in its file. It is empty for a whole picture.
func (b *Batch) Where(row int) string {
	if b.NameRow != nil {
		return b.NameRow(row)
	} else if w := b.Window; !w.Empty() {
		return fmt.Sprintf("pixel x=%d, y=%d", w.Min.X+row%w.Dx(), w.Min.Y+row/w.Dx())
	}
	return ""
}

// Ranges lets a check pass most batches without looking at their rows. It covers absent rows too, and is worked
// out once, after the values have been decoded and before any row is dropped.
func (b *Batch) Ranges() *scaling.Ranges {
	if b.KnownRanges == nil {
		b.KnownRanges = scaling.RangesOf(b.Matrix)
	}
	return b.KnownRanges
}

// Truncate keeps the first rows of a batch that still holds all of them.
func (b *Batch) Truncate(rows int) {
	b.Data, b.Absent = b.Slice(0, rows), b.Absent[:min(rows, len(b.Absent))]
}

// IsAbsent reports whether a row is to be left out.
func (b *Batch) IsAbsent(row int) bool { return b.Absent != nil && b.Absent[row] }

// MarkAbsent has a row left out.
func (b *Batch) MarkAbsent(row int) {
	if b.Absent == nil {
		b.Absent = make([]bool, b.Rows)
	}
	b.Absent[row] = true
}

// Unlabelled reports whether a row's label, or any of its targets, is missing.
func (b *Batch) Unlabelled(row int) bool {
	for _, column := range b.Targets {
		if math.IsNaN(column[row]) {
			return true
		}
	}
	return b.Labels != nil && b.Labels[row] == ""
}

// DropAbsent takes the absent rows out of the matrix, the labels, the targets and the groups, in place. Absent and IDs keep every row.
func (b *Batch) DropAbsent() {
	if b.Absent == nil {
		return
	}
	for _, remainders := range b.Remainders {
		Without(remainders, b.Absent)
	}
	for _, marks := range b.Filled {
		Without(marks, b.Absent)
	}
	for t, column := range b.Targets {
		b.Targets[t] = Without(column, b.Absent)
	}
	b.Labels, b.Groups = Without(b.Labels, b.Absent), Without(b.Groups, b.Absent)
	b.Matrix = b.Matrix.Slice(0, len(Without(b.Values, b.Absent))/b.Cols)
}

// Without removes the absent rows from values, in place. Each row has the same number of values.
func Without[T any](values []T, absent []bool) []T {
	if len(values) == 0 || absent == nil {
		return values
	}
	width, kept := len(values)/len(absent), 0
	for start, end := 0, 0; end <= len(absent); end++ {
		if end == len(absent) || absent[end] {
			if start < end {
				kept += copy(values[kept:], values[start*width:end*width])
			}
			start = end + 1
		}
	}
	return values[:kept]
}
