//go:build vulkan

package nets_test

import (
	"log"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk/vktest"
)

func TestAutoWarnsAndTakesTheCoresIfTheGPUWillNotOpen(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	picks := func() string {
		device := expect.Must(nets.Open("auto"))
		defer device.Close()
		return strings.Fields(device.Name())[0]
	}
	vktest.PoseAsGPU(t)
	expect.Equal(t, picks()+logged.String(), "vulkan:0")

	const cause = "VK_ERROR_INITIALIZATION_FAILED"
	vktest.Fail(t, "vkCreateDevice", vktest.InitializationFailed)
	expect.Equal(t, picks(), "cpu")
	if !strings.Contains(logged.String(), "WARN") || !strings.Contains(logged.String(), cause) {
		t.Errorf("logged %q", &logged)
	}
	_, err := nets.Open("vulkan")
	expect.Refused(t, err, cause)
}
