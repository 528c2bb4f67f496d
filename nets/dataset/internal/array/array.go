// Package array streams NumPy .npy files and IDX files, the MNIST format.
package array

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/vkann/vkann/nets/dataset/internal/source"
)

const (
	maxSliceBytes = 1 << 28 // of one index of the first axis
	maxBytes      = 1 << 50
	maxAxes       = 4
	blockBytes    = 2 << 20
)

// Array is read along its first axis, a few slices at a time, always in C order.
type Array struct {
	Shape []int
	// IDX tells that format from .npy.
	IDX bool

	header      header
	source      *source.Source
	sliceValues int
	done        int         // slices
	columns     io.ReaderAt // the data of a Fortran-order array
}

// Open reads the header, and refuses at once a size that the file does not have.
func Open(s *source.Source) (*Array, error) {
	first, _ := s.Peek(1)
	a := &Array{IDX: len(first) == 1 && first[0] == 0, source: s, sliceValues: 1}
	var err error
	a.header, err = readHeader(s.Reader)
	if err != nil {
		return nil, err
	}
	a.Shape = a.header.shape
	if len(a.Shape) < 1 || len(a.Shape) > maxAxes {
		return nil, fmt.Errorf("it has %d axes: want 1 to %d", len(a.Shape), maxAxes)
	}
	for _, n := range a.Shape[1:] {
		if n == 0 {
			return nil, fmt.Errorf("its shape %v holds no values", a.Shape)
		}
		if n > maxSliceBytes/a.sliceBytes() {
			return nil, fmt.Errorf("its shape %v is past the limit of %d MiB for one row", a.Shape, maxSliceBytes>>20)
		}
		a.sliceValues *= n
	}
	if int64(a.Shape[0]) > maxBytes/int64(a.sliceBytes()) {
		return nil, fmt.Errorf("its shape %v is too large to be true", a.Shape)
	}
	if s.File != nil && s.File.Size()-int64(a.header.bytes) != a.dataBytes() {
		return nil, a.wrongSize(fmt.Sprint(s.File.Size() - int64(a.header.bytes)))
	}
	return a, nil
}

func (a *Array) sliceBytes() int { return a.sliceValues * a.header.size }

func (a *Array) dataBytes() int64 { return int64(a.Shape[0]) * int64(a.sliceBytes()) }

func (a *Array) wrongSize(found string) error {
	return fmt.Errorf("its shape %v needs %d bytes of data, and it has %s", a.Shape, a.dataBytes(), found)
}

// Text reports whether the values are strings.
func (a *Array) Text() bool { return a.header.isText() }

// Fractional reports whether the values are floats. No others can be NaN, or large enough to be fill values.
func (a *Array) Fractional() bool { return a.header.kind == 'f' }

// Precise reports whether the values can have more digits than float32 holds.
func (a *Array) Precise() bool { return a.header.size == 8 || a.header.size == 4 && !a.Fractional() }

// Progress is the share that has been read.
func (a *Array) Progress() float64 { return float64(a.done) / float64(max(1, a.Shape[0])) }

// Next returns the next slices, or io.EOF.
func (a *Array) Next() (Block, error) { return a.NextInto(nil) }

// NextInto is Next, but reads float32s into the start of room if they fit. It then takes enough at once for several cores.
func (a *Array) NextInto(room []float32) (Block, error) {
	const blocksInRoom = 8
	count := min(a.Shape[0]-a.done, max(1, blockBytes/a.sliceBytes()))
	if count == 0 {
		return Block{}, a.checkEnd()
	}
	var raw []byte
	if a.Fractional() && a.header.size == 4 && count*a.sliceValues <= len(room) {
		count = min(a.Shape[0]-a.done, blocksInRoom*count, len(room)/a.sliceValues)
		raw = unsafe.Slice((*byte)(unsafe.Pointer(&room[0])), count*a.sliceBytes())
	} else {
		raw = make([]byte, count*a.sliceBytes())
	}
	var err error
	if a.header.fortran && a.sliceValues > 1 {
		err = a.readFortran(raw, count)
	} else {
		err = a.source.Fill(raw, int64(a.header.bytes)+int64(a.done)*int64(a.sliceBytes()))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = a.wrongSize("fewer")
	}
	a.done += count
	a.header.toLittleEndian(raw)
	return Block{a.header.element, raw}, err
}

// Skip jumps over up to most slices of a file, but not the last, and counts them.
func (a *Array) Skip(most int) (int, error) {
	count := max(0, min(most, a.Shape[0]-a.done-1))
	if a.source.File == nil || count == 0 {
		return 0, nil
	}
	a.done += count
	return count, a.source.MoveTo(int64(a.header.bytes) + int64(a.done)*int64(a.sliceBytes()))
}

// checkEnd also makes gzip verify its checksum.
func (a *Array) checkEnd() error {
	if a.source.File != nil {
		return io.EOF
	}
	if _, err := a.source.ReadByte(); err != nil {
		return err
	}
	return a.wrongSize("more")
}

// readFortran gathers slices, whose values lie a whole first axis apart.
func (a *Array) readFortran(raw []byte, count int) error {
	if a.columns == nil { // a stream is copied to a temporary file, so that memory need not hold it
		columns, err := a.source.Rest(int64(a.header.bytes), a.dataBytes())
		if err != nil {
			return err
		}
		if columns.Size() < a.dataBytes() {
			return io.ErrUnexpectedEOF
		}
		a.columns = columns
	}
	size := a.header.size
	run := make([]byte, count*size)
	for column := range a.sliceValues {
		if _, err := a.columns.ReadAt(run, (int64(column)*int64(a.Shape[0])+int64(a.done))*int64(size)); err != nil {
			return err
		}
		place, rest := 0, column
		for _, n := range a.Shape[1:] {
			place, rest = place*n+rest%n, rest/n
		}
		for i := range count {
			copy(raw[(i*a.sliceValues+place)*size:][:size], run[i*size:])
		}
	}
	return nil
}
