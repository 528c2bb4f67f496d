package table

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/precision"
)

var powersOfTen = func() (powers [23]float64) { // all that float64 holds exactly
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return powers
}()

// NoMark makes PlainNumber read whole numbers only: no digit follows a run of digits.
const NoMark = '0'

// PlainNumber reads the usual spelling, such as -12.5e3, straight from the text. It
// is not ok for anything that needs more care, which is then left to [Notation.Parse].
func PlainNumber(text []byte, at int, mark byte) (value float64, end int, ok bool) {
	has := func(i int) bool { return uint(i) < uint(len(text)) } // which spares the compiler a second check of the bounds
	if !has(at) {
		return 0, 0, false
	}
	negative := uint64(0) // as a number, since a branch on the sign would be mispredicted half of the time
	if text[at] == '-' {
		negative = 1
	}
	at += int(negative)
	var mantissa uint64
	start, exponent := at, 0
	for ; has(at) && text[at]-'0' <= 9; at++ {
		mantissa = 10*mantissa + uint64(text[at]-'0')
	}
	digits := at - start
	if has(at) && text[at] == mark {
		start = at + 1
		for at++; has(at) && text[at]-'0' <= 9; at++ {
			mantissa = 10*mantissa + uint64(text[at]-'0')
		}
		digits, exponent = digits+at-start, start-at
	}
	if has(at) && text[at]|0x20 == 'e' && has(at+3) && text[at+2]-'0' <= 9 && text[at+3]-'0' <= 9 {
		switch power := int(text[at+2]-'0')*10 + int(text[at+3]-'0'); text[at+1] {
		case '+':
			exponent, at = exponent+power, at+4
		case '-':
			exponent, at = exponent-power, at+4
		}
	}
	if digits == 0 || digits > 19 || exponent < -22 || exponent > 17 { // and so no fill value
		return 0, 0, false
	}
	wide := float64(mantissa)
	if exponent < 0 {
		wide /= powersOfTen[-exponent]
	} else {
		wide *= powersOfTen[exponent]
	}
	return math.Float64frombits(math.Float64bits(wide) | negative<<63), at, true
}

// Remainder is what float32 lacks of a value. A whole number can have more digits in its text than float64 holds.
func Remainder(value float64, text []byte) float64 {
	const exactDigits = 15
	if math.Abs(value) >= 1<<53 {
		if whole, err := strconv.ParseInt(string(bytes.Trim(text, "\" \t")), 10, 64); err == nil {
			return precision.WholeRemainder(whole, float32(value))
		}
	}
	if len(text) > exactDigits { // PlainNumber rounds twice
		if exact, err := strconv.ParseFloat(string(text), 64); err == nil && float32(exact) == float32(value) {
			value = exact
		}
	}
	return precision.Remainder(value)
}

// reading is what a cell means under one decimal mark.
type reading struct {
	value   float64
	ok      bool
	grouped bool // it has the other mark between thousands
}

var groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+|(,\d\d)+,\d{3}|( \d{3})+|('\d{3})+)(\.\d*)?$`)

var (
	typography = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	swapMarks  = strings.NewReplacer(".", ",", ",", ".")
	ungroup    = strings.NewReplacer(",", "", " ", "", "'", "")
)

// read reads a cell with the given decimal mark.
func read(cell string, mark byte) (r reading) {
	cell = width.Narrow.String(typography.Replace(cell))
	if digits, isLoss := cutAccountingMinus(cell); isLoss {
		cell = "-" + digits
	}
	if strings.Trim(cell, "0123456789+-.,eE' ") != "" {
		return r
	}
	if mark == ',' {
		cell = swapMarks.Replace(cell)
	}
	if strings.ContainsAny(cell, ", '") && groupedNumber.MatchString(cell) {
		cell, r.grouped = ungroup.Replace(cell), strings.Contains(cell, ",")
	}
	value, err := strconv.ParseFloat(cell, 64)
	r.value, r.ok = value, err == nil || errors.Is(err, strconv.ErrRange)
	return r
}

// cutAccountingMinus takes the sign from a number such as (0.25) or 0.25-.
func cutAccountingMinus(cell string) (digits string, found bool) {
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		return cell[1 : len(cell)-1], true
	}
	return strings.CutSuffix(cell, "-")
}

// CellKind is what a cell looks like, before the Notation is known.
type CellKind byte

// The kinds.
const (
	EmptyCell CellKind = iota
	MissingCell
	NumberCell
	TextCell
)

