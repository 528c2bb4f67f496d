package workbook

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// format says what a cell's number stands for. That of a date or a time is its layout in ISO 8601.
type format string

const (
	plainNumber format = ""
	isoDate     format = time.DateOnly
	isoTime     format = "15:04:05.999"
	isoDateTime format = "2006-01-02 15:04:05.999"
	duration    format = "duration"
)

// textOf spells a cell's value as it would be in CSV, whatever the sheet shows of it.
func (b *book) textOf(c cell) (string, error) {
	stored, format := strings.TrimSpace(c.stored), plainNumber
	if c.style >= 0 && c.style < len(b.formats) {
		format = b.formats[c.style]
	}
	switch {
	case stored == "" || c.kind == "str" || c.kind == "inlineStr":
		return stored, nil
	case c.kind == "s":
		i, err := strconv.Atoi(stored)
		if err != nil || i < 0 || i >= len(b.shared) {
			return "", damaged(fmt.Sprintf("cell %s refers to a text that the file does not have", c.name()))
		}
		return strings.TrimSpace(b.shared[i]), nil
	case c.kind == "b" && (stored == "1" || stored == "true"):
		return "TRUE", nil
	case c.kind == "b":
		return "FALSE", nil
	case c.kind == "e" && table.KindOf([]byte(stored)) != table.MissingCell: // an error of a newer version, or of another program
		return "#N/A", nil
	case c.kind == "d":
		return spellISO(stored, format), nil
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored, nil //nolint:nilerr // it is then a word
	}
	if text, is := b.spellTime(value, format); is {
		return text, nil
	}
	return spellNumber(stored, value, c.hasFormula), nil
}

// spellNumber keeps all the digits that tell a number from its neighbours, since it may be an identifier. Only a formula's
// fraction is rounded to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is the same label as 0.3.
func spellNumber(stored string, value float64, computed bool) string {
	switch size := math.Abs(value); {
	case size >= 1<<53 && strings.Trim(stored, "-0123456789") == "":
		return stored
	case computed && size != math.Trunc(size):
		return strconv.FormatFloat(value, 'G', 15, 64)
	case size >= 1e21 || size < 1e-14 && size != 0:
		return strconv.FormatFloat(value, 'G', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// spellTime spells a count of days to the millisecond, which is as fine as a spreadsheet's times are.
func (b *book) spellTime(days float64, f format) (string, bool) {
	const firstDay, lastDay, millisecondsADay = -693593, 2958466, 24 * 60 * 60 * 1000 // the years 1 to 9999
	if f == plainNumber || !(days >= firstDay && days < lastDay) {
		return "", false
	}
	if f == duration && days < 0 {
		text, is := b.spellTime(-days, f)
		return "-" + text, is
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case b.from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days >= 0 && days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	milliseconds := int64(math.Round(days * millisecondsADay))
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	if f == duration {
		return strconv.FormatInt(milliseconds/time.Hour.Milliseconds(), 10) + moment.Format(":04:05.999"), true
	}
	return moment.Format(string(f)), true
}

// spellISO respells a date that is stored as text, as strict files have it.
func spellISO(stored string, f format) string {
	for _, layout := range []string{"2006-01-02T15:04:05", "20060102T150405", time.DateOnly} {
		moment, err := time.Parse(layout, strings.TrimSuffix(stored, "Z"))
		if err == nil && f != plainNumber && f != duration {
			return moment.Format(string(f))
		}
	}
	return stored
}

// formatsOf gives the format of each style.
func formatsOf(file *excelize.File) (formats []format) {
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return nil
	}
	byID := map[int]format{}
	if custom := file.Styles.NumFmts; custom != nil {
		for _, f := range custom.NumFmt {
			byID[f.NumFmtID] = formatOf(f.FormatCode)
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		if _, known := byID[id]; !known {
			byID[id] = formatOf(builtInCode(id))
		}
		formats = append(formats, byID[id])
	}
	return formats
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

// formatOf reads a format's code, such as dd/mm/yy.
func formatOf(code string) format {
	code = strings.ToLower(code)
	letters := literal.ReplaceAllString(code, "")
	date, clock := strings.ContainsAny(letters, "dy"), strings.ContainsAny(letters, "hs")
	switch {
	case elapsed.MatchString(code):
		return duration
	case strings.Contains(letters, "#") || strings.Contains(letters, "0") && !strings.Contains(letters, "s.0"): // such as 0.0 m
		return plainNumber
	case date && clock:
		return isoDateTime
	case clock:
		return isoTime
	case date || strings.Contains(letters, "m"):
		return isoDate
	}
	return plainNumber
}
