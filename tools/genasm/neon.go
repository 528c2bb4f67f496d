package main

import (
	"fmt"
	"log"
	"math/bits"
	"slices"
	"strings"

	avo "github.com/mmcloughlin/avo/operand"
)

// neon is the target for arm64. A vector takes two of its 32 registers, so that a description that fits AVX2 fits here too.
type neon struct {
	text strings.Builder
	neonRoutine
}

// neonRoutine is the routine that is being written.
type neonRoutine struct {
	frame     frame
	code      []instruction
	registers int
	vectors   [][2]half

	// residents is the number of constants that are made once, on entry, and stay in their registers.
	residents int
	entry     []instruction
	constants map[constant]half
}

// routine keeps as many constants in registers as there is room for.
func (n *neon) routine(symbol, signature string, body func()) {
	for residents := vectorRegisters; residents >= 0; residents-- {
		n.neonRoutine = neonRoutine{frame: frameOf(signature), residents: residents, constants: map[constant]half{}}
		body()
		n.emit("RET")
		code := slices.Concat(n.entry, n.code)
		allotted, fits := allot(code)
		if !fits {
			continue
		}
		fmt.Fprintf(&n.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", symbol, n.frame.String(), n.frame.Bytes())
		for _, in := range code {
			if !in.copiesOntoItself(allotted) {
				fmt.Fprintln(&n.text, in.text(allotted))
			}
		}
		return
	}
	log.Fatalf("%s needs more registers than arm64 has", symbol)
}

func (n *neon) assembly() string { return "#include \"textflag.h\"\n" + n.text.String() }

// emit adds an instruction that Go's assembler knows. Registers are printed with %d.
func (n *neon) emit(format string, operands ...any) {
	n.code = append(n.code, instruction{format: format, operands: operands})
}

func (n *neon) newInteger() integer {
	n.registers++
	return integer(n.registers)
}

func (n *neon) fetch(from avo.Mem) integer {
	r := n.newInteger()
	n.emit("MOVD %s, R%d", from.Asm(), r)
	return r
}

func (n *neon) base(slice string) integer   { return n.fetch(n.frame.sliceBase(slice)) }
func (n *neon) length(slice string) integer { return n.fetch(n.frame.sliceLength(slice)) }
func (n *neon) whole(name string) integer   { return n.fetch(n.frame.argument(argument(name))) }
func (n *neon) give(result int, r integer)  { n.emit("MOVD R%d, %s", r, n.frame.result(result).Asm()) }

func (n *neon) giveBool(r integer) { n.emit("MOVB R%d, %s", r, n.frame.result(0).Asm()) }

func (n *neon) loadInt(from memory) integer {
	from, r := unindexed(from), n.newInteger()
	n.emit("MOVWU %d(R%d), R%d", from.bytes, from.base, r)
	return r
}

func (n *neon) storeBits(r integer, to memory) {
	to = unindexed(to)
	n.emit("MOVB R%d, %d(R%d)", r, to.bytes, to.base)
}

func (n *neon) prefetch(from memory) { n.emit("PRFM (R%d), PLDL1KEEP", addressOf(from)) }

// withAmount emits an instruction whose first operand is a register or a number.
func (n *neon) withAmount(mnemonic string, by amount, r integer) {
	if _, ok := by.(integer); ok {
		n.emit(mnemonic+" R%d, R%d", by, r)
	} else {
		n.emit(mnemonic+" $%d, R%d", by, r)
	}
}

func (n *neon) change(how change, r integer, by amount) {
	if how == divideBy {
		by = clone(by)
	}
	n.withAmount(map[change]string{
		set: "MOVD", increase: "ADD", decrease: "SUB", multiplyBy: "MUL", divideBy: "UDIV", shiftUp: "LSL", shiftDown: "LSR", setBits: "ORR", flipBits: "EOR",
	}[how], by, r)
}

func (n *neon) locate(r integer, m memory) {
	if m.index != 0 {
		n.emit("ADD R%d<<%d, R%d, R%d", m.index, bits.TrailingZeros(uint(m.scale)), m.base, r)
		m.base = r
	}
	if m.bytes != 0 || m.base != r {
		n.emit("ADD $%d, R%d, R%d", m.bytes, m.base, r)
	}
}

// unindexed is the same place without an index, which no load of a pair takes.
func unindexed(m memory) memory {
	if m.index == 0 {
		return m
	}
	return at(addressOf(indexed(m.base, m.index, m.scale)), m.bytes)
}

func (n *neon) lowestBit(r integer) {
	n.emit("RBIT R%d, R%d", r, r)
	n.emit("CLZ R%d, R%d", r, r)
	n.emit("AND $63, R%d", r)
}

func (n *neon) setUnless(to, from, r integer, value int) {
	n.withAmount("CMP", value, r)
	n.emit("CSEL NE, R%d, R%d, R%d", from, to, to)
}

func (n *neon) place(l label) { n.code = append(n.code, instruction{label: l}) }
func (n *neon) jump(l label)  { n.emit("B %s", l) }

func (n *neon) jumpIf(r integer, c condition, than amount, l label) {
	n.withAmount("CMP", than, r)
	n.emit(map[condition]string{is: "BEQ", isNot: "BNE", under: "BLT", atLeast: "BGE"}[c]+" %s", l)
}

func (n *neon) countDown(r integer, l label) {
	n.change(decrease, r, 1)
	n.emit("CBNZ R%d, %s", r, l)
}
