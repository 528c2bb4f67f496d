package model

import (
	"math"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
)

// CheckLegend refuses entries that no map could follow.
func CheckLegend(legend []nets.LegendEntry) error {
	labels, ownerOf := map[string]bool{}, map[int]string{}
	for _, entry := range legend {
		_, isColor := colors.Parse(entry.Color)
		switch {
		case entry.Label == "":
			return invalid.Errorf("a row of the legend has no label")
		case labels[entry.Label]:
			return invalid.Errorf("the legend has %.40q twice", entry.Label)
		case entry.Color != "" && !isColor:
			return invalid.Errorf("%.40q is no colour: want #rrggbb, or a name such as forestgreen", entry.Color)
		}
		labels[entry.Label] = true
		switch {
		case entry.Code == nil:
		case *entry.Code < math.MinInt32 || *entry.Code > math.MaxInt32:
			return invalid.Errorf("the code %d does not fit in 32 bits", *entry.Code)
		case ownerOf[*entry.Code] != "":
			return invalid.Errorf("%.40q and %.40q both have the code %d; to merge two classes, give them one label in training", ownerOf[*entry.Code], entry.Label, *entry.Code)
		default:
			ownerOf[*entry.Code] = entry.Label
		}
	}
	return nil
}
