package dataset

import (
	"cmp"
	"context"
	"errors"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/frame"
)

// Frame is a table that a program holds in memory, as pandas and Polars do.
type Frame struct {
	// Name is what messages call it.
	Name    string
	Columns []FrameColumn
}

// FrameColumn has its values in one of its first four lists, which is read in place.
type FrameColumn struct {
	// Name is empty in every column of a table without names.
	Name string
	// NaN is a missing value.
	Float32s []float32
	Float64s []float64
	Int64s   []int64
	// Codes has each row's index in Texts, or −1 for a missing value. The texts are read as a file's cells are, so they may be numbers.
	Codes []int32
	Texts []string
}

// LoadFrame is [Load] for a table in memory. It meets the checks that a file does, and gives the same data.
func LoadFrame(ctx context.Context, f Frame, options Options) (nets.Data, Report, error) {
	if options.streams() || options.Stack || options.choosesBands() || options.hasRegions() || options.Masks != nil || options.Pattern != nets.TableRow {
		return nets.Data{}, Report{}, errors.New("a frame is a table that is in memory already, so it takes no options for streams, rasters or pictures")
	}
	if err := options.Check(); err != nil {
		return nets.Data{}, Report{}, err
	}
	in := file{path: cmp.Or(f.Name, "the frame"), frame: make([]frame.Column, len(f.Columns))}
	for i, c := range f.Columns {
		in.frame[i] = frame.Column(c)
	}
	return loadWhole(ctx, readerOf([]file{in}, options, &checks.Log{Allow: options.Allow}, true))
}
