package main

// encoding is an instruction that the generator encodes itself, since Go's assembler lacks most of those on floats.
// The numbers of its result and operands go in at bits 0, 5 and 16. The format is Arm's own syntax.
type encoding struct {
	bits   uint32
	format string
}

// alike is an instruction whose three registers have one arrangement of lanes.
func alike(bits uint32, mnemonic, lanes string) encoding {
	return encoding{bits, mnemonic + " v%d." + lanes + ", v%d." + lanes + ", v%d." + lanes}
}

// Where the instruction is the mirror of the operation, compute exchanges the operands.
var neonOperations = map[operation]encoding{
	add:             alike(0x4e20d400, "fadd", "4s"),
	subtract:        alike(0x4ea0d400, "fsub", "4s"),
	multiply:        alike(0x6e20dc00, "fmul", "4s"),
	divide:          alike(0x6e20fc00, "fdiv", "4s"),
	minimum:         alike(0x4ea0c400, "fminnm", "4s"),
	maximum:         alike(0x4e20f400, "fmax", "4s"),
	less:            alike(0x6ea0e400, "fcmgt", "4s"),
	equal:           alike(0x4e20e400, "fcmeq", "4s"),
	addProduct:      alike(0x4e20cc00, "fmla", "4s"),
	subtractProduct: alike(0x4ea0cc00, "fmls", "4s"),

	addDoubles:        alike(0x4e60d400, "fadd", "2d"),
	subtractDoubles:   alike(0x4ee0d400, "fsub", "2d"),
	multiplyDoubles:   alike(0x6e60dc00, "fmul", "2d"),
	divideDoubles:     alike(0x6e60fc00, "fdiv", "2d"),
	lessDoubles:       alike(0x6ee0e400, "fcmgt", "2d"),
	atMostDoubles:     alike(0x6e60e400, "fcmge", "2d"),
	addProductDoubles: alike(0x4e60cc00, "fmla", "2d"),
	andDoubles:        alike(0x4e201c00, "and", "16b"),

	addInts:      alike(0x4ea08400, "add", "4s"),
	subtractInts: alike(0x6ea08400, "sub", "4s"),
	multiplyInts: alike(0x4ea09c00, "mul", "4s"),
	minimumInts:  alike(0x4ea06c00, "smin", "4s"),
	maximumInts:  alike(0x4ea06400, "smax", "4s"),
	greaterInts:  alike(0x4ea03400, "cmgt", "4s"),
	shiftInts:    alike(0x6ea04400, "ushl", "4s"),

	minimumBytes: alike(0x6e206c00, "umin", "16b"),
	maximumBytes: alike(0x6e206400, "umax", "16b"),

	and:    alike(0x4e201c00, "and", "16b"),
	unless: alike(0x4e601c00, "bic", "16b"),
}

var neonFunctions = map[function]encoding{
	absolute:     {0x4ea0f800, "fabs v%d.4s, v%d.4s"},
	squareRoot:   {0x6ea1f800, "fsqrt v%d.4s, v%d.4s"},
	intsToFloats: {0x4e21d800, "scvtf v%d.4s, v%d.4s"},
	intoExponent: {0x4f375400, "shl v%d.4s, v%d.4s, #23"},
	fromExponent: {0x4f290400, "sshr v%d.4s, v%d.4s, #23"},
}

// The steps of what takes NEON several instructions. Where there are two, they are for the low lanes and the high.
var (
	selectBits   = alike(0x6e601c00, "bsl", "16b")
	greaterBytes = alike(0x4e203400, "cmgt", "16b")
	byteGaps     = alike(0x6e207400, "uabd", "16b")
	pairMaximum  = alike(0x6ea0a400, "umaxp", "4s")
	evenBytes    = alike(0x4e001800, "uzp1", "16b")
	evenShorts   = alike(0x4e401800, "uzp1", "8h")
	oddShorts    = alike(0x4e405800, "uzp2", "8h")
	evenInts     = alike(0x4e801800, "uzp1", "4s")
	zipBytes     = alike(0x4e003800, "zip1", "16b")
	zipShorts    = [2]encoding{alike(0x4e403800, "zip1", "8h"), alike(0x4e407800, "zip2", "8h")}

	negateInts    = encoding{0x6ea0b800, "neg v%d.4s, v%d.4s"}
	sumBytes      = encoding{0x0e31b800, "addv b%d, v%d.8b"}
	sumBytePairs  = encoding{0x6e202800, "uaddlp v%d.8h, v%d.16b"}
	sumShortPairs = encoding{0x6e602800, "uaddlp v%d.4s, v%d.8h"}
	addIntPairs   = encoding{0x6ea06800, "uadalp v%d.2d, v%d.4s"}

	truncateFloats  = encoding{0x4ea1b800, "fcvtzs v%d.4s, v%d.4s"}
	truncateDoubles = encoding{0x4ee1b800, "fcvtzs v%d.2d, v%d.2d"}
	narrowShorts    = encoding{0x2e212800, "sqxtun v%d.8b, v%d.8h"}
	narrowInts      = [2]encoding{{0x0e614800, "sqxtn v%d.4h, v%d.4s"}, {0x4e614800, "sqxtn2 v%d.8h, v%d.4s"}}
	narrowDoubles   = [2]encoding{{0x0e616800, "fcvtn v%d.2s, v%d.2d"}, {0x4e616800, "fcvtn2 v%d.4s, v%d.2d"}}
	widenFloats     = [2]encoding{{0x0e617800, "fcvtl v%d.2d, v%d.2s"}, {0x4e617800, "fcvtl2 v%d.2d, v%d.4s"}}

	addByteProducts  = encoding{0x4e809400, "sdot v%d.4s, v%d.16b, v%d.16b"}
	addShortProducts = [2]encoding{{0x0e608000, "smlal v%d.4s, v%d.4h, v%d.4h"}, {0x4e608000, "smlal2 v%d.4s, v%d.8h, v%d.8h"}}
)
