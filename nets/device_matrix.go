package nets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

// DeviceMatrix is a matrix that stays on one device until it or the device is closed. On cpu and ref it is in the host's memory.
// Any number of goroutines may read it at once, while nothing writes to it.
type DeviceMatrix kernel.MatrixHandle

// NewMatrix makes a matrix of zeros on the device. On Vulkan it must fit one storage binding, or the error is [ErrOutOfMemory].
func (d *Device) NewMatrix(rows, cols int) (*DeviceMatrix, error) {
	return d.newMatrix(rows, cols, nil)
}

func (d *Device) newMatrix(rows, cols int, values []float32) (_ *DeviceMatrix, err error) {
	const most = min(limits.TrainingValues, math.MaxInt32)
	s := kernel.Storage{Device: (*kernel.Handle)(d), Rows: rows, Cols: cols}
	switch {
	case s.Device.Backend() == nil:
		err = invalid.Errorf("the device was not opened with nets.Open")
	case s.Device.Closed():
		err = fmt.Errorf("device %w; open it again", ErrClosed)
	case rows < 1 || cols < 1 || rows > most/cols:
		err = invalid.Errorf("a matrix of %d rows and %d columns: want 1 to %d values", rows, cols, most)
	case d.Vulkan() == nil:
		s.Values = make([]float32, rows*cols)
		copy(s.Values, values)
	default:
		s.Matrix, err = s.Device.Inner().(kernel.MatrixBackend).NewMatrix(rows, cols, values)
	}
	if err != nil {
		return nil, err
	}
	return (*DeviceMatrix)(kernel.NewMatrixHandle(s)), nil
}

// Upload copies a matrix to the device. It can have neither gaps nor remainders.
func (d *Device) Upload(x Matrix) (*DeviceMatrix, error) {
	x = x.Expanded()
	if err := cmp.Or(x.notInMemory(), x.Err()); err != nil {
		return nil, err
	}
	if x.Gaps || len(x.Remainders) > 0 {
		return nil, invalid.Errorf("a matrix on a device holds only float32 values, with no gaps or remainders; fill or scale it first, or leave it on the host")
	}
	return d.newMatrix(x.Rows, x.Cols, x.Values)
}

// Vulkan returns the runtime's device, for shaders of your own, or nil on cpu and ref. Its work and
// the nets' run in the order in which they are submitted. It is closed with d.
func (d *Device) Vulkan() *vk.Device { return vulkan.DeviceOf((*kernel.Handle)(d).Inner()) }

func (m *DeviceMatrix) storage() kernel.Storage { return (*kernel.MatrixHandle)(m).Storage() }

// open returns the storage of a matrix that can be used.
func (m *DeviceMatrix) open() (kernel.Storage, error) {
	switch s := m.storage(); {
	case s.Device == nil:
		return s, invalid.Errorf("the matrix was made by neither Upload nor NewMatrix")
	case s.Closed:
		return s, fmt.Errorf("the matrix or its device %w", ErrClosed)
	default:
		return s, nil
	}
}

// Matrix stands for m in a call on m's device: a product, or a net's Train, Resume, Classify, Predict or Neighbors.
// It copies nothing, so the call sees what m holds then.
func (m *DeviceMatrix) Matrix() Matrix {
	s := m.storage()
	return Matrix{Rows: s.Rows, Cols: s.Cols, Values: s.Values, backing: m}
}

// checkShape reports whether m is open, and x still is as m's Matrix method returned it.
func (m *DeviceMatrix) checkShape(x Matrix) error {
	s, err := m.open()
	if err == nil && (x.Rows != s.Rows || x.Cols != s.Cols || len(x.Values) != len(s.Values) || x.Gaps || len(x.Remainders) > 0) {
		return invalid.Errorf("a matrix on a device keeps the %d rows and %d columns that its Matrix method gives, and has no gaps or remainders", s.Rows, s.Cols)
	}
	return err
}

// Buffer returns the float32 values, row after row with no padding, for a shader to read or write. It is nil on cpu and ref.
// It is closed with m.
func (m *DeviceMatrix) Buffer() *vk.Buffer { return vulkan.BufferOf(m.storage().Matrix) }

// Download returns a copy in the host's memory.
func (m *DeviceMatrix) Download() (Matrix, error) {
	s, err := m.open()
	if err != nil {
		return Matrix{}, err
	}
	x := Matrix{Rows: s.Rows, Cols: s.Cols, Values: make([]float32, s.Rows*s.Cols)}
	if s.Matrix == nil {
		copy(x.Values, s.Values)
	} else if err := s.Matrix.Read(x.Values); err != nil {
		return Matrix{}, err
	}
	return x, nil
}

// Sum adds all the values, which must be finite, as package reduce does.
func (m *DeviceMatrix) Sum(ctx context.Context) (float32, error) {
	return reduceMatrix(ctx, m, kernel.Backend.Sum, kernel.Matrix.Sum)
}

// Min returns the least value, and its first index, counted row after row.
func (m *DeviceMatrix) Min(ctx context.Context) (value float32, index int, _ error) {
	found, err := reduceMatrix(ctx, m, kernel.Backend.Min, kernel.Matrix.Min)
	return found.Value, int(found.Index), err
}

// Max returns the greatest value, and its first index.
func (m *DeviceMatrix) Max(ctx context.Context) (value float32, index int, _ error) {
	found, err := reduceMatrix(ctx, m, kernel.Backend.Max, kernel.Matrix.Max)
	return found.Value, int(found.Index), err
}

func reduceMatrix[T any](ctx context.Context, m *DeviceMatrix,
	onHost func(kernel.Backend, context.Context, []float32) (T, error), onDevice func(kernel.Matrix, context.Context) (T, error),
) (none T, _ error) {
	s, err := m.open()
	bad := slices.IndexFunc(s.Values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
	if err == nil && s.Matrix != nil {
		bad, err = s.Matrix.FirstNotFinite(ctx)
	}
	switch {
	case err != nil:
		return none, err
	case bad >= 0:
		return none, invalid.Errorf("row %d, column %d is NaN or infinite: values must be finite", bad/s.Cols+1, bad%s.Cols+1)
	case s.Matrix == nil:
		return onHost(s.Device.Backend(), ctx, s.Values)
	}
	return onDevice(s.Matrix, ctx)
}

// Close frees the matrix, once the work that uses it is done. Closing again does nothing.
func (m *DeviceMatrix) Close() error {
	(*kernel.MatrixHandle)(m).Close()
	return nil
}
