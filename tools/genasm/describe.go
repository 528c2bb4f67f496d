package main

import (
	"math"
	"slices"
)

var (
	// t is the target that the descriptions are writing for.
	t target
	// suffix ends the name of each function in assembly.
	suffix string
	// declarations lists the routines that have been written.
	declarations []declaration
)

// use makes a target the one that the descriptions write for.
func use(to target) {
	t, lanes = to, narrowLanes
	if x, is := to.(*avx2); is {
		x.wide = false
	}
	if x, is := to.(*avx512); is {
		x.wide, lanes = true, 2*narrowLanes
	}
	vectorBytes = 4 * lanes
}

func isWide() bool { return lanes > narrowLanes }

// narrowRoutine is a routine that has no version in AVX-512.
func narrowRoutine(name, signature string, body func()) {
	if !isWide() {
		routine(name, signature, body)
	}
}

// eachWidth runs body with the target's vectors. In AVX-512 it runs it again with those of AVX2, for the values that are left.
func eachWidth(body func()) {
	body()
	if x, is := t.(*avx512); is {
		use(x.avx2)
		body()
		use(x)
	}
}

type declaration struct{ name, signature string }

// routine writes one function. Its Go twin has the same name, without the suffix.
func routine(name, signature string, body func()) {
	declarations = append(declarations, declaration{name, signature})
	t.routine(name+suffix, signature, func() {
		labels = 0
		body()
	})
}

// step loads a distance in floats, as bytes.
func step(name string) integer {
	r := t.whole(name)
	t.change(shiftUp, r, 2)
	return r
}

func clone(from amount) integer {
	r := t.newInteger()
	t.change(set, r, from)
	return r
}

func addressOf(m memory) integer {
	r := t.newInteger()
	t.locate(r, m)
	return r
}

func advance(pointer integer, bytes amount) { t.change(increase, pointer, bytes) }

func at(pointer integer, bytes int) memory { return memory{base: pointer, bytes: bytes} }

// indexed takes a scale of 1, 2, 4 or 8.
func indexed(pointer, index integer, scale int) memory {
	return memory{base: pointer, index: index, scale: scale}
}

func (m memory) plus(bytes int) memory {
	m.bytes += bytes
	return m
}

const allBits constant = 1<<64 - 1

// word is a constant with the same bits in every lane.
func word(w uint32) constant { return constant(w)<<32 | constant(w) }

func number(v float32) constant { return word(math.Float32bits(v)) }

func double(v float64) constant { return constant(math.Float64bits(v)) }

// spread puts a 32-bit argument in every lane.
func spread(name argument) vector { return t.broadcast(name) }

func spreadDouble(name argument) vector { return t.broadcastDouble(name) }

func zeros(count int) []vector {
	all := make([]vector, count)
	for i := range all {
		all[i] = t.zero()
	}
	return all
}

func loadAll(from integer, count int) []vector {
	all := make([]vector, count)
	for i := range all {
		all[i] = t.load(at(from, i*vectorBytes))
	}
	return all
}

func storeAll(all []vector, to memory) {
	for i, v := range all {
		t.store(v, to.plus(i*vectorBytes))
	}
}

// apply returns a ∘ b in a new register.
func apply(op operation, a vector, b operand) vector {
	v := t.newVector()
	t.compute(op, v, a, b)
	return v
}

func applyToEach(op operation, all []vector, b operand) (results []vector) {
	for _, v := range all {
		results = append(results, apply(op, v, b))
	}
	return results
}

// combine applies op to vectors in pairs, until one is left.
func combine(op operation, all []vector) vector {
	for all = slices.Clone(all); len(all) > 1; all = all[2:] {
		all = append(all, apply(op, all[0], all[1]))
	}
	return all[0]
}

// update replaces v with v ∘ b.
func update(op operation, v vector, b operand) { t.compute(op, v, v, b) }

// replace sets v to f(v).
func replace(f function, v vector) vector {
	t.evaluate(f, v, v)
	return v
}

func magnitude(v vector) vector {
	result := t.newVector()
	t.evaluate(absolute, result, v)
	return result
}

// foldsOfHalf is how often 128 bits are halved to leave one of op's lanes.
func foldsOfHalf(op operation) int {
	if op == addDoubles {
		return 1
	}
	return 2
}

// joinBits puts each mask's bits in one integer, with the first mask lowest.
func joinBits(masks []vector, bitsOf func(vector) integer) integer {
	last := len(masks) - 1
	joined := bitsOf(masks[last])
	for _, mask := range slices.Backward(masks[:last]) {
		bits := bitsOf(mask)
		t.change(shiftUp, joined, lanes)
		t.change(setBits, joined, bits)
	}
	return joined
}

// fourPlaces gives four addresses that are a distance apart, which takes one more register.
func fourPlaces(first, apart integer) []memory {
	third := addressOf(indexed(first, apart, 2))
	return []memory{at(first, 0), indexed(first, apart, 1), at(third, 0), indexed(third, apart, 1)}
}

// below is a mask of the lanes where a < b.
func below(a vector, b operand) vector { return apply(less, a, b) }
