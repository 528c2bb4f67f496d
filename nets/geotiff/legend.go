package geotiff

import (
	"fmt"
	"strings"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// LayoutOf has a class for each winner of a map's legend, as [models.Legend.OfMap] gives it. The codes are the
// user's where the model has those, and otherwise those of [Codes], or the next that are free.
func LayoutOf(legend models.Legend) Layout {
	names, palette, taken := legend.Labels(), legend.Colors(), map[int]bool{}
	for winner := 0; !legend.ByClass && winner < len(names); winner++ {
		names[winner] = strings.TrimSuffix(fmt.Sprintf("%s %d: %s", legend.Columns[0], winner, names[winner]), ": ")
	}
	for _, code := range legend.Codes {
		taken[code] = true
	}
	layout := Layout{Unmatched: legend.Scoring == metrics.Match}
	for winner, usual := range Codes(names) {
		code, given := legend.Codes[winner]
		if !given {
			for code = usual; taken[code]; {
				code++
			}
			taken[code] = true
		}
		layout.Classes = append(layout.Classes, Class{Code: code, Name: safetext.Line(names[winner]), Color: palette[winner]})
	}
	return layout
}
