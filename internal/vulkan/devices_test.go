package vulkan

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk"
)

func TestRanksTakeTheirJobsOwnCardsInTurn(t *testing.T) {
	card := func(vendor vk.Vendor, bus, uuid string) vk.Info {
		return vk.Info{Kind: vk.Discrete, Vendor: vendor, Bus: "0000:" + bus + ":00.0", UUID: uuid}
	}
	nvidia := []vk.Info{
		card(vk.NVIDIA, "c1", "cc0011"), card(vk.NVIDIA, "01", "aa0011"), card(vk.NVIDIA, "41", "bb0011"), {Kind: vk.Integrated, Vendor: vk.Intel}, {Kind: vk.Software},
	}
	amdTwice := []vk.Info{card(vk.AMD, "01", ""), card(vk.AMD, "02", ""), card(vk.AMD, "03", ""), card(vk.AMD, "01", ""), card(vk.AMD, "02", "")}
	type settings = map[string]string
	lookUp := func(s settings) func(string) (string, bool) {
		return func(name string) (string, bool) {
			value, isSet := s[name]
			return value, isSet
		}
	}
	for _, c := range []struct {
		devices []vk.Info
		settings
		want [4]int
	}{
		{nvidia, nil, [4]int{0, 1, 2, 0}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "0"}, [4]int{1, 1, 1, 1}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "1, 2"}, [4]int{0, 2, 0, 2}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "1,7,2"}, [4]int{2, 2, 2, 2}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "GPU-bb00-11"}, [4]int{2, 2, 2, 2}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": ""}, [4]int{3, 3, 3, 3}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "-1", "ZE_AFFINITY_MASK": "1"}, [4]int{4, 4, 4, 4}},
		{nvidia, settings{"CUDA_VISIBLE_DEVICES": "NoDevFiles", "ZE_AFFINITY_MASK": "0.1"}, [4]int{3, 3, 3, 3}},
		{amdTwice, settings{"CUDA_VISIBLE_DEVICES": ""}, [4]int{0, 1, 2, 0}},
		{amdTwice, settings{"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, [4]int{2, 2, 2, 2}},
	} {
		var got [4]int
		for turn := range got {
			got[turn] = expect.Must(bestOf(c.devices, turn, lookUp(c.settings)))
		}
		expect.Equal(t, []any{c.settings, got}, []any{c.settings, c.want})
	}
	_, err := bestOf(nvidia[:3], 0, lookUp(settings{"CUDA_VISIBLE_DEVICES": "MIG-1234"}))
	expect.Refused(t, err, `no Vulkan device is left to this job by CUDA_VISIBLE_DEVICES="MIG-1234"`)
}
