package kernel

import "sync/atomic"

// Storage describes a device's matrix. Its values are in Matrix or, if the device computes in the host's memory, in Values.
type Storage struct {
	Device     *Handle
	Rows, Cols int
	Matrix     Matrix
	Values     []float32
	Closed     bool
}

// MatrixHandle is what nets.DeviceMatrix is made of, as [Handle] is for a device.
type MatrixHandle struct{ storage atomic.Pointer[Storage] }

// NewMatrixHandle wraps a matrix.
func NewMatrixHandle(storage Storage) *MatrixHandle {
	h := new(MatrixHandle)
	h.storage.Store(&storage)
	return h
}

// Storage is zero for a nil or zero handle. It is Closed once the matrix or its device is.
func (h *MatrixHandle) Storage() Storage {
	if h == nil || h.storage.Load() == nil {
		return Storage{}
	}
	s := *h.storage.Load()
	s.Closed = s.Closed || s.Device.Closed()
	return s
}

// Close frees the values. Matrix stays, and gives an error to a call that is still using it.
func (h *MatrixHandle) Close() {
	s := h.Storage()
	if s.Device == nil {
		return
	}
	s.Values, s.Closed = nil, true
	h.storage.Store(&s)
	if s.Matrix != nil {
		s.Matrix.Close()
	}
}
