package main

import (
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 is the target for amd64 with AVX2 and FMA. avo checks its instructions and allots its registers.
type avx2 struct {
	*build.Context
	frame    frame
	integers []reg.GPVirtual
	vectors  []reg.VecVirtual
	tables   map[string]avo.Mem
	wide     bool // new vectors have AVX-512's 16 lanes
}

func newAVX2() *avx2 { return &avx2{Context: build.NewContext(), tables: map[string]avo.Mem{}} }

func (x *avx2) routine(symbol, signature string, body func()) {
	x.frame = frameOf(signature)
	x.Function(symbol)
	x.Attributes(attr.NOSPLIT)
	x.Signature(x.frame.Signature)
	body()
	x.VZEROUPPER()
	x.RET()
}

func (x *avx2) assembly() string {
	file := must(x.Result())
	check(pass.Compile.Execute(file))
	_, afterHeader, _ := strings.Cut(string(must(printer.NewGoAsm(printer.Config{}).Print(file))), "\n\n")
	return afterHeader
}

func (x *avx2) newInteger() integer {
	x.integers = append(x.integers, x.GP64())
	return integer(len(x.integers))
}

func (x *avx2) r(r integer) reg.GPVirtual { return x.integers[r-1] }

func (x *avx2) amount(a amount) avo.Op {
	if r, ok := a.(integer); ok {
		return x.r(r)
	}
	return avo.U32(a.(int))
}

func (x *avx2) address(m memory) avo.Mem {
	address := avo.Mem{Base: x.r(m.base), Disp: m.bytes}
	if m.index == 0 {
		return address
	}
	return address.Idx(x.r(m.index), uint8(m.scale))
}

func (x *avx2) fetch(from avo.Mem) integer {
	r := x.newInteger()
	x.MOVQ(from, x.r(r))
	return r
}

func (x *avx2) base(slice string) integer   { return x.fetch(x.frame.sliceBase(slice)) }
func (x *avx2) length(slice string) integer { return x.fetch(x.frame.sliceLength(slice)) }
func (x *avx2) whole(name string) integer   { return x.fetch(x.frame.argument(argument(name))) }
func (x *avx2) give(result int, r integer)  { x.MOVQ(x.r(r), x.frame.result(result)) }

func (x *avx2) giveBool(r integer) { x.MOVB(x.r(r).As8(), x.frame.result(0)) }

func (x *avx2) loadInt(from memory) integer {
	r := x.newInteger()
	x.MOVL(x.address(from), x.r(r).As32())
	return r
}

func (x *avx2) storeBits(r integer, to memory) {
	if x.wide {
		x.MOVW(x.r(r).As16(), x.address(to))
	} else {
		x.MOVB(x.r(r).As8(), x.address(to))
	}
}

func (x *avx2) prefetch(from memory) { x.PREFETCHT0(x.address(from)) }

func (x *avx2) change(how change, r integer, by amount) {
	switch {
	case how == set && by == 0:
		x.XORQ(x.r(r), x.r(r))
	case how == shiftUp:
		x.SHLQ(avo.U8(by.(int)), x.r(r))
	case how == shiftDown:
		x.SHRQ(avo.U8(by.(int)), x.r(r))
	case how == multiplyBy:
		x.IMULQ(x.amount(by), x.r(r))
	case how == divideBy:
		x.MOVQ(x.r(r), reg.RAX)
		x.XORQ(reg.RDX, reg.RDX)
		x.DIVQ(x.r(clone(by)))
		x.MOVQ(reg.RAX, x.r(r))
	default:
		map[change]func(by, r avo.Op){set: x.MOVQ, increase: x.ADDQ, decrease: x.SUBQ, setBits: x.ORQ, flipBits: x.XORQ}[how](x.amount(by), x.r(r))
	}
}

func (x *avx2) locate(r integer, m memory) { x.LEAQ(x.address(m), x.r(r)) }
func (x *avx2) lowestBit(r integer)        { x.BSFQ(x.r(r), x.r(r)) }

func (x *avx2) setUnless(to, from, r integer, value int) {
	x.CMPQ(x.r(r), x.amount(value))
	x.CMOVQNE(x.r(from), x.r(to))
}

func (x *avx2) place(l label) { x.Label(string(l)) }
func (x *avx2) jump(l label)  { x.JMP(avo.LabelRef(l)) }

func (x *avx2) jumpIf(r integer, c condition, than amount, l label) {
	if than == 0 {
		x.TESTQ(x.r(r), x.r(r))
	} else {
		x.CMPQ(x.r(r), x.amount(than))
	}
	map[condition]func(avo.Op){is: x.JE, isNot: x.JNE, under: x.JL, atLeast: x.JGE}[c](avo.LabelRef(l))
}

func (x *avx2) countDown(r integer, l label) {
	x.DECQ(x.r(r))
	x.JNZ(avo.LabelRef(l))
}
