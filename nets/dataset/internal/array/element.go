package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/precision"
)

// element is the type of an array's values, in NumPy's terms.
type element struct {
	kind      byte // f, i, u, b, or for text U and S
	size      int  // in bytes
	bigEndian bool
}

func newElement(kind byte, size int, bigEndian bool) (element, error) {
	sizes := map[byte][]int{'f': {2, 4, 8}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'b': {1}}
	switch {
	case slices.Contains(sizes[kind], size), kind == 'S' && size > 0:
		return element{kind, size, bigEndian && kind != 'S'}, nil
	case kind == 'U' && size > 0:
		return element{kind, 4 * size, bigEndian}, nil
	case kind == 'O':
		return element{}, fmt.Errorf("it holds Python objects: save it with a dtype such as float32 or str")
	}
	return element{}, fmt.Errorf("its dtype %c%d is not supported: save it as float32", kind, size)
}

func (e element) isText() bool { return e.kind == 'U' || e.kind == 'S' }

// toLittleEndian rewrites raw values in place.
func (e element) toLittleEndian(raw []byte) {
	unit := e.size
	if e.kind == 'U' {
		unit = 4
	}
	for i := 0; e.bigEndian && unit > 1 && i < len(raw); i += unit {
		slices.Reverse(raw[i : i+unit])
	}
}

// Block holds the values of some whole slices, in little-endian order.
type Block struct {
	element
	raw []byte
}

// Len is the number of values.
func (b Block) Len() int { return len(b.raw) / b.size }

// bits reads a little-endian value, extending the sign of a signed one.
func (e element) bits(raw []byte) uint64 {
	var v uint64
	for i, b := range raw[:e.size] {
		v |= uint64(b) << (8 * i)
	}
	if unused := 64 - 8*e.size; e.kind == 'i' {
		return uint64(int64(v) << unused >> unused)
	}
	return v
}

// Floats gives the values of an array of numbers. It shares the block's memory where that already holds float32s.
func (b Block) Floats() []float32 {
	e, raw, first := b.element, b.raw, unsafe.Pointer(unsafe.SliceData(b.raw))
	if e.kind == 'f' && e.size == 4 && !cpu.IsBigEndian && uintptr(first)%4 == 0 {
		return unsafe.Slice((*float32)(first), b.Len())
	}
	to := make([]float32, b.Len())
	switch {
	case e.kind == 'f' && e.size == 4:
		for i := range to {
			to[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case e.kind == 'f' && e.size == 8:
		for i := range to {
			to[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	case e.kind == 'f':
		for i := range to {
			to[i] = Half(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	case e.kind == 'i':
		for i := range to {
			to[i] = float32(int64(e.bits(raw[e.size*i:])))
		}
	case e.size == 1:
		for i := range to {
			to[i] = float32(raw[i])
		}
	default:
		for i := range to {
			to[i] = float32(e.bits(raw[e.size*i:]))
		}
	}
	return to
}

// Wide returns number i without rounding it to float32.
func (b Block) Wide(i int) float64 {
	switch bits := b.bits(b.raw[i*b.size:]); {
	case b.kind == 'i':
		return float64(int64(bits))
	case b.kind != 'f':
		return float64(bits)
	case b.size == 8:
		return math.Float64frombits(bits)
	case b.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return float64(Half(uint16(bits)))
	}
}

// Remainder is what number i loses in the rounding to float32.
func (b Block) Remainder(i int) float64 {
	switch raw := b.raw[i*b.size:]; b.kind {
	case 'i':
		whole := int64(b.bits(raw))
		return precision.WholeRemainder(whole, float32(whole))
	case 'u':
		return precision.WholeRemainder(b.bits(raw), float32(b.bits(raw)))
	}
	return precision.Remainder(b.Wide(i))
}

// Half widens an IEEE 754 binary16.
func Half(bits uint16) float32 {
	sign, exponent, fraction := uint32(bits>>15)<<31, uint32(bits>>10&31), uint32(bits&1023)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)/(1<<24)))
	case 31:
		return math.Float32frombits(sign | 255<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}

// Label spells value i. NaN or a fill value is the empty label.
func (b Block) Label(i int) string {
	e, raw := b.element, b.raw[i*b.size:]
	switch e.kind {
	case 'S':
		return strings.ToValidUTF8(strings.TrimRight(string(raw[:e.size]), "\x00"), "\ufffd")
	case 'U':
		runes := make([]rune, e.size/4)
		for i := range runes {
			runes[i] = rune(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		return strings.TrimRight(string(runes), "\x00")
	case 'i':
		return strconv.FormatInt(int64(e.bits(raw)), 10)
	case 'u', 'b':
		return strconv.FormatUint(e.bits(raw), 10)
	}
	value := b.Wide(i)
	if math.IsNaN(value) || missing.IsFill(float32(value)) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, max(32, 8*e.size))
}
