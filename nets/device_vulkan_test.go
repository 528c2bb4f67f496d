//go:build vulkan

package nets_test

import (
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/spirv"
	"github.com/vkann/vkann/vk/vktest"
)

// freshCache gives the test a machine that has measured and checked nothing.
func freshCache(t *testing.T) string {
	folder := t.TempDir()
	t.Setenv("VKANN_CACHE", folder)
	return folder
}

// slowCores pretends that there are two slow cores, so that jobs which a test can afford count as long.
func slowCores(t *testing.T) {
	cores := runtime.GOMAXPROCS(2)
	t.Cleanup(func() { runtime.GOMAXPROCS(cores) })
	const rates = `{"core_operations_per_second": {"AVX2": 1e7, "AVX-512": 1e7, "NEON": 1e7}, "gpus": {}}`
	expect.Must(0, os.WriteFile(filepath.Join(freshCache(t), "speeds.json"), []byte(rates), 0o600))
}

func openFor(t *testing.T, job nets.Job) (*nets.Device, nets.Choice) {
	device, choice, err := nets.OpenFor("auto", job)
	t.Cleanup(func() { expect.Must(0, device.Close()) })
	return device, expect.Must(choice, err)
}

func firstWord(device *nets.Device) string { return strings.Fields(device.Name())[0] }

var large = nets.Job{Work: nets.Work{Operations: 1e15}}

func TestAutoWarnsAndTakesTheCoresIfTheGPUWillNotOpen(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	freshCache(t)
	picks := func() string {
		device := expect.Must(nets.Open("auto"))
		defer device.Close()
		return firstWord(device)
	}
	vktest.PoseAsFastGPU(t)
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

func TestASlowGPUIsMeasuredOnceAndNeverChosen(t *testing.T) {
	freshCache(t)
	vktest.PoseAsGPU(t)
	vktest.SetSpeed(t, func() time.Duration { return 10 * time.Second })
	opened := vktest.Count(t, "vkCreateDevice")
	for range 2 {
		device, choice := openFor(t, large)
		expect.Equal(t, []any{firstWord(device), choice, *opened}, []any{"cpu", nets.Choice{Slower: true}, 2})
	}
	loaded := vktest.Count(t, "vkCreateInstance")
	_, choice := openFor(t, nets.Job{Work: nets.Work{Operations: 1e15, Skipped: 1e15 - 1e6}})
	expect.Equal(t, []any{choice, *loaded}, []any{nets.Choice{Slower: true}, 0}) // a short job does not even look for another
}

func TestAFastGPUGetsOnlyTheJobsThatSuitIt(t *testing.T) {
	freshCache(t)
	vktest.PoseAsFastGPU(t)
	for work, want := range map[nets.Work]string{
		large.Work:                        "vulkan:0",
		{Operations: 1e9}:                 "cpu",
		{Operations: 1e15, Steps: 1e14}:   "cpu",
		{Operations: 1e15, Waits: 1e12}:   "cpu",
		{Operations: 1e15, Bytes: 1e17}:   "cpu",
		{Operations: 1e15, Skipped: 1e15}: "cpu",
	} {
		device, _ := openFor(t, nets.Job{Work: work})
		expect.Equal(t, []any{work, firstWord(device)}, []any{work, want})
	}
}

func blobTable(rows, features int) nets.Data {
	values, _ := blobs.Draw(rows, features)
	return nettest.Table(features, values...)
}

func TestAnOpenEndedJobMovesToTheGPUOnceThatIsRepaid(t *testing.T) {
	slowCores(t)
	vktest.PoseAsFastGPU(t)
	cores, data, moves := nettest.Open(t, "cpu"), blobTable(3000, 40), 0
	job := nets.Job{OpenEnded: true, Moved: func(string) { moves++ }}

	device, _ := openFor(t, job)
	m := nettest.Trained(knn.Train(t.Context(), cores, data, knn.DefaultConfig()))
	classifier := expect.Must(m.NewClassifier(device))
	defer classifier.Close()
	for _, c := range []struct {
		rows int
		on   string
	}{{5, "cpu"}, {3000, "vulkan:0"}} {
		x := data.Slice(0, c.rows).Matrix
		got, want := expect.Must(classifier.Classify(t.Context(), x)), expect.Must(m.Classify(t.Context(), cores, x))
		expect.Equal(t, []any{firstWord(device), got.Neighbors}, []any{c.on, want.Neighbors})
	}

	config := art.DefaultConfig()
	config.Vigilance, data = 0.99, blobTable(4000, 64)
	device, _ = openFor(t, job)
	moved, stayed := nettest.Trained(art.Train(t.Context(), device, data, config)), nettest.Trained(art.Train(t.Context(), cores, data, config))
	expect.Equal(t, []any{firstWord(device), moves, moved.Weights()}, []any{"vulkan:0", 2, stayed.Weights()})
}

func TestAutoGoesOnWithTheCoresWhenAKernelIsWrong(t *testing.T) {
	data, cores := blobTable(300, 5), nettest.Open(t, "cpu")
	labelled := data
	for row := range data.Rows {
		labelled.Labels = append(labelled.Labels, []string{"a", "b"}[row%2])
	}
	mapConfig, netConfig := som.DefaultConfig(), mlp.DefaultConfig()
	mapConfig.Epochs, netConfig.Epochs = 2, 2
	for shader, job := range map[string]func(*nets.Device) (any, error){
		"som_gather": func(device *nets.Device) (any, error) {
			m, _, err := som.Train(t.Context(), device, data, mapConfig)
			if err != nil {
				return nil, err
			}
			return m.Weights(), nil
		},
		"nearest_pick": func(device *nets.Device) (any, error) {
			return nettest.Trained(knn.Train(t.Context(), cores, labelled, knn.DefaultConfig())).Classify(t.Context(), device, data.Matrix)
		},
		"mlp_gather": func(device *nets.Device) (any, error) {
			_, report, err := mlp.Train(t.Context(), device, labelled, netConfig)
			return report, err
		},
	} {
		t.Run(shader, func(t *testing.T) {
			freshCache(t)
			vktest.PoseAsFastGPU(t)
			vktest.DropLastWorkgroup(t, expect.Must(spirv.Files.ReadFile(shader+".spv")))
			var warnings []error
			device, _ := openFor(t, nets.Job{Work: large.Work, Warn: func(err error) { warnings = append(warnings, err) }})
			expect.Equal(t, firstWord(device), "vulkan:0")
			expect.Equal(t, expect.Must(job(device)), expect.Must(job(cores)))
			expect.Equal(t, []any{firstWord(device), len(warnings)}, []any{"cpu", 1})
			expect.Is(t, warnings[0], nets.ErrWrongResults)

			_, err := nets.Open("vulkan")
			expect.Is(t, err, nets.ErrWrongResults)
		})
	}
}
