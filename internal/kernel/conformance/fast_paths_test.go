//go:build vulkan

package conformance_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel/conformance"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

// runOnPath runs the cases, each of which must dispatch one shader and not another.
func runOnPath(t *testing.T, options vulkan.Options, taken, avoided string, cases []conformance.Case) {
	dispatched := map[string]bool{}
	options.Validate, options.Unchecked, options.Trace = true, true, func(d vulkan.Dispatch) { dispatched[d.Shader] = true }
	backend := expect.Must(vulkan.Open(0, options))
	for _, c := range cases {
		clear(dispatched)
		conformance.RunAll(t, backend, []conformance.Case{c})
		if !dispatched[taken] || dispatched[avoided] {
			t.Errorf("%s dispatched %v, want %s and not %s", c.Name, dispatched, taken, avoided)
		}
	}
	expect.Must(0, backend.Close())
}

func named(prefixes ...string) []conformance.Case {
	return slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
	})
}

// make test-all runs this with $VKANN_TEST_COOPERATIVE on a lavapipe that has the extension. Others must take float32 tiles.
func TestCooperativeMatricesFindTheSameRows(t *testing.T) {
	const cooperative, tiles = "nearest_cooperative", "nearest_tiles"
	device := expect.Must(vk.Open(0, vk.Options{CooperativeMatrices: true}))
	offered := len(device.Features().CooperativeMatrices) > 0
	expect.Must(0, device.Close())
	if !offered && os.Getenv("VKANN_TEST_COOPERATIVE") == "" {
		runOnPath(t, vulkan.Options{GPUShape: true}, tiles, cooperative, named("nearest/rounded one way"))
		return
	}
	cases := conformance.HalfPrecisionCases()
	runOnPath(t, vulkan.Options{GPUShape: true}, cooperative, "", append(cases, named("nearest/rounded one way")...))
	runOnPath(t, vulkan.Options{GPUShape: true, BlockValues: 300 * 40}, cooperative, "", []conformance.Case{conformance.InThreeChunks()})
	runOnPath(t, vulkan.Options{GPUShape: true}, tiles, cooperative, []conformance.Case{conformance.WideWithGaps()})
	runOnPath(t, vulkan.Options{GPUShape: true, NoCooperativeMatrices: true}, tiles, cooperative, cases)
}

func TestSubgroupsFindTheSameWinners(t *testing.T) {
	const subgroups, tree = "som_online_subgroups", "som_online"
	cases := named("som/online/one unit", "som/online/rectangular", "som/online/ties", "som/online/organised", "som/online/wide", "som/online/few rows")
	for _, gpuShape := range []bool{false, true} {
		runOnPath(t, vulkan.Options{GPUShape: gpuShape}, subgroups, tree, cases)
		runOnPath(t, vulkan.Options{GPUShape: gpuShape, NoSubgroups: true}, tree, subgroups, cases)
	}
}

// lavapipe reads the width of its subgroups, in bits, once for a process.
func TestSubgroupsOfAnotherSize(t *testing.T) {
	const width, size = "LP_NATIVE_VECTOR_WIDTH", 4
	if os.Getenv(width) == fmt.Sprint(32*size) {
		device := expect.Must(vk.Open(0, vk.Options{}))
		expect.Equal(t, device.Features().SubgroupSize, size)
		expect.Must(0, device.Close())
		return
	}
	t.Setenv(width, fmt.Sprint(32*size))
	if printed, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSubgroups").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, printed)
	}
}
