package validate

import (
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

func TestASampleTakesWholeRowsFromEveryPart(t *testing.T) {
	const parts = 4
	s := Sample{data: nets.Data{Matrix: nets.Matrix{Cols: 1}}, reservoir: seeded.NewReservoir(mostSampledRows)}
	for number := range parts {
		var part nets.Data
		part.Matrix = nets.Matrix{Rows: mostSampledRows, Cols: 1}
		for range part.Rows {
			part.Values, part.Labels = append(part.Values, float32(number)), append(part.Labels, strconv.Itoa(number))
		}
		s.Add(part)
	}
	shares := make([]float64, parts)
	for row, label := range s.data.Labels {
		expect.Equal(t, label, strconv.Itoa(int(s.data.Values[row])))
		shares[int(s.data.Values[row])] += 1.0 / mostSampledRows
	}
	expect.Within(t, 0.01, shares, 0.25, 0.25, 0.25, 0.25)
}
