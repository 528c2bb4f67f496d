package metrics

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/safetext"
)

// ClassArea is the ground that a class covers.
type ClassArea struct {
	// Hectares is its area on the map. AdjustedHectares estimates its true area, to within AdjustedHectares95 either way at 95% confidence.
	Hectares           float64 `json:"hectares"`
	AdjustedHectares   float64 `json:"adjusted_hectares"`
	AdjustedHectares95 float64 `json:"adjusted_hectares_95"`
}

// MapAccuracy estimates the share of a map's area that is right, as [ClassArea] does an area.
type MapAccuracy struct {
	AdjustedAccuracy   float64 `json:"adjusted_accuracy"`
	AdjustedAccuracy95 float64 `json:"adjusted_accuracy_95"`
	// Unchecked lists the map's classes in which fewer than two labelled pixels lie, so that the intervals lack their error.
	// One without any is taken to be right. The empty label stands for the pixels that got no class.
	Unchecked []string `json:"unchecked,omitempty"`
}

// AdjustAreas takes a map's hectares by class, and corrects them by the labelled rows, with the stratified estimator of Olofsson
// et al. (2014). The strata are the map's classes. Of stratum i, with area Aᵢ and nᵢ rows, a share pᵢⱼ is truly of class j. That
// class then has the area Σᵢ Aᵢpᵢⱼ, with variance Σᵢ Aᵢ²pᵢⱼ(1 − pᵢⱼ)/(nᵢ − 1). The rows must be a random sample of each stratum.
func (m *Measures) AdjustAreas(hectares map[string]float64) {
	const z95 = 1.96
	sampled := map[string]int{}
	for pair, count := range m.pairs {
		sampled[pair.answer] += count
	}
	// share gives Aᵢpᵢⱼ and its variance.
	share := func(stratum, class string) (area, variance float64) {
		whole, n := hectares[stratum], sampled[stratum]
		p := ratio(float64(m.Given(class, stratum)), n)
		if n == 0 && stratum == class {
			p = 1
		}
		return whole * p, whole * whole * p * (1 - p) / float64(max(1, n-1))
	}
	strata := slices.Sorted(maps.Keys(hectares))
	for i, class := range m.Classes {
		own, variance := &ClassArea{Hectares: hectares[class.Label]}, 0.0
		for _, stratum := range strata {
			area, more := share(stratum, class.Label)
			own.AdjustedHectares, variance = own.AdjustedHectares+area, variance+more
		}
		own.AdjustedHectares95, m.Classes[i].ClassArea = z95*math.Sqrt(variance), own
	}
	m.MapAccuracy = &MapAccuracy{}
	var total, right, variance float64
	for _, stratum := range strata {
		total += hectares[stratum]
		if stratum != "" {
			area, more := share(stratum, stratum)
			right, variance = right+area, variance+more
		}
		if hectares[stratum] > 0 && sampled[stratum] < 2 {
			m.Unchecked = append(m.Unchecked, stratum)
		}
	}
	m.AdjustedAccuracy, m.AdjustedAccuracy95 = right/total, z95*math.Sqrt(variance)/total
}

// FormatHectares is for a table of areas that are parts of a total. All get two decimals, or as many more as give the total five digits.
func FormatHectares(hectares, total float64) string {
	decimals := 2
	if total > 0 {
		decimals = max(decimals, 4-int(math.Floor(math.Log10(total))))
	}
	return strconv.FormatFloat(hectares, 'f', decimals, 64)
}

// AreaTable has a row for each class, after [Measures.AdjustAreas]: its label, and its hectares on the map, adjusted, and either way.
func (m Measures) AreaTable() (rows [][]string) {
	total := 0.0
	for _, c := range m.Classes {
		total += c.AdjustedHectares
	}
	for _, c := range m.Classes {
		rows = append(rows, []string{safetext.Line(c.Label), FormatHectares(c.Hectares, total), FormatHectares(c.AdjustedHectares, total), FormatHectares(c.AdjustedHectares95, total)})
	}
	return rows
}

func (m Measures) printAreas(table io.Writer) {
	fmt.Fprint(table, "\nclass\thectares\tadjusted\t± at 95%\n")
	for _, row := range m.AreaTable() {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
}