var missingWords = map[string]bool{
	"na": true, "n/a": true, "#n/a": true, "<na>": true, "nan": true, "null": true, "none": true, "?": true,
	"#div/0!": true, "#value!": true, "#num!": true, "#ref!": true, "#null!": true, "#name?": true, "#na": true, "#n/a n/a": true, "nat": true, `\n`: true,
	"#spill!": true, "#calc!": true, "#field!": true, "#blocked!": true, "#connect!": true, "#busy!": true, "#unknown!": true,
	"#getting_data": true, "#external!": true, "#python!": true, "#timeout!": true, "#error!": true,
}

// How C libraries print NaN and infinity, such as -nan(ind), 1.#QNAN0 and -1.#INF00e+000.
var notFinite = regexp.MustCompile(`^[-+]?([qs]?nan[qs]?(\(\w*\))?|1[.,]#(qnan|snan|ind|inf)0*(e\+0+)?)$`)

// IsMissingWord reports whether a cell says that it has no value, in any of the usual ways.
func IsMissingWord(cell string) bool {
	word := strings.ToLower(cell)
	return missingWords[word] || notFinite.MatchString(word)
}

func isInfinity(cell string) bool {
	word := strings.ToLower(strings.TrimLeft(cell, "+-−"))
	return word == "inf" || word == "infinity" || word == "∞"
}

// KindOf looks at a cell in UTF-8.
func KindOf(text []byte) CellKind {
	text = bytes.TrimSpace(text)
	if _, end, ok := PlainNumber(text, 0, '.'); ok && end == len(text) {
		return NumberCell
	}
	const longestNumber = 1 << 10 // a whole line is one cell under the wrong delimiter
	if len(text) > longestNumber {
		return TextCell
	}
	switch cell := string(text); {
	case cell == "":
		return EmptyCell
	case IsMissingWord(cell) || isInfinity(cell):
		return MissingCell
	case strings.HasSuffix(cell, ","): // the comma of "1, 2" split at spaces
		return TextCell
	case strings.ContainsAny(cell[len(cell)-1:], ")-") && !strings.ContainsAny(cell, ".,"): // such as 60- or (1), which are negative only among numbers
		return TextCell
	case read(cell, '.').ok || read(cell, ',').ok:
		return NumberCell
	}
	return TextCell
}

// Notation is how a table writes numbers.
type Notation struct {
	mark      byte // the decimal mark, or 0 if the sample did not show it
	thousands bool // the other mark is known to separate thousands
	likely    byte // the mark that goes with the delimiter
}

// NewNotation takes the mark that goes with the format, and the one that the user gave or 0.
func NewNotation(likely, given byte) Notation { return Notation{given, given != 0, likely} }

// Mark is the decimal mark to expect.
func (n Notation) Mark() byte { return cmp.Or(n.mark, n.likely) }

func otherMark(mark byte) byte { return '.' + ',' - mark }

// Parse reads a cell in UTF-8.
func (n Notation) Parse(text []byte) (float64, error) {
	mark := n.Mark()
	if value, end, ok := PlainNumber(text, 0, mark); ok && end == len(text) {
		return value, nil
	}
	cell := string(bytes.TrimSpace(text))
	r := read(cell, mark)
	if !r.ok || r.grouped && !n.thousands {
		switch other := read(cell, otherMark(mark)); {
		case r.ok && other.ok:
			return 0, AmbiguousMarkError(mark)
		case r.ok:
		case other.ok && n.mark == 0:
			r = other
		case other.ok:
			return 0, ErrOtherMark
		case cell == "" || IsMissingWord(cell):
			return 0, ErrMissing
		case isInfinity(cell):
			return 0, errInfinite
		default:
			return 0, ErrNotNumber
		}
	}
	return Check(r.value)
}

// Check refuses a number that stands for no value.
func Check(value float64) (float64, error) {
	switch narrow := float32(value); {
	case math.IsNaN(value):
		return 0, ErrMissing
	case math.IsInf(float64(narrow), 0):
		return 0, errInfinite
	case missing.IsFill(narrow):
		return 0, errFill
	}
	return value, nil
}

// Observe takes the mark from the first cell that can be read in only one way.
func (n *Notation) Observe(text []byte) {
	if !bytes.ContainsAny(text, ".,") || n.mark != 0 && bytes.IndexByte(text, otherMark(n.mark)) < 0 {
		return
	}
	cell := string(bytes.TrimSpace(text))
	for _, mark := range []byte{'.', ','} {
		if r := read(cell, mark); r.ok && !read(cell, otherMark(mark)).ok && (n.mark == 0 || n.mark == mark) {
			n.mark, n.thousands = mark, n.thousands || r.grouped
		}
	}
}

// FloatText spells a stored number of 32 or 64 bits as a cell. It is empty for NaN.
func FloatText(value float64, bits int) string {
	switch {
	case math.IsNaN(value):
		return ""
	case math.Abs(value) >= 1e21:
		return strconv.FormatFloat(value, 'g', -1, bits)
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}
