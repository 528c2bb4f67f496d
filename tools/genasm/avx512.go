package main

import (
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx512 is the target for amd64 with AVX-512 and its VNNI. Most instructions are those of AVX2, on wider registers. A comparison
// leaves its result in a mask register, which stands for the vector that the description names.
type avx512 struct {
	*avx2
	masks map[vector]reg.OpmaskVirtual
}

func newAVX512() *avx512 { return &avx512{newAVX2(), map[vector]reg.OpmaskVirtual{}} }

// newMask makes v stand for a new mask register.
func (x *avx512) newMask(v vector) reg.OpmaskVirtual {
	x.masks[v] = x.K()
	return x.masks[v]
}

// maskOf is nil for an operand that is no mask.
func (x *avx512) maskOf(o operand) reg.OpmaskVirtual {
	v, _ := o.(vector)
	return x.masks[v]
}

func (x *avx512) compute(op operation, to, a vector, b operand) {
	maskA, maskB := x.maskOf(a), x.maskOf(b)
	keep := map[operation]func(from, mask, to avo.Op){and: x.VMOVUPS_Z, andDoubles: x.VMOVUPD_Z}[op]
	switch {
	case op == less, op == equal, op == greaterInts, op == lessDoubles, op == atMostDoubles:
		emit(x.instruction(op), x.operand(b), x.v(a), x.newMask(to))
	case op == unless:
		unset := x.K()
		x.KNOTW(maskA, unset)
		x.VMOVUPS_Z(x.operand(b), unset, x.v(to))
	case maskA != nil && maskB != nil:
		x.KANDW(maskA, maskB, x.newMask(to))
	case maskA != nil:
		keep(x.operand(b), maskA, x.v(to))
	case maskB != nil:
		keep(x.v(a), maskB, x.v(to))
	default:
		x.avx2.compute(op, to, a, b)
	}
}

func (x *avx512) choose(mask vector, yes operand, no vector) vector {
	return x.made(x.VBLENDMPS, x.operand(yes), x.v(no), x.masks[mask])
}

func (x *avx512) firstLanes(count integer) vector {
	bits, mask := clone(1<<lanes-1), x.newVector()
	x.BZHIQ(x.r(count), x.r(bits), x.r(bits))
	x.KMOVW(x.r(bits).As32(), x.newMask(mask))
	return mask
}

func (x *avx512) loadPart(from memory, p part) vector {
	return x.made(x.VMOVUPS_Z, x.address(from), x.masks[p.mask])
}

func (x *avx512) storePart(v vector, to memory, p part) {
	x.VMOVUPS(x.v(v), x.masks[p.mask], x.address(to))
}

func (x *avx512) storeAs(how narrowing, v vector, to memory) {
	narrow := x.YMM()
	map[narrowing]func(...avo.Op){doublesToFloats: x.VCVTPD2PS, doublesToInts: x.VCVTTPD2DQ}[how](x.v(v), narrow)
	x.VMOVUPS(narrow, x.address(to))
}

func (x *avx512) addPairProducts(sums []vector, a vector, b []vector) {
	for i, sum := range sums {
		x.VPDPWSSD(x.v(b[i]), x.v(a), x.v(sum))
	}
}

func (x *avx512) addQuadProducts(sums []vector, a vector, b []vector) {
	for i, sum := range sums {
		x.VPDPBUSD(x.v(a), x.v(b[i]), x.v(sum))
	}
}

// highHalf copies the last 8 lanes.
func (x *avx512) highHalf(v vector) reg.VecVirtual {
	half := x.YMM()
	x.VEXTRACTF32X8(avo.U8(1), x.v(v), half)
	return half
}

// addInTurn clears the last 8 lanes of sum, as any instruction on the first 8 does.
func (x *avx512) addInTurn(sum, v vector) {
	low := x.v(sum).AsY()
	x.VADDPS(x.v(v).AsY(), low, low)
	x.VADDPS(x.highHalf(v), low, low)
}

func (x *avx512) across(op operation, v vector) vector {
	emit(x.instruction(op), x.highHalf(v), x.v(v).AsY(), x.v(v).AsY())
	return x.avx2.across(op, v)
}

func (x *avx512) laneBits(masks ...vector) integer {
	return joinBits(masks, func(mask vector) integer {
		bits, register := x.newInteger(), x.masks[mask]
		if register == nil { // a vector of whole lanes of ones and zeros
			register = x.K()
			x.VPMOVD2M(x.v(mask), register)
		}
		x.KMOVW(register, x.r(bits).As32())
		return bits
	})
}

func (x *avx512) jumpIfAny(mask vector, l label) {
	x.KORTESTW(x.masks[mask], x.masks[mask])
	x.JNE(avo.LabelRef(l))
}
