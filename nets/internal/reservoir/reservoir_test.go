package reservoir

import (
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

func TestASampleTakesWholeRowsFromEveryPart(t *testing.T) {
	const parts, size = 4, 50_000
	sample := New(size, 1)
	for number := range parts {
		part := nets.Data{Matrix: nets.Matrix{Rows: size, Cols: 1}}
		for row := range part.Rows {
			part.Values, part.Labels = append(part.Values, float32(number)), append(part.Labels, strconv.Itoa(number))
			sample.Offer(&part, row)
		}
	}
	shares := make([]float64, parts)
	for row, label := range sample.Labels {
		expect.Equal(t, label, strconv.Itoa(int(sample.Values[row])))
		shares[int(sample.Values[row])] += 1.0 / size
	}
	expect.Within(t, 0.01, shares, 0.25, 0.25, 0.25, 0.25)
}
