package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vector  = reg.VecVirtual
	integer = reg.Register
)

const lanes, vectorBytes = 8, 32

// less is a predicate of VCMPPS.
const less = U8(1)

// routine writes one function. Its Go twin has the same name, without the suffix.
func routine(name, signature string, body func()) {
	TEXT(name+"AVX2", NOSPLIT, signature)
	Pragma("noescape")
	labels = 0
	body()
	VZEROUPPER()
	RET()
}

func base(slice string) integer   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) integer { return Load(Param(slice).Len(), GP64()) }
func whole(name string) integer   { return Load(Param(name), GP64()) }

// step loads a distance in floats, as bytes.
func step(name string) integer {
	r := whole(name)
	SHLQ(U8(2), r)
	return r
}

func address(argument gotypes.Component) Mem {
	resolved, err := argument.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// spread puts a 32-bit argument in every lane.
func spread(name string) vector { return broadcast(address(Param(name))) }

func broadcast(from Op) vector {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

func clone(from Op) integer {
	r := GP64()
	MOVQ(from, r)
	return r
}

func at(pointer integer, bytes int) Mem { return Mem{Base: pointer, Disp: bytes} }

func load(from Op) vector {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func zero() vector {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// apply returns a ∘ b in a new register. Go's assembler takes operands in reverse.
func apply(instruction any, a vector, b Op) vector {
	v := YMM()
	switch emit := instruction.(type) {
	case func(...Op):
		emit(b, a, v)
	case func(Op, Op, Op):
		emit(b, a, v)
	default:
		panic("not an instruction of three operands")
	}
	return v
}

// below is a mask of the lanes where a < b.
func below(a vector, b Op) vector {
	v := YMM()
	VCMPPS(less, b, a, v)
	return v
}

// choose is yes where the mask is set, and no elsewhere.
func choose(mask vector, yes Op, no vector) vector {
	v := YMM()
	VBLENDVPS(mask, yes, no, v)
	return v
}

var tables = map[string]Mem{}

func table(name string, words ...uint32) Mem {
	if _, made := tables[name]; !made {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i := 0; i < len(words); i += 2 {
			DATA(4*i, U64(uint64(words[i])|uint64(words[i+1])<<32))
		}
	}
	return tables[name]
}

// word is a constant with the same bits in every lane.
func word(w uint32) Mem { return table(fmt.Sprintf("x%08x", w), w, w, w, w, w, w, w, w) }

func number(v float32) Mem { return word(math.Float32bits(v)) }

func absolute(v vector) vector { return apply(VANDPS, v, word(1<<31-1)) }

// firstLanes is a mask of 1 to 7 lanes.
func firstLanes(count integer) vector {
	const on = 1<<32 - 1
	ramp, back := GP64(), clone(count)
	LEAQ(table("ramp", on, on, on, on, on, on, on, on, 0, 0, 0, 0, 0, 0, 0, 0), ramp)
	NEGQ(back)
	return load(Mem{Base: ramp, Index: back, Scale: 4, Disp: vectorBytes})
}

// across combines a vector's lanes into the first.
func across(instruction func(...Op), v vector) Op {
	other := XMM()
	VEXTRACTF128(U8(1), v, other)
	instruction(other, v.AsX(), v.AsX())
	for _, shuffle := range []U8{0b1110, 0b01} {
		VPERMILPS(shuffle, v.AsX(), other)
		instruction(other, v.AsX(), v.AsX())
	}
	return v.AsX()
}

// giveFloat returns the first lane, without an SSE instruction among the AVX ones.
func giveFloat(v Op) { VMOVSS(v, address(ReturnIndex(0))) }

var labels int

func newLabel() LabelRef {
	labels++
	return LabelRef(fmt.Sprint("l", labels))
}

func place(label LabelRef) { Label(string(label)) }

// while runs body as long as it can take so many from left.
func while(left integer, take int, body func()) {
	top, end := newLabel(), newLabel()
	CMPQ(left, U32(take))
	JL(end)
	place(top)
	body()
	SUBQ(U32(take), left)
	CMPQ(left, U32(take))
	JGE(top)
	place(end)
}

// repeat runs body count times, which is at least once.
func repeat(count Op, body func()) {
	left, top := clone(count), newLabel()
	place(top)
	body()
	DECQ(left)
	JNZ(top)
}

// when runs body if r is value.
func when(r integer, value int, body func()) {
	end := newLabel()
	CMPQ(r, U32(value))
	JNE(end)
	body()
	place(end)
}

func advance(pointer integer, bytes int) { ADDQ(U32(bytes), pointer) }

// cursor is a place in several slices of one length.
type cursor struct {
	bases  map[string]integer
	offset integer
	skip   int    // values
	mask   vector // of the lanes that exist, or nil for all
}

func (c cursor) address(slice string) Mem {
	return Mem{Base: c.bases[slice], Index: c.offset, Scale: 1, Disp: 4 * c.skip}
}

func (c cursor) ahead(values int) cursor {
	c.skip += values
	return c
}

func (c cursor) get(slice string) vector {
	if c.mask == nil {
		return load(c.address(slice))
	}
	v := YMM()
	VMASKMOVPS(c.address(slice), c.mask, v)
	return v
}

func (c cursor) set(slice string, v vector) {
	if c.mask == nil {
		VMOVUPS(v, c.address(slice))
	} else {
		VMASKMOVPS(v, c.mask, c.address(slice))
	}
}

// or replaces the lanes that do not exist.
func (c cursor) or(v vector, filler Op) vector {
	if c.mask == nil {
		return v
	}
	return choose(c.mask, v, load(filler))
}

// each runs body over the slices a vector at a time. The first slice sets the length.
func each(body func(cursor), slices ...string) { eachAfter(func(cursor, integer) {}, body, slices...) }

// eachAfter first lets head take some of what is left.
func eachAfter(head func(c cursor, left integer), body func(cursor), slices ...string) {
	c, left := cursor{bases: map[string]integer{}, offset: GP64()}, length(slices[0])
	for _, slice := range slices {
		c.bases[slice] = base(slice)
	}
	XORQ(c.offset, c.offset)
	head(c, left)
	while(left, lanes, func() {
		body(c)
		advance(c.offset, vectorBytes)
	})
	end := newLabel()
	TESTQ(left, left)
	JZ(end)
	c.mask = firstLanes(left)
	body(c)
	place(end)
}
