package metrics_test

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/metrics"
)

func measuresOf(classes []string, byMapClass [][]int) metrics.Measures {
	confusion := metrics.NewConfusion(classes)
	for mapped, counts := range byMapClass {
		for truth, count := range counts {
			confusion.Add(slices.Repeat(classes[truth:truth+1], count), slices.Repeat([]int32{int32(mapped)}, count))
		}
	}
	return confusion.Measures()
}

// The counts and the results are those of the worked example of Olofsson et al. (2014), whose pixels have 0.09 ha.
func TestAdjustedAreasEqualThePublishedExample(t *testing.T) {
	classes := []string{"1 deforestation", "2 forest gain", "3 stable forest", "4 stable non-forest"}
	m := measuresOf(classes, [][]int{{66, 0, 5, 4}, {0, 55, 8, 12}, {1, 0, 153, 11}, {2, 1, 9, 313}})
	m.AdjustAreas(map[string]float64{classes[0]: 18_000, classes[1]: 13_500, classes[2]: 288_000, classes[3]: 580_500})
	for i, want := range [][2]float64{{21_158, 6158}, {11_686, 3756}, {285_770, 15_510}, {581_386, 16_282}} {
		expect.Within(t, 1, []float64{m.Classes[i].AdjustedHectares, m.Classes[i].AdjustedHectares95}, want[:]...)
	}
	expect.Within(t, 0.005, []float64{m.AdjustedAccuracy, m.AdjustedAccuracy95}, 0.95, 0.02)
	expect.Equal(t, m.Unchecked, nil)
}

func TestAClassWithoutReferencePixelsKeepsItsArea(t *testing.T) {
	m := measuresOf([]string{"a", "b", "c"}, [][]int{{3, 1, 0}, {0, 0, 0}, {1, 0, 0}})
	m.AdjustAreas(map[string]float64{"a": 80, "b": 15, "c": 5})
	expect.Equal(t, []any{*m.Classes[0].ClassArea, *m.Classes[1].ClassArea, *m.Classes[2].ClassArea, m.Unchecked},
		[]any{metrics.ClassArea{Hectares: 80, AdjustedHectares: 65, AdjustedHectares95: 39.2}, metrics.ClassArea{Hectares: 15, AdjustedHectares: 35, AdjustedHectares95: 39.2}, metrics.ClassArea{Hectares: 5}, []string{"b", "c"}})
}
