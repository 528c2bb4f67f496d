package bench

import (
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

func names(c Choice, device string) (all []string) {
	for _, w := range c.On(device) {
		all = append(all, w.Name)
	}
	return all
}

func TestLargeWorkloadsRunWhereTheySuitOrWhenNamed(t *testing.T) {
	software, card := vulkan.Describe(0, vk.Info{Kind: vk.Software}), vulkan.Describe(0, vk.Info{Kind: vk.Discrete})
	for device, want := range map[string][]bool{"ref": {true, false, false}, software: {true, false, false}, "cpu (2 cores)": {true, true, false}, card: {true, true, true}} {
		all := names(Choice{}, device)
		expect.Equal(t, []bool{slices.Contains(all, "gemm"), slices.Contains(all, "knn-784"), slices.Contains(all, "gpu-gemm")}, want)
		expect.Equal(t, len(slices.Compact(slices.Sorted(slices.Values(all)))), len(all))
	}
	expect.Equal(t, names(Choice{Prefixes: []string{"g", "knn"}}, software), []string{"gemm", "knn-64", "knn-784"})
	expect.Equal(t, names(Choice{Prefixes: []string{"gemm"}, Series: true}, software), []string{"gemm", "gemm", "gemm"})
}

func TestAWrongResultFailsTheCheck(t *testing.T) {
	device := expect.Must(nets.Open("cpu"))
	defer device.Close()
	err := search{"small", 30, 500, 8}.workload(usual).withJob(t.Context(), device, func(j job) error {
		expect.Equal(t, j.runChecked(t.Context()), nil)
		expect.Must(j.arrays())["small-distances"][0] *= 1.001
		return j.check()
	})
	expect.Refused(t, err, "small, 30 queries x 500 x 8, k 10: the distances differ")
}

func TestRowsAreCycledPastTheirEnd(t *testing.T) {
	data := cycled(nets.Data{Matrix: nets.Matrix{Rows: 2, Cols: 1, Values: []float32{1, 2}}, Labels: []string{"a", "b"}, RowNumbers: []int{3, 4}}, 5)
	expect.Equal(t, []any{data.Values, data.Labels}, []any{[]float32{1, 2, 1, 2, 1}, []string{"a", "b", "a", "b", "a"}})
}
