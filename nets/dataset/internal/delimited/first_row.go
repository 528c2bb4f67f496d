package delimited

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

func (l *layout) allows(check string) bool { return l.options.Allows != nil && l.options.Allows(check) }

func (l *layout) note(check string, r record, text string, remedy ...message.Option) {
	place := fmt.Sprint("line ", 1+countLines(l.text[:r.start]))
	sentence := message.New("%s %s", place, text)
	if remedy != nil {
		sentence = message.New("%v; say %s or %s", sentence, remedy[0], message.Set("Options.Header", "no"))
	}
	l.findings = append(l.findings, message.Finding{Check: check, Place: place, Message: sentence, Options: remedy})
}

// doubt stops the work, and takes the row for a header meanwhile, so that the rest can be checked too.
func (l *layout) doubt(r record, why string) (isHeader bool) {
	if l.allows("header") {
		return false
	}
	l.note("header", r, why, message.Set("Options.Header", "yes"))
	l.inDoubt = true
	return true
}

// isHeader decides for a first row that is not plainly one.
func (l *layout) isHeader(r record) bool {
	if l.options.Header != "" {
		return l.options.Header == "yes"
	}
	var cells []string
	words, numbers := 0, 0
	for c, f := range r.fields {
		cells = append(cells, string(f.text()))
		if c < l.width && l.numeric[c] && r.kinds[c] == table.TextCell {
			words++
		} else if r.kinds[c] == table.NumberCell {
			numbers++
		}
	}
	known := l.options.KnownNames != nil && l.options.KnownNames(cells)
	switch {
	case numbers == 0:
		return r.count(table.TextCell) > 0 && (words > 0 || l.numbers == 0 && (known || !l.recursBelow(cells) && !slices.ContainsFunc(cells, table.HasSureUnit)))
	case known:
		return true
	case len(r.fields) != l.width:
		return false
	case len(cells) > 1 && cells[0] == "" && countsFromZero(cells[1:]) && len(l.body) > 1 && string(l.body[1].fields[0].text()) == "0":
		return true // pandas, with its index and no names
	}
	switch verdict := l.judgeNumbers(); {
	case verdict == surelyNames && !l.allows("number-header"):
		l.note("number-header", r, "is a run of numbers such as years or wavelengths, unlike the rows below, so it is taken for the header")
		return true
	case verdict == surelyNames:
		return false
	case words > 0:
		return l.doubt(r, "has both words and numbers over columns of numbers, so it may be a header")
	case len(cells) > 2 && countsFromZero(cells) && len(l.body) > 1 && !slices.ContainsFunc(l.body[1].fields, isWhole):
		return l.doubt(r, "counts 0, 1, 2 as a pandas header does")
	case verdict == maybeNames:
		return l.doubt(r, "is unlike the rows below, and may be a header of years, wavelengths or other numbers")
	}
	return false
}

// recursBelow reports whether most cells of a first row come again in their columns, as categories do and names do not.
func (l *layout) recursBelow(cells []string) bool {
	recurs := map[int]bool{}
	for _, r := range l.body[1:] {
		var same []int
		for c, f := range r.fields[:min(len(cells), len(r.fields))] {
			if cells[c] != "" && string(f.text()) == cells[c] {
				same = append(same, c)
			}
		}
		for i := 0; i < len(same) && len(same) < len(cells); i++ { // all of them may be the header again
			recurs[same[i]] = true
		}
	}
	return 2*len(recurs) > len(cells)
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// isSecondHeader reports whether the body starts with a row such as ",cm,-": no numbers, and over most of them texts that
// never come again. That takes two texts, or a usual unit, since one word is as likely a damaged cell. Bare dashes count if the other columns are empty.
func (l *layout) isSecondHeader() bool {
	r, numeric, texts, words, units := l.body[0], 0, 0, 0, 0
	for c := range min(l.width, len(r.fields)) {
		if !l.numeric[c] {
			continue
		}
		numeric++
		cell := string(r.fields[c].text())
		again := func(below record) bool { return c < len(below.fields) && string(below.fields[c].text()) == cell }
		if r.kinds[c] != table.TextCell || table.HasSureUnit(cell) || slices.ContainsFunc(l.body[1:], again) {
			continue
		}
		if texts++; strings.ContainsFunc(cell, isUnitRune) {
			words++
		}
		if (table.Quantity{Unit: strings.Trim(cell, "()[] ")}).UsualUnit() {
			units++
		}
	}
	return r.count(table.NumberCell) == 0 && (units > 0 || texts >= 2 && 2*texts >= numeric && (words > 0 || r.filled() == texts && l.width > numeric))
}

func isUnitRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '%' }

