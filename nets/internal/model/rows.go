package model

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/onehot"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/scaling"
	"github.com/vkann/vkann/nets/internal/stream"
	"github.com/vkann/vkann/nets/transform"
)

// Rows is checked data, wherever it lies: [InMemory], [Coded], [OnDevice] or [*Streamed]. A net whose algorithm
// depends on which of those it has, as training on a stream does, makes one type switch.
type Rows interface {
	// Scale has a buffer make patterns from some of the rows. Download returns all of them in the host's memory.
	// A stream refuses both, since its rows come only in passes.
	Scale(ctx context.Context, to Buffer, rows scaler.RowSubset) error
	Download() (nets.Matrix, error)

	// Len counts the rows of all ranks, and Labelled those of them that have a label or every target.
	Len() int
	Labelled() int
	// Labels has each label once or more, and is nil without labels. RowsPerLabel is the number of rows that one entry stands for.
	Labels() []string
	RowsPerLabel(label string) int
	// Extremes returns rows in memory that span the range of every feature.
	Extremes(ctx context.Context) (nets.Matrix, error)
	// Rows has Scan, which reads this rank's rows on the host, and Ranks, the processes that hold the rows between them.
	scaling.Rows

	// survey comes before the methods that describe the rows. It transforms the targets, and is a stream's first pass.
	survey(ctx context.Context, ofTargets []transform.Transform) error
	totals(ctx context.Context) (scaling.Totals, error)
	targetSummaries() []scaling.Summary
	areas() map[string]nets.Area
	checksum() (stream.Checksum, error)
}

// Buffer is a [scaler.Buffer] of either type of value.
type Buffer interface {
	FromHost(ctx context.Context, x scaler.Matrix, rows scaler.RowSubset) error
	FromDevice(ctx context.Context, m kernel.Matrix, total int, rows scaler.RowSubset) error
}

// RowsOf chooses the implementation, which goes on reading data. For rows in memory it allocates nothing.
func RowsOf(data *nets.Data) Rows {
	if data.Stream == nil && data.Matrix.Backing() == nil { // decided without copying data, since a query of one row comes here
		return InMemory{data}
	}
	if streamOf(*data) != nil {
		return &Streamed{data: data}
	}
	if m := KernelMatrix(data.Matrix); m != nil {
		return OnDevice{InMemory{data}, m}
	}
	if CodedRows(data.Matrix) != nil {
		return Coded{InMemory{data}}
	}
	return InMemory{data}
}

// CodedRows returns those that x stands for, or nil.
func CodedRows(x nets.Matrix) *onehot.Rows {
	coded, _ := x.Backing().(*nets.CodedRows)
	return (*onehot.Rows)(coded)
}

// Readable returns x without a DeviceMatrix in the host's memory as its backing, so that it can be sliced.
func Readable(x nets.Matrix) nets.Matrix {
	if x.Values == nil {
		return x
	}
	return nets.Matrix{Rows: x.Rows, Cols: x.Cols, Values: x.Values, Remainders: x.Remainders, Gaps: x.Gaps, Filled: x.Filled}
}

// KernelMatrix returns the matrix on a device that holds x's values. It is nil if the host can read them,
// as it can those of a DeviceMatrix on cpu or ref.
func KernelMatrix(x nets.Matrix) kernel.Matrix {
	m, _ := x.Backing().(*nets.DeviceMatrix)
	return (*kernel.MatrixHandle)(m).Storage().Matrix
}

// TwoExtremes returns two rows, with each feature's least and greatest value.
func TwoExtremes(ctx context.Context, rows Rows) (nets.Matrix, error) {
	totals, err := rows.totals(ctx)
	return totals.Extremes(), err
}
