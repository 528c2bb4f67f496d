//go:build vulkan

package mlp_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/vk"
)

// trainCounted returns all that training gives, and how often the host waited.
func trainCounted(t *testing.T, device *nets.Device, callTime time.Duration, rows int, change func(*mlp.Config)) (outcome []any, waits int) {
	defer func(usual time.Duration) { *mlp.CallTime = usual }(*mlp.CallTime)
	*mlp.CallTime = callTime
	counters := (*kernel.Handle)(device).Backend().(interface{ Counters() vk.Counters }).Counters
	before := counters().Waits
	m, report, err := mlp.Train(t.Context(), device, blobs(rows, 3, 1), with(change))
	for _, trial := range report.Trials {
		outcome = append(outcome, trial.Model.Nets())
	}
	report.Trials = nil
	outcome = append(outcome, report, fmt.Sprint(err))
	if err == nil {
		outcome = append(outcome, m.Curve(), m.Nets(), m.Search())
	}
	return outcome, counters().Waits - before
}

func TestManyRoundsInACallChangeNothing(t *testing.T) {
	device := nettest.Open(t, "vulkan")
	for name, change := range map[string]func(*mlp.Config){
		"a short last round": func(c *mlp.Config) { c.Epochs, c.Batch = 401, 16 },
		"early stopping":     func(c *mlp.Config) { c.Epochs, c.Batch, c.Rate, c.Validation, c.Restarts = 300, 16, 0.02, 0.3, 3 },
		"a search":           func(c *mlp.Config) { c.Epochs, c.Batch, c.Rate, c.Patience, c.Restarts = 0, 16, 0.05, 12, 2 },
		"a high loss":        func(c *mlp.Config) { c.Epochs, c.Optimizer, c.Rate, c.Hidden = 200, mlp.SGD, 1e6, nil },
		"no finite loss": func(c *mlp.Config) {
			c.Epochs, c.Batch, c.Optimizer, c.Rate, c.L2, c.Validation = 200, 16, mlp.SGD, 1e3, 1, 0.3
		},
	} {
		apart, many := trainCounted(t, device, 0, 40, change)
		together, few := trainCounted(t, device, time.Hour, 40, change)
		expect.Equal(t, together, apart)
		if few >= many {
			t.Errorf("%s: %d waits became %d", name, many, few)
		}
	}
}

func TestWaitsDoNotGrowWithStepsOrEpochs(t *testing.T) {
	t.Setenv("VKANN_VULKAN", "validate,multiprocessors=132")
	device := nettest.Open(t, "vulkan")
	for _, validation := range []float64{0, 0.25} {
		waits := func(rows, epochs int) int {
			_, count := trainCounted(t, device, time.Hour, rows, func(c *mlp.Config) {
				c.Epochs, c.Patience, c.Batch, c.Validation, c.Rate, c.Scheme = epochs, epochs, 8, validation, 1e-6, mlp.PerInvocation
			})
			return count
		}
		few := waits(16, 200)
		expect.Equal(t, []int{waits(160, 200), waits(16, 1000)}, []int{few, few})
		if few > 25 {
			t.Errorf("200 epochs took %d waits", few)
		}
	}
}
