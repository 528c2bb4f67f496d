package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (x *avx2) newVector() vector {
	if x.wide {
		x.vectors = append(x.vectors, x.ZMM())
	} else {
		x.vectors = append(x.vectors, x.YMM())
	}
	return vector(len(x.vectors))
}

func (x *avx2) v(v vector) reg.VecVirtual { return x.vectors[v-1] }

// made runs an instruction whose last operand is a new vector.
func (x *avx2) made(instruction any, from ...avo.Op) vector {
	v := x.newVector()
	emit(instruction, append(from, x.v(v))...)
	return v
}

// emit hides that avo gives an instruction a variable number of operands only if it has an AVX-512 form.
func emit(instruction any, operands ...avo.Op) {
	switch f := instruction.(type) {
	case func(...avo.Op):
		f(operands...)
	case func(a, b, c avo.Op):
		f(operands[0], operands[1], operands[2])
	default:
		instruction.(func(a, b, c, d avo.Op))(operands[0], operands[1], operands[2], operands[3])
	}
}

func (x *avx2) table(name string, values ...constant) avo.Mem {
	if _, made := x.tables[name]; !made {
		x.tables[name] = x.StaticGlobal(name)
		x.DataAttributes(attr.RODATA | attr.NOPTR)
		for i, value := range values {
			x.AddDatum(8*i, avo.U64(value))
		}
	}
	return x.tables[name]
}

func (x *avx2) operand(o operand) avo.Op {
	switch o := o.(type) {
	case memory:
		return x.address(o)
	case argument:
		return x.frame.argument(o)
	case constant:
		name := fmt.Sprintf("x%016x", uint64(o))
		if o == word(uint32(o)) {
			name = name[:9]
		}
		if x.wide {
			name += "w"
		}
		return x.table(name, slices.Repeat([]constant{o}, vectorBytes/8)...)
	}
	return x.v(o.(vector))
}

func (x *avx2) zero() vector {
	v := x.newVector()
	x.VXORPS(x.v(v), x.v(v), x.v(v))
	return v
}

func (x *avx2) load(from operand) vector        { return x.made(x.VMOVUPS, x.operand(from)) }
func (x *avx2) store(v vector, to memory)       { x.VMOVUPS(x.v(v), x.address(to)) }
func (x *avx2) fill(m memory) vector            { return x.broadcast(m) }
func (x *avx2) broadcastDouble(from any) vector { return x.made(x.VBROADCASTSD, x.operand(from)) }
func (x *avx2) loadAsDoubles(m memory) vector   { return x.made(x.VCVTPS2PD, x.address(m)) }
func (x *avx2) loadPairs(m memory) vector       { return x.load(m) }
func (x *avx2) broadcastPair(m memory) vector   { return x.made(x.VPBROADCASTD, x.address(m)) }

func (x *avx2) broadcast(from any) vector {
	if v, ok := from.(vector); ok {
		return x.made(x.VBROADCASTSS, x.v(v).AsX())
	}
	return x.made(x.VBROADCASTSS, x.operand(from))
}

func (x *avx2) storeAs(how narrowing, v vector, to memory) {
	from, narrow := x.v(v), x.XMM()
	switch how {
	case doublesToFloats:
		x.VCVTPD2PSY(from, narrow)
	case doublesToInts:
		x.VCVTTPD2DQY(from, narrow)
	case floatsToBytes:
		x.VCVTTPS2DQ(from, from)
		x.VEXTRACTI128(avo.U8(1), from, narrow)
		x.VPACKSSDW(narrow, from.AsX(), narrow)
		x.VPACKUSWB(narrow, narrow, narrow)
		x.VMOVQ(narrow, x.address(to))
		return
	}
	x.VMOVUPS(narrow, x.address(to))
}

func (x *avx2) firstLanes(count integer) vector {
	ramp, back := x.newInteger(), clone(count)
	x.LEAQ(x.table("ramp", allBits, allBits, allBits, allBits, 0, 0, 0, 0), x.r(ramp))
	x.NEGQ(x.r(back))
	return x.load(indexed(ramp, back, 4).plus(vectorBytes))
}

func (x *avx2) loadPart(from memory, p part) vector {
	return x.made(x.VMASKMOVPS, x.address(from), x.v(p.mask))
}

func (x *avx2) storePart(v vector, to memory, p part) {
	x.VMASKMOVPS(x.v(v), x.v(p.mask), x.address(to))
}

