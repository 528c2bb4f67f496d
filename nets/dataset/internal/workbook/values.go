package workbook

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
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
