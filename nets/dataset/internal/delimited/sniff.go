package delimited

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// Enough of a table to tell how it is written.
const sampleRecords, sampleCells, leastSampleRecords = 1000, 1 << 15, 16

// record is a row of the sample that is not blank.
type record struct {
	fields     []field
	kinds      []table.CellKind
	start, end int
	afterBlank bool
}

func (r record) count(kind table.CellKind) (n int) {
	for _, k := range r.kinds {
		if k == kind {
			n++
		}
	}
	return n
}

func (r record) filled() int { return len(r.kinds) - r.count(table.EmptyCell) }

func (r record) kind(column int) table.CellKind {
	if column < len(r.kinds) {
		return r.kinds[column]
	}
	return table.EmptyCell
}

// startsWithText is true of titles and of most headers.
func (r record) startsWithText() bool {
	return r.kinds[slices.IndexFunc(r.kinds, func(k table.CellKind) bool { return k != table.EmptyCell })] == table.TextCell
}

// sample is the start of a table, split with one delimiter.
type sample struct {
	delimiter delimiter
	records   []record
	width     int // the number of fields in the records that hold most of the numbers, or else in most records
	fitting   int // the records of that width
	numbers   int // the bytes of those numbers
}

func split(text []byte, from int, d delimiter) sample {
	s := sample{delimiter: d}
	numbers, fitting, blank := map[int]int{}, map[int]int{}, false
	for at, cells := from, 0; at < len(text) && len(s.records) < sampleRecords && (cells < sampleCells || len(s.records) < leastSampleRecords); {
		r := record{start: at, afterBlank: blank}
		var err error
		if r.fields, r.end, err = d.record(nil, text, at); err != nil { // a title may quote as it likes
			r.end = afterLine(text, at)
			r.fields = []field{{raw: text[at:r.end]}}
		}
		at, cells = r.end, cells+len(r.fields)
		for _, f := range r.fields {
			kind := kindOf(f)
			r.kinds = append(r.kinds, kind)
			if kind == table.NumberCell {
				numbers[len(r.fields)] += len(f.text()) + 1
			}
		}
		blank = r.filled() == 0 || isFence(r.fields)
		if blank {
			continue
		}
		s.records = append(s.records, r)
		fitting[len(r.fields)]++
		commonest := cmp.Or(fitting[len(r.fields)]-fitting[s.width], len(r.fields)-s.width) > 0
		if n := numbers[len(r.fields)]; n > s.numbers || s.numbers == 0 && commonest {
			s.width, s.numbers = len(r.fields), n
		}
	}
	s.fitting = fitting[s.width]
	return s
}

// headed reports whether a row of names stands over the first numbers, and has their width.
func (s sample) headed() bool {
	first := slices.IndexFunc(s.records, func(r record) bool { return len(r.fields) == s.width && r.count(table.NumberCell) > 0 })
	return first > 0 && len(s.records[first-1].fields) == s.width
}

// sniff picks the delimiter that puts names over the columns and, failing that
// or among several, the one that reads the most of the text as numbers.
func sniff(text []byte, from int, decimal byte) sample {
	best := split(text, from, singleColumn)
	if decimal == ',' && best.numbers > 0 && best.numbers >= split(text, from, ',').numbers && !bytes.ContainsAny(text[best.records[len(best.records)-1].start:], " \t") {
		return best
	}
	if best.isColumnWithUnit() {
		return best
	}
	for _, d := range []delimiter{'\t', ';', ',', '|', spaces} {
		if d != spaces && bytes.IndexByte(text[from:], byte(d)) < 0 {
			continue
		}
		switch s := split(text, from, d); {
		case s.width < 2:
		case best.width > 1 && min(s.numbers, best.numbers) == 0 && s.fitting != best.fitting && (d != spaces || s.numbers > 0): // a table of words
			if s.fitting > best.fitting {
				best = s
			}
		case s.numbers == 0 && best.numbers > 0:
		case best.width < 2, s.headed() && !best.headed(), s.headed() == best.headed() && s.numbers > best.numbers:
			best = s
		}
	}
	return best
}

// isColumnWithUnit is true of whole lines such as 16,5 % under a name, whose spaces and commas separate nothing.
func (s sample) isColumnWithUnit() bool {
	if len(s.records) < 2 || bytes.ContainsAny(s.records[0].fields[0].raw, ",;|\t") {
		return false
	}
	first, _ := table.SplitUnit(string(s.records[1].fields[0].text()))
	return first.UsualUnit() && s.records[0].startsWithText() && !slices.ContainsFunc(s.records[1:], func(r record) bool {
		q, _ := table.SplitUnit(string(r.fields[0].text()))
		return q.Unit != first.Unit || table.KindOf([]byte(q.Number)) != table.NumberCell
	}) && (len(bytes.Fields(s.records[0].fields[0].raw)) != 2 || !bytes.Contains(s.records[1].fields[0].text(), []byte(" "))) // two names stand over a number and its unit
}

var decimalComma = regexp.MustCompile(`^\s*-?\d+(,\d+)?\s*$`)

// oneColumnOfDecimals reports whether a comma table with a one-cell title could be a named
// column such as 1,5 and 2,25, and whether it must be, because a row has no comma.
func (s sample) oneColumnOfDecimals(text []byte) (could, must bool) {
	first := slices.IndexFunc(s.records, func(r record) bool { return !r.startsWithText() })
	if s.delimiter != ',' || s.width != 2 || first < 1 || len(s.records[first-1].fields) != 1 || s.records[first].afterBlank {
		return false, false
	}
	for _, r := range s.records[first:] {
		if !decimalComma.Match(text[r.start:r.end]) {
			return false, false
		}
		must = must || len(r.fields) == 1
	}
	return true, must
}

// Excel's own way to name the delimiter.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t| ])"?(\r\n|\r|\n)`)
