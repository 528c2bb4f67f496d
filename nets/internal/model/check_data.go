package model

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
)

// Refuse returns an error that matches [nets.ErrInvalid], and may name options.
func Refuse(format string, args ...any) error {
	return invalid.Errorf("%w", message.New(format, args...))
}

// CheckMatrix reports whether x is well formed, is in memory and, if features is positive, has that many.
func CheckMatrix(x nets.Matrix, features int) error { return CheckOn(nil, x, features) }

// CheckOn is [CheckMatrix] for a call that also takes a matrix on its device.
func CheckOn(device *nets.Device, x nets.Matrix, features int) error {
	if err := x.Err(); err != nil {
		return err
	}
	switch backing := x.Backing().(type) {
	case *nets.Stream:
		return invalid.ErrStreamed
	case *nets.DeviceMatrix:
		if device == nil {
			return invalid.ErrOnDevice
		}
		if (*kernel.MatrixHandle)(backing).Storage().Device != (*kernel.Handle)(device) {
			return invalid.Errorf("the matrix is on another device; Download it, and Upload it to this one")
		}
	}
	return checkFeatures(x, features)
}

func checkFeatures(x nets.Matrix, features int) error {
	if features > 0 && x.Cols != features {
		return invalid.Errorf("the data has %d features, and the model %d", x.Cols, features)
	}
	return nil
}

// checkStream checks a stream, and the matrix that stands for it. Its batches are checked as they come.
func checkStream(source *nets.Stream, x nets.Matrix, features int) error {
	if source == nil || source.Batches == nil || source.Memory < 0 || x.Cols < 1 {
		return invalid.Errorf("a stream needs its Batches, a Memory of 0 or more, and the data's Cols")
	}
	return checkFeatures(x, features)
}

// CheckData is [CheckMatrix] for training data.
func CheckData(data nets.Data, features int) error { return checkDataOn(nil, data, features) }

// checkTraining is CheckData for a call that also takes a stream, or a matrix on its device.
func checkTraining(device *nets.Device, data nets.Data, features int) error {
	switch {
	case streamOf(data) == nil:
		return checkDataOn(device, data, features)
	case data.Rows != 0 || data.Labels != nil || data.Targets != nil:
		return invalid.Errorf("the data has a stream and rows of its own: give one or the other")
	}
	return checkStream(streamOf(data), data.Matrix, features)
}

func checkDataOn(device *nets.Device, data nets.Data, features int) error {
	switch {
	case data.Stream != nil:
		return invalid.ErrStreamed
	case data.Rows == 0 && data.Backing() == nil:
		return invalid.Errorf("there are no rows to learn from")
	case data.Groups != nil && len(data.Groups) != data.Rows:
		return invalid.Errorf("%d groups for %d rows", len(data.Groups), data.Rows)
	case data.RowNumbers != nil && (len(data.RowNumbers) != data.Rows || slices.ContainsFunc(data.RowNumbers, func(n int) bool { return n < 0 })):
		return invalid.Errorf("%d row numbers for %d rows: want one for each, from 0 up", len(data.RowNumbers), data.Rows)
	case data.Labels != nil && len(data.Labels) != data.Rows:
		return invalid.Errorf("%d labels for %d rows", len(data.Labels), data.Rows)
	}
	return cmp.Or(CheckOn(device, data.Matrix, features), checkTargets(data))
}
