package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/parallel"
)

// screens has a class of page.css for each range of widths. The sizes are in pixels, for its narrowest usual screen:
// the page's width, what the rows' names need beside the values, a character's width, and a cell's padding.
var screens = []struct {
	class                            string
	width, names, character, padding float64
}{
	{"on-desktop", 960, 160, 8.4, 21},
	{"on-tablet", 608, 130, 8.4, 21},
	{"on-phone", 328, 0, 7.7, 4},
}

// fitScreens cuts a table of profiles into tables that fit side by side with the rows' names and with the last column, so that
// no group is hidden past the screen's edge. Each screen shows only its own cut. The first row is the head.
func fitScreens(rows [][]cell) (tables []table) {
	groups, lengths := len(rows[0])-2, make([]int, len(rows[0]))
	for _, row := range rows {
		for j, c := range row {
			lengths[j] = max(lengths[j], wrappedLength(c.Text))
		}
	}
	previous := 0
	for _, screen := range screens {
		width := func(length int) float64 { return float64(length)*screen.character + screen.padding }
		room := screen.width - screen.names - width(lengths[groups+1])
		fitting := max(1, int(room/width(slices.Max(lengths[1:groups+1]))))
		parts := (groups + fitting - 1) / fitting
		for part := 0; part < parts && parts != previous; part++ {
			t := table{Class: "profiles"}
			if parts > 1 {
				t.Title = fmt.Sprintf("Part %d of %d", part+1, parts)
			}
			for _, row := range rows {
				t.Rows = append(t.Rows, slices.Concat(row[:1], row[1+parallel.Cut(groups, part, parts):1+parallel.Cut(groups, part+1, parts)], row[groups+1:]))
			}
			t.Head, t.Rows = t.Rows[0], t.Rows[1:]
			tables = append(tables, t)
		}
		for i := len(tables) - parts; i < len(tables); i++ {
			tables[i].Screens = append(tables[i].Screens, screen.class)
		}
		previous = parts
	}
	return tables
}

// wrappedLength is the characters that a cell needs on a line, if it may take two lines. A very long word is broken.
func wrappedLength(text string) int {
	const longestUnbroken = 14
	length := utf8.RuneCountInString(text)/2 + 1
	for word := range strings.FieldsSeq(text) {
		length = max(length, utf8.RuneCountInString(word))
	}
	return min(length, longestUnbroken)
}
