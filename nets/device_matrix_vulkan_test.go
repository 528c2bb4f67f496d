//go:build vulkan

package nets_test

import (
	"errors"
	"math"
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/vk"
)

// The validation layer fails this test if a barrier is missing between the two.
func TestAUsersShaderAndProductsTakeTurnsWithoutWaiting(t *testing.T) {
	for _, switches := range []string{"validate", "validate,staging,minimum-limits,gpu-shape"} {
		t.Setenv("VKANN_VULKAN", switches)
		device := nettest.Open(t, "vulkan")
		upload := func(cols int, values ...float32) *nets.DeviceMatrix {
			return expect.Must(device.Upload(nettest.Table(cols, values...).Matrix))
		}
		x, y, swap, gain := upload(2, 0, 1), upload(2, 0, 0), upload(2, 0, 1, 1, 0), upload(1, 2)
		affine := expect.Must(device.Vulkan().NewPipeline(expect.Must(os.ReadFile("../vk/testdata/affine.spv")), 64))
		commands := device.Vulkan().NewCommands()
		commands.Dispatch(affine, [3]int{1, 1, 1}, vk.Bytes([]uint32{2, math.Float32bits(1)}), x.Buffer().All(), y.Buffer().All(), gain.Buffer().All())
		before := nettest.Counters(device)
		for range 5 { // x = swap(2x + 1)
			expect.Must(commands.Submit())
			expect.Must(gemm.Multiply(t.Context(), device, y.Matrix(), swap.Matrix(), gemm.Options{Into: x}))
		}
		expect.Equal(t, nettest.Counters(device).Waits, before.Waits)
		expect.Equal(t, expect.Must(x.Download()).Values, []float32{63, 31})

		y.Close()
		_, shaderErr := commands.Submit()
		x.Buffer().Close() // behind the matrix's back
		_, sumErr := x.Sum(t.Context())
		expect.Equal(t, []bool{errors.Is(shaderErr, nets.ErrClosed), errors.Is(sumErr, nets.ErrClosed)}, []bool{true, true})
	}
}
