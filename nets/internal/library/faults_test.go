//go:build vulkan

package library_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/pitch"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/gemm"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/vision"
	"github.com/vkann/vkann/vk/vktest"
)

// injector makes some Vulkan commands fail, from the n-th call on.
var injector struct {
	sync.Mutex
	targets  string
	left     int
	result   int32
	injected bool
	buffers  int // that exist
}

func inject(call vktest.Call) int32 {
	s := &injector
	s.Lock()
	defer s.Unlock()
	if slices.Contains(strings.Fields(s.targets), call.Command) {
		s.left--
		if s.left < 0 {
			s.injected = true
			return s.result
		}
	}
	s.buffers += map[string]int{"vkCreateBuffer": 1, "vkDestroyBuffer": -1}[call.Command]
	return call.Real()
}

const allocating = "vkAllocateMemory vkMapMemory vkCreateBuffer vkBindBufferMemory vkCreateShaderModule vkCreateComputePipelines vkCreatePipelineLayout " +
	"vkCreateDescriptorSetLayout vkCreateDescriptorPool vkCreatePipelineCache vkCreateCommandPool vkAllocateCommandBuffers vkCreateFence vkCreateSemaphore vkCreateQueryPool"

func arm(targets string, after int, result int32) (injected bool, buffers int) {
	s := &injector
	s.Lock()
	defer s.Unlock()
	injected = s.injected
	s.targets, s.left, s.result, s.injected = targets, after, result, false
	return injected, s.buffers
}

// jobs each use a device in one way, and leave nothing on it.
func jobs(t *testing.T) map[string]func(*nets.Device) error {
	ctx, data, frame := t.Context(), rows(), pitch.Frame(0).SubImage(pitch.Frame(0).Rect.Inset(225))
	windows, config := expect.Must(vision.Windows(ctx, nettest.Open(t, "cpu"), frame)), mlp.DefaultConfig()
	config.Hidden, config.Epochs = []int{3}, 1
	windows = nettest.Labelled("ab"+strings.Repeat(" ", windows.Rows-2), windows)
	tracker := nettest.Trained(mlp.Train(ctx, nettest.Open(t, "cpu"), windows, config))
	all := map[string]func(*nets.Device) error{
		"gemm": func(d *nets.Device) error {
			return second(gemm.Multiply(ctx, d, data.Matrix, data.Matrix, gemm.Options{TransposeA: true, Bias: []float32{1, 2, 3}}))
		},
		"track": func(d *nets.Device) error {
			c, err := tracker.NewClassifier(d)
			if err != nil {
				return err
			}
			defer c.Close()
			return second(c.Locate(ctx, frame, "a"))
		},
	}
	for name, n := range allNets() {
		all[name] = func(d *nets.Device) error {
			m, err := n.train(ctx, d, data, nil)
			if err != nil {
				return err
			}
			return n.once(ctx, d, m, data.Matrix)
		}
	}
	return all
}

// sweep fails each call in turn, on a device of its own. The validation layer reports at Close whatever that leaves behind.
func sweep(t *testing.T, targets string, result int32, want error, advice string, stride int) {
	t.Setenv("VKANN_VULKAN", "validate")
	vktest.Replace(t, inject, strings.Fields(allocating+" vkQueueSubmit vkDestroyBuffer")...)
	for name, job := range jobs(t) {
		for after, injected := 0, true; injected; after += 1 + after/stride {
			arm(targets, after, result)
			device, err := nets.Open("vulkan")
			if err == nil {
				err = job(device)
			}
			const runtimesOwn = 1 + 3*2 // the words that mark completion, and staging each way for three submissions
			var buffers int
			injected, buffers = arm("", 0, 0)
			switch {
			case injected != (err != nil), injected && (!errors.Is(err, want) || !strings.Contains(err.Error(), advice)), !injected && after == 0:
				t.Fatalf("%s, failing after %d calls: %v", name, after, err)
			case strings.Contains(fmt.Sprint(err), "validation") || buffers > runtimesOwn:
				t.Fatalf("%s, failing after %d calls, leaves %d buffers: %v", name, after, buffers, err)
			case injected && device != nil && result == vktest.DeviceLost:
				is(t, job(device), nets.ErrDeviceLost)
			}
			expect.Must(0, device.Close())
			if _, buffers := arm("", 0, 0); buffers != 0 {
				t.Fatalf("%s leaves %d buffers after Close", name, buffers)
			}
		}
	}
}

func TestEachAllocationCanFail(t *testing.T) {
	sweep(t, allocating, vktest.OutOfDeviceMemory, nets.ErrOutOfMemory, "or the cpu device", 1<<30)
}

func TestTheDeviceCanBeLostInMidRun(t *testing.T) {
	sweep(t, "vkQueueSubmit", vktest.DeviceLost, nets.ErrDeviceLost, "open it again", 2)
}

func residentBytes(t *testing.T) (pages int) {
	runtime.GC()
	debug.FreeOSMemory()
	if _, err := fmt.Sscan(string(expect.Must(os.ReadFile("/proc/self/statm"))), new(int), &pages); err != nil {
		t.Fatal(err)
	}
	return pages * os.Getpagesize()
}

func TestAThousandRoundsHoldMemoryFlat(t *testing.T) {
	t.Setenv("VKANN_VULKAN", "")
	n, data, settled := allNets()["batch map"], rows(), 0
	for round := range 1000 {
		device := expect.Must(nets.Open("vulkan"))
		expect.Must(n.train(t.Context(), device, data, nil))
		expect.Must(0, device.Close())
		if round == 99 {
			settled = residentBytes(t)
		}
	}
	if grown := residentBytes(t) - settled; grown > 16<<20 {
		t.Errorf("the last 900 rounds took %d more bytes", grown)
	} else {
		t.Logf("the last 900 rounds took %d more bytes", grown)
	}
}
