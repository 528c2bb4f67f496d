package model

import (
	"context"
	"fmt"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// ErrNeedsHost is the error of a call that cannot take a matrix on a device.
var ErrNeedsHost = invalid.Errorf("the matrix is on a device, and is needed on the host: Download it")

// CheckOn is [CheckMatrix] for a call that also takes a matrix on its device. With no device it is the same.
func CheckOn(device *nets.Device, x nets.Matrix, features int) error {
	if x.OnDevice == nil || device == nil {
		return CheckMatrix(x, features)
	}
	switch s := (*kernel.MatrixHandle)(x.OnDevice).Storage(); {
	case s.Closed:
		return fmt.Errorf("the matrix or its device %w", nets.ErrClosed)
	case s.Device == nil:
		return invalid.Errorf("the matrix has no values: one on a device cannot be sliced, selected from or scaled, so Download it first")
	case s.Device != (*kernel.Handle)(device):
		return invalid.Errorf("the matrix is on another device; Download it, and Upload it to this one")
	case x.Rows != s.Rows || x.Cols != s.Cols || len(x.Values) != len(s.Values) || x.Gaps || len(x.Remainders) > 0:
		return invalid.Errorf("a matrix on a device keeps the %d rows and %d columns that its Matrix method gives, and has no gaps or remainders", s.Rows, s.Cols)
	}
	return checkFeatures(x, features)
}

// prepareOnDevice checks all of x with its first batch, so that the later ones follow without a wait.
func (r *Batcher[K, S]) prepareOnDevice(ctx context.Context, b *Batch[K, S], x nets.Matrix, first, rows int) (err error) {
	all := scaling.OnDevice(&r.common.Scaling, x)
	all.Grid = r.Grid
	b.Scaled, b.Resident, b.Clamped = Patterns{b.Scaled.Values[:0], rows, x.Cols, all.Stride}, new(all.Part(first, rows)), 0
	if first == 0 {
		b.Clamped, err = scaling.CheckOnDevice(ctx, all)
	}
	return err
}

func (b *Batch[K, S]) context(ctx context.Context) context.Context {
	if b.Resident == nil {
		return ctx
	}
	return kernel.WithScaled(ctx, *b.Resident)
}

// OnHost downloads a matrix that the host cannot read.
func OnHost(x nets.Matrix) (nets.Matrix, error) {
	if scaling.Stays(x) == nil {
		return x, nil
	}
	return x.OnDevice.Download()
}

// readByRun returns what the start of a run must read of x on the host: all of it for a checksum, and else its extremes.
func (c *Common) readByRun(x nets.Matrix, checksum bool) (nets.Matrix, error) {
	switch {
	case checksum:
		return OnHost(x)
	case scaling.Stays(x) != nil && !c.justFitted:
		return scaling.Extremes(context.Background(), x)
	}
	return x, nil
}
