package main

import (
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"slices"

	"github.com/vkann/vkann/vk"
)

// device is where vkann computes.
type device struct {
	name        string // begins with what -devices calls it
	flag        string
	environment []string
	software    bool // a Vulkan driver that computes on the host
}

// findDevices lists cpu, each Vulkan device, and conda-forge's lavapipe, which is newer than Debian's.
func findDevices(chosen prefixes) ([]device, error) {
	const newerMesa = "mesa-26.2"
	all := []device{{name: "cpu", flag: "cpu"}}
	infos, _ := vk.Devices()
	for index, info := range infos {
		flag := fmt.Sprint("vulkan:", index)
		all = append(all, device{name: fmt.Sprintf("%s %s, %s", flag, info.Name, info.Driver), flag: flag, software: info.Kind == vk.Software})
	}
	if chosen.selects(newerMesa) {
		prefix, err := conda(newerMesa, "mesa-lavapipe=26.2")
		if drivers, _ := filepath.Glob(prefix + "/share/vulkan/icd.d/lvp_icd*.json"); err == nil && drivers != nil {
			all = append(all, device{newerMesa + " lavapipe", "vulkan", []string{"VK_DRIVER_FILES=" + drivers[0], "VK_ICD_FILENAMES=" + drivers[0]}, true})
		} else {
			log.Printf("Leaving out Mesa 26.2: %v", err)
		}
	}
	var names []string
	for _, d := range all {
		names = append(names, d.name)
	}
	return slices.DeleteFunc(all, func(d device) bool { return !chosen.selects(d.name) }), chosen.check("device", names)
}

// benchOn returns `vkann bench` on each device, unless only whole commands are asked for.
func (o options) benchOn(devices []device) (all []contender) {
	names := slices.DeleteFunc(slices.Clone(o.workloads), isFileJob)
	if len(names) == 0 && len(o.workloads) > 0 {
		return nil
	}
	for _, d := range devices {
		all = append(all, contender{"vkann on " + d.name, func() ([]timing, error) { return d.bench(names) }, d.software})
	}
	return all
}

func (d device) bench(names []string) (timings []timing, _ error) {
	printed, err := output(d.environment, append([]string{"./vkann", "bench", "--json", "--device", d.flag}, names...)...)
	if err != nil {
		return nil, err
	}
	var results []struct {
		Workload  string
		MedianMS  float64 `json:"median_ms"`
		ComputeMS float64 `json:"compute_ms"`
	}
	err = json.Unmarshal(printed, &results)
	for _, r := range results {
		timings = append(timings, timing{workload: r.Workload, name: d.name, ms: r.MedianMS, computeMS: r.ComputeMS, own: true})
	}
	return timings, err
}

// saveArrays has vkann write the workloads' inputs and results to the folder.
func saveArrays(device string, workloads ...string) error {
	command := []string{"./vkann", "bench", "--device", device, "--force", "--save-arrays", folder}
	for _, name := range workloads {
		command = append(command, name+" ") // the whole name
	}
	return run(command...)
}
