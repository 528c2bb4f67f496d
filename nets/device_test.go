package nets

import (
	"math"
	"runtime"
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

func TestAutoGivesATreesJobToTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for job, tree := range map[Job]bool{
		{Operations: 1e13, Skipped: 0.999}: true, {Operations: math.Inf(1), Skipped: 0.999}: true,
		{Operations: 1e13, Skipped: 0.5}: false, {Operations: 1e13}: false,
	} {
		device, choice, err := OpenFor("auto", job)
		expect.Equal(t, expect.Must(choice.Tree, err), tree)
		expect.Must(0, device.Close())
	}
}
