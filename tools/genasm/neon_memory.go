package main

func (n *neon) newHalf() half { return half(n.newInteger()) }

func (n *neon) join(low, high half) vector {
	n.vectors = append(n.vectors, [2]half{low, high})
	return vector(len(n.vectors))
}

func (n *neon) newVector() vector { return n.join(n.newHalf(), n.newHalf()) }

// twice is a vector whose halves are one register.
func (n *neon) twice(h half) vector { return n.join(h, h) }

// halves are an operand's registers, for reading.
func (n *neon) halves(o operand) [2]half {
	switch o := o.(type) {
	case memory:
		return n.halves(n.load(o))
	case constant:
		h := n.constant(o)
		return [2]half{h, h}
	}
	return n.vectors[o.(vector)-1]
}

func (n *neon) constant(c constant) half {
	if h, resident := n.constants[c]; resident {
		return h
	}
	start, r := len(n.code), n.newInteger()
	n.emit("MOVD $%#x, R%d", uint64(c), r)
	h := n.duplicate(r, "D2")
	if len(n.constants) < n.residents {
		n.constants[c], n.entry, n.code = h, append(n.entry, n.code[start:]...), n.code[:start]
	}
	return h
}

func (n *neon) duplicate(r integer, arrangement string) half {
	h := n.newHalf()
	n.emit("VDUP R%d, V%d.%s", r, h, arrangement)
	return h
}

func (n *neon) zero() vector {
	v := n.newVector()
	for _, h := range n.halves(v) {
		n.emit("VMOVI $0, V%d.B16", h)
	}
	return v
}

func (n *neon) load(from operand) vector {
	v := n.newVector()
	to := n.halves(v)
	if m, ok := from.(memory); ok {
		m = unindexed(m)
		n.emit("FLDPQ %d(R%d), (F%d, F%d)", m.bytes, m.base, to[0], to[1])
		return v
	}
	for i, h := range n.halves(from) {
		n.emit(copyHalf, h, to[i])
	}
	return v
}

func (n *neon) store(v vector, to memory) {
	to = unindexed(to)
	n.emit("FSTPQ (F%d, F%d), %d(R%d)", n.halves(v)[0], n.halves(v)[1], to.bytes, to.base)
}

// replicate loads one value into every lane, by an instruction that takes only a bare pointer.
func (n *neon) replicate(m memory, arrangement string) half {
	h, pointer := n.newHalf(), m.base
	if m != at(pointer, 0) {
		pointer = addressOf(m)
	}
	n.emit("VLD1R (R%d), [V%d.%s]", pointer, h, arrangement)
	return h
}

func (n *neon) broadcast(from any) vector {
	if m, ok := from.(memory); ok {
		return n.twice(n.replicate(m, "S4"))
	}
	first, h := n.newHalf(), n.newHalf()
	if name, ok := from.(argument); ok {
		n.emit("FMOVS %s, F%d", n.frame.argument(name).Asm(), first)
	} else {
		first = n.halves(from)[0]
	}
	n.emit("VDUP V%d.S[0], V%d.S4", first, h)
	return n.twice(h)
}

func (n *neon) fill(m memory) vector { return n.load(n.broadcast(m)) }

func (n *neon) broadcastDouble(from any) vector {
	if m, ok := from.(memory); ok {
		return n.twice(n.replicate(m, "D2"))
	}
	return n.twice(n.duplicate(n.fetch(n.frame.argument(from.(argument))), "D2"))
}

// loadPairs puts the pairs' first values in one register and their second values in the other, as does broadcastPair.
func (n *neon) loadPairs(from memory) vector {
	pairs := n.halves(from)
	return n.join(n.made(evenShorts, pairs[0], pairs[1]), n.made(oddShorts, pairs[0], pairs[1]))
}

func (n *neon) broadcastPair(from memory) vector {
	return n.join(n.replicate(from, "H8"), n.replicate(from.plus(2), "H8"))
}

func (n *neon) loadAsDoubles(from memory) vector {
	from, floats := unindexed(from), n.newHalf()
	n.emit("FMOVQ %d(R%d), F%d", from.bytes, from.base, floats)
	return n.join(n.made(widenFloats[0], floats), n.made(widenFloats[1], floats))
}

func (n *neon) storeAs(how narrowing, v vector, to memory) {
	low, high, narrow, move := n.halves(v)[0], n.halves(v)[1], n.newHalf(), "FMOVQ"
	switch how {
	case doublesToFloats:
		n.encode(narrowDoubles[0], narrow, low)
		n.encode(narrowDoubles[1], narrow, high)
	case doublesToInts:
		n.encode(evenInts, narrow, n.made(truncateDoubles, low), n.made(truncateDoubles, high))
	case floatsToBytes:
		n.encode(narrowInts[0], narrow, n.made(truncateFloats, low))
		n.encode(narrowInts[1], narrow, n.made(truncateFloats, high))
		n.encode(narrowShorts, narrow, narrow)
		move = "FMOVD"
	}
	to = unindexed(to)
	n.emit(move+" F%d, %d(R%d)", narrow, to.bytes, to.base)
}

// firstLanes compares the count with the lanes' numbers as bytes, and widens the mask.
func (n *neon) firstLanes(count integer) vector {
	bytes := n.made(greaterBytes, n.duplicate(count, "B16"), n.constant(0x0706050403020100))
	shorts := n.made(zipBytes, bytes, bytes)
	return n.join(n.made(zipShorts[0], shorts, shorts), n.made(zipShorts[1], shorts, shorts))
}

// moveLanes loads or stores a lane at a time, since NEON has no masked moves. The format takes a pointer, a register and a lane.
func (n *neon) moveLanes(format string, v vector, m memory, count integer) {
	pointer, end := addressOf(m), newLabel()
	for lane := range lanes - 1 {
		if lane > 0 {
			n.jumpIf(count, is, lane, end)
		}
		n.emit(format, pointer, n.halves(v)[lane/4], lane%4)
	}
	n.place(end)
}

func (n *neon) loadPart(from memory, p part) vector {
	v := n.zero()
	n.moveLanes("VLD1.P 4(R%d), V%d.S[%d]", v, from, p.count)
	return v
}

func (n *neon) storePart(v vector, to memory, p part) {
	n.moveLanes("VST1.P V%[2]d.S[%[3]d], 4(R%[1]d)", v, to, p.count)
}
