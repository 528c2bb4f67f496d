package nets

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/vk"
)

func TestRanksTakeTheBestDevicesInTurn(t *testing.T) {
	devices := []vk.Info{{Kind: vk.Discrete}, {Kind: vk.Discrete}, {Kind: vk.Integrated}, {Kind: vk.Software}}
	for turn, want := range []int{0, 1, 0, 1} {
		expect.Equal(t, deviceInTurn(devices, turn), want)
	}
}

func TestAutoGivesASmallJobToTheCores(t *testing.T) {
	for operations, small := range map[float64]bool{1e6: true, 1e18: false} {
		device, choice, err := OpenFor("auto", Job{Operations: operations})
		expect.Equal(t, expect.Must(choice.SmallJob, err), small)
		expect.Equal(t, !small || strings.HasPrefix(device.Name(), "cpu"), true)
		expect.Must(0, device.Close())
	}
}
