package mlp_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

// Many narrow rows are scaled in runs, and few one by one.
func TestARowsAnswerDoesNotDependOnItsBatch(t *testing.T) {
	device, data := expect.Must(nets.Open("cpu")), nets.Data{Matrix: nets.Matrix{Rows: 1500, Cols: 7}}
	defer device.Close()
	for i := range data.Rows * data.Cols {
		data.Values = append(data.Values, float32(i*i%97+200*(i/7%2)))
	}
	for i := range data.Rows {
		data.Labels = append(data.Labels, []string{"a", "b"}[i%2])
	}
	config := mlp.DefaultConfig()
	config.Epochs = 3
	m, _, err := mlp.Train(t.Context(), device, data, config)
	all := expect.Must(expect.Must(m, err).Classify(t.Context(), device, data.Matrix))
	last := expect.Must(m.Classify(t.Context(), device, data.Matrix.Slice(1401, 1500)))
	expect.Equal(t, last.Probabilities, all.Probabilities.Slice(1401, 1500))
	expect.Equal(t, all.Classes[1496:], []int32{0, 1, 0, 1})

	data.Row(1234)[5] = float32(math.Inf(1))
	_, err = m.Classify(t.Context(), device, data.Matrix)
	expect.Refused(t, err, "row 1235, feature 6")
}