// verdict is what the numbers of a first row are taken for.
type verdict int

const (
	surelyData verdict = iota
	maybeNames
	surelyNames
)

// judgeNumbers looks for names that are numbers. They rise or fall from column to column, often by one step, and the rows below do not.
func (l *layout) judgeNumbers() verdict {
	const leastBelow, manyColumns, leastName = 2, 8, 100
	var columns []int
	for c, numeric := range l.numeric {
		if numeric && l.body[0].kind(c) == table.NumberCell {
			columns = append(columns, c)
		}
	}
	first := l.numbersOf(l.body[0], columns)
	if len(first) == 0 || !isMonotone(first) {
		return surelyData
	}
	var below [][]float64
	for _, r := range l.body[1:] {
		if row := l.numbersOf(r, columns); row != nil {
			below = append(below, row)
		}
	}
	if len(below) < leastBelow {
		return surelyData
	}
	rare := func(like func([]float64) bool) bool {
		return 10*len(slices.DeleteFunc(slices.Clone(below), func(row []float64) bool { return !like(row) })) < len(below)
	}
	years, large := !slices.ContainsFunc(first, func(v float64) bool { return v != math.Trunc(v) || v < 1700 || v > 2200 }), slices.Min(first) >= leastName
	steps, outside := len(first) > 2 && hasOneStep(first) && rare(hasOneStep), liesOutside(first, below)
	whole := func(row []float64) bool {
		return !slices.ContainsFunc(row, func(v float64) bool { return v != math.Trunc(v) })
	}
	switch {
	case large && steps && (years || len(first) > 3), outside && (years && len(first) > 1 || len(first) >= manyColumns && rare(isMonotone)):
		return surelyNames
	case outside && (years || large && len(first) > 2 && len(below) >= manyColumns), len(first) >= manyColumns && rare(isMonotone) && len(below) >= manyColumns,
		steps && len(below) >= manyColumns && whole(first) && rare(whole), years && len(first) == 2 && math.Abs(first[1]-first[0]) <= 10 && rare(nearInTime):
		return maybeNames
	}
	return surelyData
}

// numbersOf reads a record's cells in some columns. It is nil unless they are all numbers.
func (l *layout) numbersOf(r record, columns []int) (numbers []float64) {
	notation := table.NewNotation(l.delimiter.likelyMark(), 0)
	for _, c := range columns {
		if r.kind(c) != table.NumberCell {
			return nil
		}
		v, _ := notation.Parse(r.fields[c].text()) // one that is in doubt counts as 0
		numbers = append(numbers, v)
	}
	return numbers
}

func isMonotone(row []float64) bool {
	for i := 1; i < len(row); i++ {
		if (row[i]-row[i-1])*(row[1]-row[0]) <= 0 {
			return false
		}
	}
	return true
}

// hasOneStep allows for the rounding of an instrument's wavelengths: the more, the longer the row is, as chance then plays less of a part.
func hasOneStep(row []float64) bool {
	step, tolerance := (row[len(row)-1]-row[0])/float64(len(row)-1), min(0.5, 0.01*float64((len(row)-2)*(len(row)-2)))
	for i := 1; i < len(row); i++ {
		if !(math.Abs(row[i]-row[i-1]-step) < tolerance*math.Abs(step)) {
			return false
		}
	}
	return true
}

func nearInTime(row []float64) bool { return math.Abs(row[1]-row[0]) <= 10 && row[0] >= 1700 }

// liesOutside reports whether each of the first row's values is further from its column's range than that range is wide.
func liesOutside(first []float64, below [][]float64) bool {
	for c, v := range first {
		least, greatest := math.Inf(1), math.Inf(-1)
		for _, row := range below {
			least, greatest = min(least, row[c]), max(greatest, row[c])
		}
		if gap := max(least-v, v-greatest); gap <= greatest-least || gap <= 0.1*math.Abs(v) {
			return false
		}
	}
	return true
}
