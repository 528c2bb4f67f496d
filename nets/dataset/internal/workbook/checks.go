package workbook

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// sheetParts gives the XML of all sheets. The library does not tell which is whose.
func sheetParts(book *excelize.File) (parts [][]byte) {
	book.Pkg.Range(func(path, part any) bool {
		name, _ := path.(string)
		if text, is := part.([]byte); is && strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") {
			parts = append(parts, text)
		}
		return true
	})
	return parts
}

// reachedEnd reports whether a sheet ends after so many rows. The library ends one at any fault in its XML, without a word.
func reachedEnd(book *excelize.File, rows int) bool {
	lastRow := regexp.MustCompile(`^<row [^>]*\br="(\d+)"`)
	parts := sheetParts(book)
	return parts == nil || rows == 0 || slices.ContainsFunc(parts, func(text []byte) bool {
		at := bytes.LastIndex(text, []byte("<row "))
		if at < 0 { // unless it has no rows, a spelling that cannot be checked
			return bytes.Contains(text, []byte("row>"))
		}
		number := lastRow.FindSubmatch(text[at:])
		return bytes.Contains(text[at:], []byte("</sheetData>")) && (number == nil || string(number[1]) == strconv.Itoa(rows))
	})
}

var uncomputed = regexp.MustCompile(`^<c r="([A-Z]+)(\d+)"( s="\d+")?( t="n")?><f[^<]*</f>(<v ?/>|<v></v>)?</c>`)

// refuseUncomputed marks the columns with a formula that has no stored value, as openpyxl leaves them. The library
// gives such a cell as empty, and asking it for a formula loads the whole sheet, so the XML is searched first.
func refuseUncomputed(book *excelize.File, sheet string, columns []table.Column) {
	for _, text := range sheetParts(book) {
		for _, cell := range firstUncomputed(text) {
			column, _, err := excelize.CellNameToCoordinates(cell)
			if err != nil || column > len(columns) {
				continue
			}
			formula, _ := book.GetCellFormula(sheet, cell)
			if value, _ := book.GetCellValue(sheet, cell); formula != "" && value == "" {
				columns[column-1].Refusal = fmt.Sprintf("the formula in %s has no stored value, until a spreadsheet has opened and saved the file", cell)
			}
		}
	}
}

// firstUncomputed finds one cell for each column.
func firstUncomputed(text []byte) map[string]string {
	cells := map[string]string{}
	for at := 0; ; {
		end := bytes.Index(text[at:], []byte("</f>"))
		if end < 0 {
			return cells
		}
		start := at + max(0, bytes.LastIndex(text[at:at+end], []byte("<c ")))
		if match := uncomputed.FindSubmatch(text[start:]); match != nil && cells[string(match[1])] == "" {
			cells[string(match[1])] = string(match[1]) + string(match[2])
		}
		at += end + 1
	}
}
