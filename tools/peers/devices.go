package main

import (
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vkann/vkann/vk"
)

// devices lists vkann on cpu, on each Vulkan device, and on conda-forge's lavapipe, which is newer than Debian's.
func devices() []contender {
	all := []contender{{run: vkann("cpu", false)}}
	infos, _ := vk.Devices()
	for index, info := range infos {
		all = append(all, contender{vkann(fmt.Sprint("vulkan:", index), info.Kind != vk.Software), info.Kind == vk.Software})
	}
	prefix, err := conda("mesa-26.2", "mesa-lavapipe=26.2")
	drivers, _ := filepath.Glob(prefix + "/share/vulkan/icd.d/lvp_icd*.json")
	if err != nil || drivers == nil {
		log.Printf("Leaving out Mesa 26.2: %v", err)
		return all
	}
	return append(all, contender{run: vkann("vulkan", false, "VK_DRIVER_FILES="+drivers[0], "VK_ICD_FILENAMES="+drivers[0])})
}

// gpuOnly are the larger sizes from the series, which are timed only on a GPU.
var gpuOnly = []string{"gemm 4096", "som-online 512"}

var lavapipe = regexp.MustCompile(`llvmpipe.*(Mesa \d+\.\d+)`)

func vkann(device string, isGPU bool, environment ...string) func() ([]timing, error) {
	selections := [][]string{nil}
	if isGPU {
		selections = append(selections, append([]string{"--series"}, gpuOnly...))
	}
	return func() (timings []timing, _ error) {
		for extra, selection := range selections {
			printed, err := output(environment, append([]string{"./vkann", "bench", "--json", "--device", device}, selection...)...)
			if err != nil {
				return nil, err
			}
			var results []struct {
				Workload, Device string
				MedianMS         float64 `json:"median_ms"`
				ComputeMS        float64 `json:"compute_ms"`
			}
			if err := json.Unmarshal(printed, &results); err != nil {
				return nil, err
			}
			for i, r := range results {
				t := timing{r.Workload, strings.SplitN(r.Device, " [", 2)[0], r.MedianMS, r.ComputeMS, true}
				if mesa := lavapipe.FindStringSubmatch(r.Device); mesa != nil {
					t.name = "lavapipe, " + mesa[1]
				}
				if extra > 0 {
					t.workload = gpuOnly[i]
				}
				timings = append(timings, t)
			}
		}
		return timings, nil
	}
}
