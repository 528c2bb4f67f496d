package main

// A vector has 8 lanes of 32 bits, or half as many of 64. In AVX-512 it has 16. A sum that crosses lanes is always taken
// in 8, so that every target rounds alike.
const narrowLanes = 8

// These describe the vectors of the target that is in use.
var lanes, vectorBytes int

type (
	// vector and integer are registers, numbered from 1 by the target. There are about 16 and 13 to go round, and 32 vectors in AVX-512.
	vector  int
	integer int
	label   string

	// memory is at base + index·scale + bytes. The index may be missing.
	memory struct {
		base, index  integer
		scale, bytes int
	}
	// constant has the same bits in every 64.
	constant uint64
	// argument is a parameter of the routine, by name.
	argument string

	// part is the first lanes of a vector: at least one, and not all.
	part struct {
		count integer
		mask  vector
	}

	// operand is a vector, memory or a constant.
	operand any
	// amount is an integer or an int.
	amount any
)

// operation works lane by lane, on float32 unless its name says otherwise. A comparison gives a mask.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	minimum // of a NaN, differs between targets
	maximum // is NaN if the second is, and otherwise likewise
	less
	equal
	addProduct      // to += a·b, rounded once
	subtractProduct // to −= a·b, rounded once

	addDoubles
	subtractDoubles
	multiplyDoubles
	divideDoubles
	lessDoubles
	atMostDoubles
	addProductDoubles
	andDoubles

	addInts
	subtractInts
	multiplyInts
	minimumInts
	maximumInts
	greaterInts
	shiftInts // a >> b, without a sign

	minimumBytes
	maximumBytes

	and
	unless // b where the mask a is clear, and 0 elsewhere
)

// function has one operand.
type function int

const (
	absolute function = iota
	squareRoot
	intsToFloats
	intoExponent // << 23
	fromExponent // >> 23, with the sign
)

// narrowing is a conversion on the way to memory. Those to whole numbers round towards zero.
type narrowing int

const (
	doublesToFloats narrowing = iota
	doublesToInts
	floatsToBytes // held within 0 to 255
)

// change is what can be done to an integer.
type change int

const (
	set change = iota
	increase
	decrease
	multiplyBy
	divideBy
	shiftUp
	shiftDown
	setBits
	flipBits
)

type condition int

const (
	is condition = iota
	isNot
	under
	atLeast
)

// target writes routines for one instruction set.
type target interface {
	integerTarget
	vectorTarget
	// routine may run body more than once.
	routine(symbol, signature string, body func())
	assembly() string
}

type integerTarget interface {
	newInteger() integer
	// base and length read a slice argument, and whole an int or a pointer.
	base(slice string) integer
	length(slice string) integer
	whole(name string) integer
	// loadInt reads an int32 that is not negative.
	loadInt(from memory) integer
	// storeBits writes a bit for each lane of one vector.
	storeBits(r integer, to memory)
	// prefetch starts to bring a cache line in.
	prefetch(from memory)
	give(result int, r integer)
	// giveBool returns a 0 or a 1.
	giveBool(r integer)

	change(how change, r integer, by amount)
	locate(r integer, m memory)
	// lowestBit replaces r with the place of its lowest set bit, or with 0.
	lowestBit(r integer)
	// setUnless copies from, unless r has the value.
	setUnless(to, from, r integer, value int)

	place(l label)
	jump(l label)
	jumpIf(r integer, c condition, than amount, l label)
	// countDown takes 1 from r, and jumps if any is left.
	countDown(r integer, l label)
}

type vectorTarget interface {
	newVector() vector
	zero() vector
	load(from operand) vector
	store(v vector, to memory)
	// broadcast puts 32 bits in every lane: from memory, an argument or a vector's first lane. The result is only for reading.
	broadcast(from any) vector
	// fill is a broadcast that can be written.
	fill(from memory) vector
	// broadcastDouble takes 64 bits, from memory or an argument.
	broadcastDouble(from any) vector
	// loadAsDoubles reads half a vector of float32s.
	loadAsDoubles(from memory) vector
	// storeAs uses up v.
	storeAs(how narrowing, v vector, to memory)
	// loadPairs and broadcastPair read pairs of int16s, in a form that is only for addPairProducts.
	loadPairs(from memory) vector
	broadcastPair(from memory) vector

	// firstLanes is a part's mask. loadPart gives 0 in the other lanes, and neither it nor storePart touches their memory.
	firstLanes(count integer) vector
	loadPart(from memory, p part) vector
	storePart(v vector, to memory, p part)

	compute(op operation, to, a vector, b operand)
	evaluate(f function, to, v vector)
	// fuse is c ± a·b, for addProduct or subtractProduct. It uses up a.
	fuse(op operation, c operand, a, b vector) vector
	// choose is yes where the mask is set, and no elsewhere.
	choose(mask vector, yes operand, no vector) vector
	// addGaps adds to each 64 bits of sum the absolute differences of 8 bytes. The sums must fit in 32.
	addGaps(sum, a, b vector)
	// addPairProducts adds to each int32 of sums[i] the dot product of a pair of a and a pair of b[i].
	addPairProducts(sums []vector, a vector, b []vector)
	// addInTurn adds v to the first 8 lanes of sum, 8 lanes at a time.
	addInTurn(sum, v vector)
	// across combines a vector's lanes into the first. It uses up v.
	across(op operation, v vector) vector

	// laneBits has a bit for each lane of the masks, with the first lane lowest.
	laneBits(masks ...vector) integer
	jumpIfAny(mask vector, l label)
	// giveFloat returns the first lane.
	giveFloat(result int, v vector)
}

// byteTarget is a target that can multiply and add bytes in one instruction.
type byteTarget interface {
	// addQuadProducts adds to each int32 of sums[i] the dot product of four signed bytes of a and four bytes of b[i]. Those of b are
	// signed on NEON, and unsigned in AVX-512.
	addQuadProducts(sums []vector, a vector, b []vector)
}
