//go:build vulkan

package main

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/vk/vktest"
)

func TestAGPUThatOpensIsPicked(t *testing.T) {
	enter(t, "auto")
	vktest.PoseAsGPU(t)
	vktest.PoseAsDriver(t, "MoltenVK", "1.4.0")
	if listed, _ := vkann(t, 0, "devices"); !strings.Contains(listed, "[integrated GPU, MoltenVK 1.4.0]\n") || !strings.Contains(listed, "auto picks vulkan:0") {
		t.Error(listed)
	}
	vkann(t, 0, "train knn --label site --k 1 -o m.bin t.csv")
	says(t, 0, "classify --model m.bin -", "device: vulkan:0")
}

func TestAGPUThatWillNotOpen(t *testing.T) {
	for cause, spoil := range map[string]func(testing.TB){
		"vkCreateDevice: VK_ERROR_INITIALIZATION_FAILED": func(t testing.TB) { vktest.Fail(t, "vkCreateDevice", vktest.InitializationFailed) },
		"install MoltenVK 1.4.0 or later":                func(t testing.TB) { vktest.PoseAsDriver(t, "MoltenVK", "1.3.0") },
	} {
		t.Run(cause, func(t *testing.T) {
			enter(t, "auto")
			vktest.PoseAsGPU(t)
			spoil(t)
			listed, _ := vkann(t, 0, "devices")
			mustMatch(t, listed, `^vulkan:0 .*\] does not open: .*`+cause+`.*\n(?s:.*)auto picks cpu\n$`)

			vkann(t, 0, "train knn --label site --k 1 -o m.bin t.csv")
			result, said := vkann(t, 0, "classify --model m.bin -") // a stream counts as a large job
			mustMatch(t, result, `=2\+2,1`)
			mustMatch(t, said, `^warning: the GPU does not open: .*`+cause+`.*\ndevice: cpu`)
			says(t, exitFailed, "classify --device vulkan --model m.bin -", cause)
		})
	}
}
