// Package array streams NumPy .npy files and IDX files, the MNIST format.
package array

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	"golang.org/x/sys/cpu"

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

// Block holds whole slices.
type Block struct {
	element element
	raw     []byte
}

// Open reads the header, and refuses at once a size that the file does not have.
func Open(s *source.Source) (*Array, error) {
	first, _ := s.Peek(1)
	a := &Array{IDX: len(first) == 1 && first[0] == 0, source: s, sliceValues: 1}
	var err error
	if a.header, err = readHeader(s.Reader); err != nil {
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
func (a *Array) Next() (Block, error) {
	count := min(a.Shape[0]-a.done, max(1, blockBytes/a.sliceBytes()))
	if count == 0 {
		return Block{}, a.checkEnd()
	}
	raw := make([]byte, count*a.sliceBytes())
	var err error
	if a.header.fortran && a.sliceValues > 1 {
		err = a.readFortran(raw, count)
	} else {
		_, err = io.ReadFull(a.source, raw)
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
	if err := a.openColumns(); err != nil {
		return err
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

// openColumns copies a stream to a temporary file, so that memory need not hold it.
func (a *Array) openColumns() error {
	if a.columns != nil {
		return nil
	}
	columns, err := a.source.Rest(int64(a.header.bytes), a.dataBytes())
	if err == nil && columns.Size() < a.dataBytes() {
		err = io.ErrUnexpectedEOF
	}
	a.columns = columns
	return err
}

// Len is the number of values.
func (b Block) Len() int { return len(b.raw) / b.element.size }

// View is [Block.Floats] for a caller that changes nothing. It shares the block's memory where that already holds float32s.
func (b Block) View() []float32 {
	first := unsafe.Pointer(unsafe.SliceData(b.raw))
	if b.element.kind == 'f' && b.element.size == 4 && !cpu.IsBigEndian && uintptr(first)%4 == 0 {
		return unsafe.Slice((*float32)(first), b.Len())
	}
	return b.Floats()
}

// Floats converts all the values of an array of numbers.
func (b Block) Floats() []float32 {
	values := make([]float32, b.Len())
	b.element.floats(values, b.raw)
	return values
}

// Wide returns number i without rounding it to float32.
func (b Block) Wide(i int) float64 { return b.element.wide(b.raw[i*b.element.size:]) }

// Remainder is what [Block.Floats] lacks of number i.
func (b Block) Remainder(i int) float64 { return b.element.remainder(b.raw[i*b.element.size:]) }

// Label spells value i as a label.
func (b Block) Label(i int) string { return b.element.label(b.raw[i*b.element.size:]) }
