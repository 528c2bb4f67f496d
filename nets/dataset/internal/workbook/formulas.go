package workbook

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

const uncomputedFormulas = "uncomputed-formulas"

// formulas is what one column's formulas have stored.
type formulas struct {
	count     int
	valueless string   // the first cell without a value, as openpyxl leaves it
	zeros     []string // the first cells with a 0, which XlsxWriter stores where it was given no value
	zeroCount int
	lastSpill int // the last column that an array formula in this one fills
}

// mostComputed bounds the formulas of a column that are worked out to test their zeros.
const mostComputed = 2000

// refuseUncomputed marks the columns with a formula, in the rows from first on, that no spreadsheet has computed.
func (b *book) refuseUncomputed(sheet string, first int, columns []table.Column) {
	// A library asks for the formulas to be computed on opening. LibreOffice drops that request when it
	// saves, and may keep the zeros all the same. Only Excel notes the version that computed the file.
	calculation := b.WorkBook.CalcPr
	byLibrary := calculation != nil && calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	byExcel := calculation != nil && calculation.CalcID != 0
	if !mayBeUncomputed(b.sheets[sheet], byLibrary || !byExcel) {
		return
	}
	all, onlyZeros := b.surveyFormulas(sheet, first, len(columns))
	for c, f := range all {
		var cause string
		if f.valueless != "" {
			cause = fmt.Sprintf("the formula in %s has no stored value", f.valueless)
		} else if f.zeroCount > 0 && (byLibrary || onlyZeros && !byExcel) {
			cause = b.testZeros(sheet, f)
		}
		for i := c; cause != "" && i <= min(max(c, f.lastSpill), len(columns)-1); i++ {
			columns[i].Check, columns[i].Refusal = uncomputedFormulas, cause+"; open the file in a spreadsheet, recalculate it and save it"
		}
	}
}

// mayBeUncomputed spares most sheets a second pass. It is false if every formula in the XML is plainly followed by a value.
func mayBeUncomputed(text []byte, doubtZeros bool) bool {
	if bytes.Contains(text, []byte(":f>")) { // the names have a prefix
		return true
	}
	for {
		_, rest, found := bytes.Cut(text, []byte("<f"))
		if !found {
			return false
		}
		text = rest
		if len(rest) > 0 && rest[0] >= 'a' { // the name of another element
			continue
		}
		cell, _, _ := bytes.Cut(rest, []byte("</c>"))
		_, value, _ := bytes.Cut(cell, []byte("<v>"))
		if len(value) == 0 || value[0] == '<' || doubtZeros && bytes.HasPrefix(value, []byte("0<")) {
			return true
		}
		text = rest[len(cell):]
	}
}

// surveyFormulas also reports whether every formula has stored 0. It ends at a fault, which reading the rows will report.
func (b *book) surveyFormulas(sheet string, first, width int) (all []formulas, onlyZeros bool) {
	all, onlyZeros = make([]formulas, width), true
	for r := b.newCellReader(sheet); r.next() == nil; {
		for _, c := range r.cells {
			if !c.hasFormula || c.row < first || c.column >= width {
				continue
			}
			f := &all[c.column]
			f.count++
			switch isText := c.kind == "str" || c.kind == "inlineStr" || c.kind == "s"; {
			case !c.hasValue || c.stored == "" && !isText:
				if f.valueless == "" {
					f.valueless = c.name()
				}
			case c.stored == "0" && (c.kind == "" || c.kind == "n"):
				f.zeroCount++
				if len(f.zeros) < mostComputed {
					f.zeros = append(f.zeros, c.name())
				}
			default:
				onlyZeros = false
			}
			if c.spill != "" {
				spill, _ := parseArea(c.spill) // a bad range reaches no other column
				f.lastSpill = max(f.lastSpill, spill.right)
			}
		}
	}
	return all, onlyZeros
}

// testZeros works out a column's formulas that have stored 0, since that may also be their true value. It returns why they
// cannot be trusted, or nothing. Where it cannot tell, it doubts only a column of nothing but zeros.
func (b *book) testZeros(sheet string, f formulas) string {
	const mostBytes = 512 << 10 // one cell can depend on all the others, at a cost that grows with the square of their number
	const sampled = 32
	confirmed, step := 0, 1
	if f.zeroCount < f.count { // the writer was given values, and a sample shows whether it was given all
		step += len(f.zeros) / sampled
	}
	for i := 0; i < len(f.zeros) && b.size <= mostBytes; i += step {
		result, err := b.compute(sheet, f.zeros[i])
		if err != nil {
			break
		}
		if value, err := strconv.ParseFloat(result, 64); result != "" && (err != nil || value*value > 1e-18) { // beyond rounding
			return fmt.Sprintf("the formula in %s was never computed: it gives %.20q, and 0 is stored", f.zeros[i], result)
		}
		confirmed++
	}
	if f.zeroCount == f.count && confirmed < f.count {
		return fmt.Sprintf("its formulas, from %s on, have all stored 0, as if they were never computed", f.zeros[0])
	}
	return ""
}

func (b *book) compute(sheet, cell string) (_ string, err error) {
	defer source.Recover(&err, damaged)
	return b.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
}