// instruction takes b, a and the result, in that order.
func (x *avx2) instruction(op operation) any {
	compare := func(with func(...avo.Op), predicate avo.U8) any {
		return func(b, a, to avo.Op) { with(predicate, b, a, to) }
	}
	return map[operation]any{
		add: x.VADDPS, subtract: x.VSUBPS, multiply: x.VMULPS, divide: x.VDIVPS, minimum: x.VMINPS, maximum: x.VMAXPS,
		equal: compare(x.VCMPPS, 0), less: compare(x.VCMPPS, 1), addProduct: x.VFMADD231PS, subtractProduct: x.VFNMADD231PS,

		addDoubles: x.VADDPD, subtractDoubles: x.VSUBPD, multiplyDoubles: x.VMULPD, divideDoubles: x.VDIVPD, andDoubles: x.VANDPD,
		lessDoubles: compare(x.VCMPPD, 1), atMostDoubles: compare(x.VCMPPD, 2), addProductDoubles: x.VFMADD231PD,

		addInts: x.VPADDD, subtractInts: x.VPSUBD, multiplyInts: x.VPMULLD, minimumInts: x.VPMINSD, maximumInts: x.VPMAXSD,
		greaterInts: x.VPCMPGTD, shiftInts: x.VPSRLVD, minimumBytes: x.VPMINUB, maximumBytes: x.VPMAXUB,

		and: x.VANDPS, unless: x.VANDNPS,
	}[op]
}

func (x *avx2) compute(op operation, to, a vector, b operand) {
	emit(x.instruction(op), x.operand(b), x.v(a), x.v(to))
}

func (x *avx2) evaluate(f function, to, v vector) {
	switch f {
	case absolute:
		x.compute(and, to, v, word(1<<31-1))
	case squareRoot:
		x.VSQRTPS(x.v(v), x.v(to))
	case intsToFloats:
		x.VCVTDQ2PS(x.v(v), x.v(to))
	case intoExponent:
		x.VPSLLD(avo.U8(23), x.v(v), x.v(to))
	case fromExponent:
		x.VPSRAD(avo.U8(23), x.v(v), x.v(to))
	}
}

func (x *avx2) fuse(op operation, c operand, a, b vector) vector {
	emit(map[operation]any{addProduct: x.VFMADD213PS, subtractProduct: x.VFNMADD213PS}[op], x.operand(c), x.v(b), x.v(a))
	return a
}

func (x *avx2) choose(mask vector, yes operand, no vector) vector {
	return x.made(x.VBLENDVPS, x.v(mask), x.operand(yes), x.v(no))
}

func (x *avx2) addGaps(sum, a, b vector) {
	update(addInts, sum, x.made(x.VPSADBW, x.v(b), x.v(a)))
}

func (x *avx2) addPairProducts(sums []vector, a vector, b []vector) {
	x.addProducts(x.VPMADDWD, x.VPADDD, sums, a, b)
}

// addSmallByteProducts adds to each int16 of sums[i] the dot product of two signed bytes of a and two unsigned ones of b[i].
func (x *avx2) addSmallByteProducts(sums []vector, a vector, b []vector) {
	x.addProducts(x.VPMADDUBSW, x.VPADDW, sums, a, b)
}

// addProducts takes all the products first, which is 7% faster on Zen 3.
func (x *avx2) addProducts(multiply, add any, sums []vector, a vector, b []vector) {
	var products []vector
	for _, v := range b {
		products = append(products, x.made(multiply, x.v(a), x.v(v)))
	}
	for i, sum := range sums {
		emit(add, x.v(products[i]), x.v(sum), x.v(sum))
	}
}

// widenPairs replaces each pair of int16s with their sum.
func (x *avx2) widenPairs(v vector) { x.VPMADDWD(x.operand(word(1<<16|1)), x.v(v), x.v(v)) }

func (x *avx2) addInTurn(sum, v vector) { update(add, sum, v) }

func (x *avx2) across(op operation, v vector) vector {
	low, other := x.v(v).AsX(), x.XMM()
	x.VEXTRACTF128(avo.U8(1), x.v(v).AsY(), other)
	emit(x.instruction(op), other, low, low)
	for _, shuffle := range []avo.U8{0b1110, 0b01}[:foldsOfHalf(op)] {
		x.VPERMILPS(shuffle, low, other)
		emit(x.instruction(op), other, low, low)
	}
	return v
}

func (x *avx2) laneBits(masks ...vector) integer {
	return joinBits(masks, func(mask vector) integer {
		bits := x.newInteger()
		x.VMOVMSKPS(x.v(mask), x.r(bits).As32())
		return bits
	})
}

func (x *avx2) jumpIfAny(mask vector, l label) { x.jumpIf(x.laneBits(mask), isNot, 0, l) }

// giveFloat keeps SSE instructions from among the AVX ones, where they are slow.
func (x *avx2) giveFloat(result int, v vector) {
	if x.frame.returnsDouble() {
		x.VMOVSD(x.v(v).AsX(), x.frame.result(result))
	} else {
		x.VMOVSS(x.v(v).AsX(), x.frame.result(result))
	}
}
