// Package safetext keeps labels and names that came from a file from acting as
// anything but text, in a terminal or a spreadsheet.
package safetext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// active runes move the cursor, start an escape sequence reorder the line, or break XML.
func active(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff
}

// Line spells out control characters and broken UTF-8, as \x1b or \n.
func Line(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if active(r) || r == utf8.RuneError && size == 1 {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}

var (
	formula = regexp.MustCompile(`^[\s\p{Z}]*[-+=@＝＋－＠]`)
	// Signed numbers and bare signs compute nothing.
	harmless = regexp.MustCompile(`^([-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+|\+/-)$`)
	// Where the list separator is a semicolon, a spreadsheet starts a new cell at one.
	laterFormula = regexp.MustCompile(`;([\s"]*[-+=@])`)
)

// Cell writes one CSV field. An apostrophe goes before what a spreadsheet would run as a formula.
func Cell(text string) string {
	if isPlain(text) {
		return text
	}
	text = laterFormula.ReplaceAllString(Line(text), ";'$1")
	if formula.MatchString(text) && !harmless.MatchString(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, `,";`) || text != strings.TrimSpace(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// isPlain is quick, and true of most identifiers.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c|0x20-'a' > 'z'-'a' && c-'0' > 9 && (i == 0 || !strings.ContainsRune("_-.:/", rune(c))) {
			return false
		}
	}
	return true
}

// Row joins cells into a line of CSV, without its end.
func Row(cells ...string) string {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = Cell(cell)
	}
	return strings.Join(safe, ",")
}

// JSON writes a value on one line. Strings keep their meaning, with every active rune escaped.
func JSON(w io.Writer, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var safe bytes.Buffer
	for i := bytes.IndexFunc(text, active); i >= 0; i = bytes.IndexFunc(text, active) {
		r, size := utf8.DecodeRune(text[i:])
		fmt.Fprintf(&safe, `%s\u%04x`, text[:i], r)
		text = text[i+size:]
	}
	_, err = fmt.Fprintf(w, "%s%s\n", &safe, text)
	return err
}
