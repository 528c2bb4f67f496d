package main

import "log"

func (n *neon) encode(e encoding, registers ...half) {
	in := instruction{format: e.format, bits: e.bits}
	for _, h := range registers {
		in.operands = append(in.operands, h)
	}
	n.code = append(n.code, in)
}

// made encodes an instruction whose result is a new register.
func (n *neon) made(e encoding, from ...half) half {
	h := n.newHalf()
	n.encode(e, append([]half{h}, from...)...)
	return h
}

// onHalves encodes an instruction for the low lanes and for the high.
func (n *neon) onHalves(e encoding, to vector, from ...operand) {
	low, high := []half{n.halves(to)[0]}, []half{n.halves(to)[1]}
	if low[0] == high[0] {
		log.Panic("a broadcast is only for reading")
	}
	for _, o := range from {
		both := n.halves(o)
		low, high = append(low, both[0]), append(high, both[1])
	}
	n.encode(e, low...)
	n.encode(e, high...)
}

func (n *neon) compute(op operation, to, a vector, b operand) {
	switch op {
	case less, lessDoubles, atMostDoubles, unless:
		n.onHalves(neonOperations[op], to, b, a)
	case shiftInts: // NEON shifts down by a negative count
		counts := n.newVector()
		n.onHalves(negateInts, counts, b)
		n.onHalves(neonOperations[op], to, a, counts)
	default:
		n.onHalves(neonOperations[op], to, a, b)
	}
}

func (n *neon) evaluate(f function, to, v vector) { n.onHalves(neonFunctions[f], to, v) }

func (n *neon) fuse(op operation, c operand, a, b vector) vector {
	sum := n.load(c)
	n.compute(op, sum, a, b)
	return sum
}

func (n *neon) choose(mask vector, yes operand, no vector) vector {
	chosen := n.load(mask)
	n.onHalves(selectBits, chosen, yes, no)
	return chosen
}

func (n *neon) addGaps(sum, a, b vector) {
	gaps := n.newVector()
	n.onHalves(byteGaps, gaps, a, b)
	n.onHalves(sumBytePairs, gaps, gaps)
	n.onHalves(sumShortPairs, gaps, gaps)
	n.onHalves(addIntPairs, sum, gaps)
}

func (n *neon) addPairProducts(sums []vector, a vector, b []vector) {
	for column, sum := range sums {
		for member := range 2 {
			for i, h := range n.halves(sum) {
				n.encode(addShortProducts[i], h, n.halves(a)[member], n.halves(b[column])[member])
			}
		}
	}
}

func (n *neon) addQuadProducts(sums []vector, a vector, b []vector) {
	for i, sum := range sums {
		n.onHalves(addByteProducts, sum, a, b[i])
	}
}

func (n *neon) addInTurn(sum, v vector) { update(add, sum, v) }

func (n *neon) across(op operation, v vector) vector {
	h := n.made(neonOperations[op], n.halves(v)[0], n.halves(v)[1])
	for _, bytes := range []int{8, 4}[:foldsOfHalf(op)] {
		rotated := n.newHalf()
		n.emit("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", bytes, h, h, rotated)
		h = n.made(neonOperations[op], h, rotated)
	}
	return n.twice(h)
}

// lowBits moves 64 bits to an integer.
func (n *neon) lowBits(h half) integer {
	r := n.newInteger()
	n.emit("FMOVD F%d, R%d", h, r)
	return r
}

// laneBits narrows each lane to a byte, keeps a different bit of each, and adds them.
func (n *neon) laneBits(masks ...vector) integer {
	return joinBits(masks, func(mask vector) integer {
		shorts := n.made(evenShorts, n.halves(mask)[0], n.halves(mask)[1])
		return n.lowBits(n.made(sumBytes, n.made(neonOperations[and], n.made(evenBytes, shorts, shorts), n.constant(0x8040201008040201))))
	})
}

func (n *neon) jumpIfAny(mask vector, l label) {
	four := n.made(pairMaximum, n.halves(mask)[0], n.halves(mask)[1])
	n.emit("CBNZ R%d, %s", n.lowBits(n.made(pairMaximum, four, four)), l)
}

func (n *neon) giveFloat(result int, v vector) {
	move := "FMOVS"
	if n.frame.returnsDouble() {
		move = "FMOVD"
	}
	n.emit(move+" F%d, %s", n.halves(v)[0], n.frame.result(result).Asm())
}
