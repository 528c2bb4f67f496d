//go:build vulkan

package nets_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk/vktest"
)

func deviceFor(pool *nets.Pool, name string, job nets.Job) (given *nets.Device) {
	expect.Must(0, pool.Use(name, job, func(device *nets.Device) error {
		given = device
		return nil
	}))
	return given
}

func TestAPoolOpensTheGPUOnceAndGivesItOnlyWhatSuitsIt(t *testing.T) {
	slowCores(t)
	vktest.PoseAsFastGPU(t)
	var pool nets.Pool
	defer func() { expect.Must(0, pool.Close()) }()
	medium, tiny := nets.Job{Work: nets.Work{Operations: 1e8}}, nets.Job{Work: nets.Work{Operations: 10}}
	cores := deviceFor(&pool, "cpu", large)
	expect.Equal(t, deviceFor(&pool, "auto", medium) == cores, true) // it does not repay opening the GPU

	gpu := deviceFor(&pool, "auto", large)
	opened := vktest.Count(t, "vkCreateDevice")
	got := []bool{deviceFor(&pool, "auto", large) == gpu, deviceFor(&pool, "auto", medium) == gpu, deviceFor(&pool, "auto", tiny) == cores}
	expect.Equal(t, []any{firstWord(gpu), got, *opened}, []any{"vulkan:0", []bool{true, true, true}, 0})
}

func TestAPoolLooksForAGPUOnlyOnce(t *testing.T) {
	freshCache(t)
	var pool nets.Pool
	first := deviceFor(&pool, "auto", large)
	loaded := vktest.Count(t, "vkCreateInstance")
	expect.Equal(t, []any{firstWord(first), deviceFor(&pool, "auto", large) == first, *loaded}, []any{"cpu", true, 0})
}

func TestAPoolReplacesALostDevice(t *testing.T) {
	var pool nets.Pool
	defer func() { expect.Must(0, pool.Close()) }()
	first := deviceFor(&pool, "vulkan", large)
	expect.Equal(t, deviceFor(&pool, "vulkan", large) == first, true)
	expect.Is(t, pool.Use("vulkan", large, func(*nets.Device) error { return nets.ErrDeviceLost }), nets.ErrDeviceLost)
	expect.Equal(t, deviceFor(&pool, "vulkan", large) == first, false)
}
