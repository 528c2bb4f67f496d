package scaling

import (
	"cmp"
	"context"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// Stays returns the matrix that holds x's values, if they are on a device and the host cannot read them.
func Stays(x nets.Matrix) kernel.Matrix {
	m, _ := x.Backing().(*nets.DeviceMatrix)
	return (*kernel.MatrixHandle)(m).Storage().Matrix
}

// OnDevice describes all the scaled and padded rows of a matrix that stays there.
func OnDevice(s *nets.Scaling, x nets.Matrix) kernel.Scaled {
	return kernel.Scaled{Matrix: Stays(x), Count: x.Rows, Offset: s.Offset, Span: s.Span, Gain: 1, Unit: s.Method == nets.Unit, Stride: kernel.Stride(x.Cols)}
}

// CheckOnDevice gives the error that the same rows would get on the host, and counts the values held to their grid.
func CheckOnDevice(ctx context.Context, rows kernel.Scaled) (clamped int, _ error) {
	switch found, err := rows.Matrix.CheckScaled(ctx, rows); {
	case err != nil || !found.Bad:
		return found.Clamped, err
	case rows.Grid > 0:
		return 0, NotFinite(found.Row, found.Feature, found.Value)
	default:
		return 0, OutOfRange(found.Row, found.Feature, found.Value)
	}
}

// OutOfRange is the error for a value that no kernel takes, at a row and feature counted from 0.
func OutOfRange(row, feature int, v float32) error {
	return invalid.Errorf("row %d, feature %d is %v: values must be finite, and within ±%g once scaled", row+1, feature+1, v, kernel.MaxValue)
}

func summariseOnDevice(ctx context.Context, x nets.Matrix) ([]Summary, error) {
	bad, err := Stays(x).FirstNotFinite(ctx)
	if err == nil && bad >= 0 { // on a grid nothing else is an error, so the row's check names this value
		row := OnDevice(Identity(x.Cols), x).Part(bad/x.Cols, 1)
		row.Grid = 1
		_, err = CheckOnDevice(ctx, row)
		err = cmp.Or(err, invalid.Errorf("row %d changed while it was being read", bad/x.Cols+1))
	}
	if err != nil {
		return nil, err
	}
	columns, err := Stays(x).Summarize(ctx)
	all := make([]Summary, len(columns))
	for j, c := range columns {
		all[j] = newSummary(0, float64(c.Least), float64(c.Greatest), float64(c.Origin), c.Sum, c.Squares, x.Rows)
	}
	return all, err
}

// Extremes returns two rows on the host, with each column's least and greatest value.
func Extremes(ctx context.Context, x nets.Matrix) (nets.Matrix, error) {
	summaries, err := summarise(ctx, x)
	ends := nets.Matrix{Rows: 2, Cols: x.Cols, Values: make([]float32, 2*x.Cols)}
	for j, s := range summaries {
		ends.Row(0)[j], ends.Row(1)[j] = float32(s.Least), float32(s.Greatest)
	}
	return ends, err
}
