package workbook

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

const isoDate, isoTime, isoDateTime, duration = "yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss"

// showValues replaces the book's number formats, in memory: a date or a time gets ISO 8601, and any other number none.
// The library's raw values would not do, as they make numbers of dates, TRUE and FALSE.
func showValues(book *excelize.File) error {
	const unknownFormat = -1
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	if formats := book.Styles.NumFmts; formats != nil {
		for _, format := range formats.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	ids := map[string]*int{"": new(unknownFormat)}
	styles := len(book.Styles.CellXfs.Xf)
	for _, iso := range []string{isoDate, isoTime, isoDateTime, duration} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(iso + ";@")})
		if err != nil {
			return err
		}
		ids[iso] = book.Styles.CellXfs.Xf[style].NumFmtID
	}
	for i := range styles {
		id := book.Styles.CellXfs.Xf[i].NumFmtID
		if id == nil {
			continue
		}
		code, custom := codes[*id]
		if !custom {
			code = builtInCode(*id)
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = ids[isoFormat(code)]
	}
	return nil
}

// builtInCode stands for the formats that ECMA-376 gives only a number: the common ones, then East Asian and Thai.
func builtInCode(id int) string {
	within := func(low, high int) bool { return id >= low && id <= high }
	switch {
	case id == 22 || id == 77:
		return "d h"
	case id == 46 || id == 79:
		return "[h]"
	case within(18, 21), within(45, 47), within(32, 35), within(55, 56), within(75, 80):
		return "h"
	case within(14, 17), within(27, 36), within(50, 58), within(71, 81):
		return "d"
	}
	return ""
}

var (
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literal = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general`)
)

// isoFormat is empty for the format of a number.
func isoFormat(code string) string {
	code = strings.ToLower(code)
	letters := literal.ReplaceAllString(code, "")
	date, clock := strings.ContainsAny(letters, "dy"), strings.ContainsAny(letters, "hs")
	switch {
	case elapsed.MatchString(code):
		return duration
	case strings.Contains(letters, "#") || strings.Contains(letters, "0") && !strings.Contains(letters, "s.0"): // such as 0.0 m
		return ""
	case date && clock:
		return isoDateTime
	case clock:
		return isoTime
	case date || strings.Contains(letters, "m"):
		return isoDate
	}
	return ""
}

var uncomputed = regexp.MustCompile(`^<c r="([A-Z]+)(\d+)"( s="\d+")?( t="n")?><f[^<]*</f>(<v ?/>|<v></v>)?</c>`)

// refuseUncomputed marks the columns with a formula that has no stored value, as openpyxl leaves them. The library
// gives such a cell as empty, and asking it for a formula loads the whole sheet, so the XML is searched first.
func refuseUncomputed(book *excelize.File, sheet string, columns []table.Column) {
	book.Pkg.Range(func(path, part any) bool {
		text, _ := part.([]byte)
		if name, _ := path.(string); !strings.HasPrefix(name, "xl/worksheets/") {
			return true
		}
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
		return true
	})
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
