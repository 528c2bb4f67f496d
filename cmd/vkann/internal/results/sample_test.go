package results

import (
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

func TestASampleTakesWholeRowsFromEveryPart(t *testing.T) {
	const parts = 4
	var s Sample
	for number := range parts {
		var part Part
		part.Matrix = nets.Matrix{Rows: MostSampledRows, Cols: 1}
		for range part.Rows {
			part.Values, part.Labels = append(part.Values, float32(number)), append(part.Labels, strconv.Itoa(number))
		}
		s.Add(part)
	}
	shares := make([]float64, parts)
	for row, label := range s.Labels {
		expect.Equal(t, label, strconv.Itoa(int(s.Values[row])))
		shares[int(s.Values[row])] += 1.0 / MostSampledRows
	}
	expect.Within(t, 0.01, shares, 0.25, 0.25, 0.25, 0.25)
}
