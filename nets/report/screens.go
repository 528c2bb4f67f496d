package report

import (
	"slices"
	"unicode/utf8"

	"github.com/vkann/vkann/internal/base/parallel"
)

// screens has a class of page.css for each range of widths. The sizes are in pixels, for its narrowest usual screen:
// the page's width, the most that the rows' names take, a character's width, and a cell's padding.
var screens = []struct {
	class                            string
	width, names, character, padding float64
}{
	{"on-desktop", 960, 240, 8.4, 21},
	{"on-tablet", 608, 180, 8.4, 21},
	{"on-phone", 328, 100, 7.6, 12},
}

// fitScreens cuts a table of profiles into tables that fit side by side with the rows' names and with the last column, so that
// no group is hidden past the screen's edge. Each screen shows only its own cut. The first row is the head.
func fitScreens(rows [][]cell) (tables []table) {
	const longestUnbroken = 14 // a longer text is wrapped
	groups, lengths := len(rows[0])-2, make([]int, len(rows[0]))
	for _, row := range rows {
		for j, c := range row {
			lengths[j] = max(lengths[j], utf8.RuneCountInString(c.Text))
		}
	}
	previous := 0
	for _, screen := range screens {
		width := func(length int) float64 { return float64(length)*screen.character + screen.padding }
		room := screen.width - min(screen.names, width(lengths[0])) - width(min(longestUnbroken, lengths[groups+1]))
		fitting := max(1, int(room/width(min(longestUnbroken, slices.Max(lengths[1:groups+1])))))
		parts := (groups + fitting - 1) / fitting
		for part := 0; part < parts && parts != previous; part++ {
			t := table{Class: "profiles"}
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
