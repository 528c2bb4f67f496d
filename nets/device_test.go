package nets

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestAutoGivesASmallJobToTheCores(t *testing.T) {
	t.Setenv("VKANN_CACHE", t.TempDir())
	for work, small := range map[Work]bool{{Operations: 1e6}: true, {Operations: 1e18}: false, {Operations: 1e15, Skipped: 1e15 - 1e6}: true} {
		device, choice, err := OpenFor("auto", Job{Work: work})
		expect.Equal(t, expect.Must(choice.SmallJob, err), small)
		expect.Equal(t, !small || strings.HasPrefix(device.Name(), "cpu"), true)
		expect.Must(0, device.Close())
	}
}
