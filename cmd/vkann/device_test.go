//go:build vulkan

package main

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk/vktest"
)

func TestAGPUThatOpensIsPickedButNotForAFewRowsFromAPipe(t *testing.T) {
	enter(t, "auto")
	t.Setenv("VKANN_CACHE", t.TempDir())
	vktest.PoseAsFastGPU(t)
	vktest.PoseAsDriver(t, "MoltenVK", "1.4.0")
	if listed, _ := vkann(t, 0, "devices"); !strings.Contains(listed, "[integrated GPU, MoltenVK 1.4.0]\n") || !strings.Contains(listed, "auto picks vulkan:0") {
		t.Error(listed)
	}
	vkann(t, 0, "train knn --label site --k 1 -o m.bin t.csv")
	loaded := vktest.Count(t, "vkCreateInstance")
	says(t, 0, "classify --model m.bin -", "device: cpu")
	expect.Equal(t, *loaded, 0)
}

func TestALongJobGoesToAFastGPU(t *testing.T) {
	enter(t, "auto")
	slowCores(t)
	vktest.PoseAsFastGPU(t)
	says(t, 0, longJob, "device: vulkan:0")
}

func TestAGPUThatCannotBeUsed(t *testing.T) {
	for cause, spoil := range map[string]func(testing.TB){
		"vkCreateDevice: VK_ERROR_INITIALIZATION_FAILED": func(t testing.TB) { vktest.Fail(t, "vkCreateDevice", vktest.InitializationFailed) },
		"install MoltenVK 1.4.0 or later":                func(t testing.TB) { vktest.PoseAsDriver(t, "MoltenVK", "1.3.0") },
		"the device computes wrong results":              func(t testing.TB) { vktest.DropLastWorkgroup(t) },
	} {
		t.Run(cause, func(t *testing.T) {
			enter(t, "auto")
			slowCores(t)
			vktest.PoseAsFastGPU(t)
			spoil(t)
			listed, _ := vkann(t, 0, "devices")
			mustMatch(t, listed, `^vulkan:0 .*\] does not open: .*`+cause+`.*\n(?s:.*)auto picks cpu\n$`)

			_, said := vkann(t, 0, longJob)
			mustMatch(t, said, `warning: the cpu device is used in place of the GPU: .*`+cause+`.*\ndevice: cpu`)
			says(t, exitFailed, "classify --device vulkan --model m.bin wide.csv", cause)
		})
	}
}
