//go:build vulkan

package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/vk"
)

// runOnPath runs the cases, each of which must dispatch one shader and not another.
func runOnPath(t *testing.T, options vulkan.Options, taken, avoided string, cases []Case) {
	dispatched := map[string]bool{}
	options.Validate, options.Trace = true, func(d vulkan.Dispatch) { dispatched[d.Shader] = true }
	backend := expect.Must(vulkan.Open(0, options))
	for _, c := range cases {
		clear(dispatched)
		runAll(t, backend, []Case{c})
		if !dispatched[taken] || dispatched[avoided] {
			t.Errorf("%s dispatched %v, want %s and not %s", c.Name, dispatched, taken, avoided)
		}
	}
	expect.Must(0, backend.Close())
}

func named(prefixes ...string) []Case {
	return slices.DeleteFunc(Cases(), func(c Case) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
	})
}

// rowsOfAnySize gives each vector a scale of its own, most of them outside float16's range.
func rowsOfAnySize(r *rand.Rand, p place) float32 {
	return float32(math.Ldexp(r.NormFloat64(), p.row*7%140-100))
}

// oneLargeFeature leaves the features that decide where float16 underflows.
func oneLargeFeature(r *rand.Rand, p place) float32 {
	if p.feature == 0 {
		return float32(p.row%5-2) * 1e9
	}
	return normal(r, p)
}

// halfPrecisionCases are the worst cases, at sizes that take cooperative matrices and leave their tiles ragged.
func halfPrecisionCases() (cases []Case) {
	for i, c := range slices.Concat(nearestWorstCases, []nearestCase{
		{name: "rows of any size", k: 4, values: rowsOfAnySize},
		{name: "one large feature", k: 2, values: oneLargeFeature},
		{name: "at the least scale", k: 2, values: times(roundedOneWay, 0x1p-49)},
		{name: "at the greatest scale", k: 2, values: times(roundedOneWay, 0x1p48)},
		{name: "many neighbours, rounded one way", k: 30, values: roundedOneWay},
		{name: "many neighbours", k: 100, values: normal},
	}) {
		c.rows, c.features, c.queries = 300+20*(i%3), 32+5*i, 64+i%4/3*70
		cases = append(cases, Case{c.name, c.check})
	}
	long := nearestCase{rows: 9000, features: 33, queries: 65, k: 10, values: normal}
	batch := somCase{lattice: rect(19, 17), features: 37, rows: 200, radius: 1}
	cosine := somCase{lattice: rect(19, 17), features: 32, metric: kernel.Cosine, rows: 70, twins: true}
	return append(cases, Case{"long", long.check}, Case{"batch map", batch.with(batch.checkBatch)}, Case{"cosine map", cosine.with(cosine.checkSearch)})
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
	cases := halfPrecisionCases()
	chunked := nearestCase{rows: 700, features: 40, queries: 70, k: 3, values: roundedOneWay}
	gaps := somCase{lattice: rect(19, 17), features: 37, rows: 70, gaps: 0.3}
	runOnPath(t, vulkan.Options{GPUShape: true}, cooperative, "", append(cases, named("nearest/rounded one way")...))
	runOnPath(t, vulkan.Options{GPUShape: true, BlockValues: 300 * 40}, cooperative, "", []Case{{"three chunks", chunked.check}})
	runOnPath(t, vulkan.Options{GPUShape: true}, tiles, cooperative, []Case{{"gaps", gaps.with(gaps.checkSearch)}})
	runOnPath(t, vulkan.Options{GPUShape: true, NoCooperativeMatrices: true}, tiles, cooperative, cases)
}

func TestUniformBuffersFindTheSameRows(t *testing.T) {
	const queries = 1030
	var cases []Case
	for _, c := range []nearestCase{
		{"full buffers", 3 * 256, 16, queries, 1, wholeNumbers(3, 0)},
		{"a row past them", 3*256 + 1, 16, queries, 1, wholeNumbers(3, 0)},
		{"rows that do not divide a buffer", 5 * 204, 19, queries, 2, tightClusters},
		{"widest in registers", 200, 64, queries, 24, normal},
		{"two rows", 2, 1, queries, 2, wholeNumbers(9, 0)},
	} {
		cases = append(cases, Case{c.name, c.check})
	}
	gaps := somCase{lattice: rect(19, 17), features: 14, metric: kernel.Manhattan, rows: queries, gaps: 0.3}
	batch := somCase{lattice: rect(19, 17), features: 5, metric: kernel.Cosine, rows: queries, radius: 1}
	cases = append(cases, Case{"gaps", gaps.with(gaps.checkSearch)}, Case{"batch map", batch.with(batch.checkBatch)})
	runOnPath(t, vulkan.Options{}, "nearest_uniform", "", cases)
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
