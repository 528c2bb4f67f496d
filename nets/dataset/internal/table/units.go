package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Quantity is a cell such as 16.5%, 5.1 cm or -$3. Unit is empty for a plain number, and has the parts before and after the digits.
type Quantity struct{ Number, Unit string }

// SplitUnit takes a cell apart at its first number. It is not ok for a cell that has none.
func SplitUnit(cell string) (q Quantity, ok bool) {
	cell, isLoss := cutAccountingMinus(strings.TrimSpace(cell))
	sign := ""
	if isLoss {
		sign = "-"
	}
	start := strings.IndexFunc(cell, isDigit)
	if start < 0 {
		return q, false
	}
	end := numberEnd(cell, start)
	if start > 0 && cell[start-1] == '.' && (start == 1 || !unicode.IsLetter(rune(cell[start-2]))) {
		start--
	}
	before := strings.TrimSpace(cell[:start])
	if bare := strings.TrimSpace(strings.Trim(before, "+-−")); bare != before && strings.ContainsAny(before, "-−") {
		before, sign = bare, "-"
	} else {
		before = bare
	}
	if before != "" && !isCurrency(before) {
		return q, false
	}
	return Quantity{sign + cell[start:end], strings.TrimSpace(before + " " + strings.TrimSpace(cell[end:]))}, true
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// numberEnd steps over digits, and over each mark or exponent that more digits follow.
func numberEnd(cell string, at int) int {
	for at < len(cell) {
		r, size := utf8.DecodeRuneInString(cell[at:])
		if (r == 'e' || r == 'E') && at+1 < len(cell) && (cell[at+1] == '-' || cell[at+1] == '+') {
			size++
		}
		if !isDigit(r) && (!strings.ContainsRune(".,' ’eE\u00a0\u202f\u2009", r) || at+size == len(cell) || !isDigit(rune(cell[at+size]))) {
			break
		}
		at += size
	}
	return at
}

var (
	currencies = strings.Fields("USD EUR GBP CHF JPY CNY RMB INR CAD AUD NZD SEK NOK DKK PLN CZK RUB BRL MXN ZAR Rs Rs. kr kr. zł Kč руб руб. 円 元 원")
	// These cannot be taken for a part of a code, as the letters of 4WD or 12B can.
	usualUnits = strings.Fields(`% ‰ ° °C °F ºC ºF ℃ nm µm μm mm cm m km in ft mi m2 m² m3 m³ cm2 cm² km2 km² ha sqft mg µg μg g kg t lb lbs oz
		ml mL l L cc ms s sec min h hr hrs km/h kmh mph m/s rpm Hz kHz MHz GHz kB KB MB GB TB mV mA mAh kW MW kWh MWh hp bhp Pa hPa kPa mbar bar psi ppm ppb dB kcal bpm mmHg`)
	unitWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL°/][\pL°/²³·^.\d]{0,15}( \pL{1,12}\.?)?$`) })
)

// isCurrency is true of a sign, perhaps after a country's letters as in US$, and of the usual codes.
func isCurrency(text string) bool {
	sign := strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	r, size := utf8.DecodeRuneInString(sign)
	return size == len(sign) && len(text)-size <= 3 && unicode.Is(unicode.Sc, r) || slices.Contains(currencies, text)
}

// UsualUnit reports whether the unit is a common one, or a currency with perhaps a multiple, as in $5 M.
func (q Quantity) UsualUnit() bool {
	first, multiple, _ := strings.Cut(q.Unit, " ")
	return slices.Contains(usualUnits, q.Unit) || isCurrency(first) && len(multiple) <= 2
}

// SureUnit reports whether the cell is a measurement or an amount, and cannot be the name of a category.
func (q Quantity) SureUnit() bool {
	return q.UsualUnit() || strings.ContainsAny(q.Number, ".,") && KindOf([]byte(q.Number)) == NumberCell && unitWords().MatchString(q.Unit)
}

// HasSureUnit reports whether a cell is a quantity with a [Quantity.SureUnit].
func HasSureUnit(cell string) bool {
	q, ok := SplitUnit(cell)
	return ok && q.SureUnit()
}

// MayHaveUnit is also true of a whole number, a space and any word, such as 36 months.
func MayHaveUnit(cell string) bool {
	q, ok := SplitUnit(cell)
	return ok && (q.SureUnit() || unitWords().MatchString(q.Unit) && strings.HasSuffix(strings.TrimSpace(cell), " "+q.Unit))
}

// Divisor is what a number with a unit is divided by: 100 for a percentage, and 1 for most.
func Divisor(unit string) float64 {
	switch unit {
	case "%":
		return 100
	case "‰":
		return 1000
	}
	return 1
}

// ForUnit adds what a currency shows of the notation: a comma in dollars or pounds separates thousands.
func (n Notation) ForUnit(unit string) Notation {
	if n.Mark() == '.' && strings.ContainsAny(unit, "$£¥₹") {
		n.thousands = true
	}
	return n
}
