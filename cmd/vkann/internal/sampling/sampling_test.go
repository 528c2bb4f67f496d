package sampling_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/sampling"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

func TestRoundsAddWrongRowsUntilTheyStopHelping(t *testing.T) {
	device := expect.Must(nets.Open("cpu"))
	defer device.Close()
	data := nets.Data{Matrix: nets.Matrix{Rows: 60, Cols: 1, Values: make([]float32, 60)}, Labels: slices.Repeat([]string{"a", "b", "b", ""}, 15)}
	m, _, err := knn.Train(t.Context(), device, data.Slice(0, 1), knn.Config{K: 1})
	kind := kinds.All[slices.IndexFunc(kinds.All, func(k kinds.Kind) bool { return k.Name == "knn" })]
	alwaysA := kind.Adapt(expect.Must(m, err))

	var samples []string
	o := expect.Must(sampling.Learn(t.Context(), device, data, 3, 1, func(sample nets.Data) (trained.Model, error) {
		samples = append(samples, strings.Join(slices.Sorted(slices.Values(sample.Labels)), ""))
		return alwaysA, nil
	}))
	expect.Equal(t, samples, []string{"aaabbb", "aaabbbbb", "aaabbbbbbb"})
	expect.Equal(t, []int{o.Round, o.Rounds, o.Sampled, o.Labelled, o.Wrong}, []int{1, 3, 6, 45, 30})
}
