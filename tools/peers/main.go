// Command peers times ./vkann beside the C baseline, on the same data and cores, in one run.
// Run it from the repository's root, as `make bench` does.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/internal/bench"
)

// Contenders take turns, so that a busy spell on the machine falls on all of them.
const rounds = 3

// contender returns its name and its median milliseconds, by workload.
type contender func() (string, map[string]float64, error)

func main() {
	log.SetFlags(0)
	baseline, err := prepareC()
	if err != nil {
		log.Fatal(err)
	}
	contenders := []contender{baseline, vkann("cpu"), vkann("vulkan")}
	if driver, err := newLavapipe(); err == nil {
		contenders = append(contenders, vkann("vulkan", "VK_DRIVER_FILES="+driver, "VK_ICD_FILENAMES="+driver))
	} else {
		log.Printf("Leaving out Mesa 26.2: %v", err)
	}

	names, times := make([]string, len(contenders)), map[string][][]float64{}
	for round := range rounds {
		log.Printf("Round %d of %d.", round+1, rounds)
		for i, run := range contenders {
			var medians map[string]float64
			if names[i], medians, err = run(); err != nil {
				log.Fatal(err)
			}
			for workload, ms := range medians {
				if times[workload] == nil {
					times[workload] = make([][]float64, len(contenders))
				}
				times[workload][i] = append(times[workload][i], ms)
			}
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tmedian ms\ttime / C's\ton")
	for _, workload := range []string{classifyWorkload, trainWorkload} {
		for i, name := range names {
			ms := median(times[workload][i])
			fmt.Fprintf(table, "%s\t%.1f\t%.2f\t%s\n", workload, ms, ms/median(times[workload][0]), name)
		}
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func output(environment []string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), &complaints
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &complaints)
	}
	return printed, nil
}

func vkann(device string, environment ...string) contender {
	return func() (name string, medians map[string]float64, err error) {
		printed, err := output(environment, "./vkann", "bench", "--json", "--device", device, classifyWorkload, trainWorkload)
		if err != nil {
			return "", nil, err
		}
		var results []bench.Result
		err = json.Unmarshal(printed, &results)
		medians = map[string]float64{}
		for _, r := range results {
			name, medians[r.Workload] = r.Device, r.MedianMS
		}
		return name, medians, err
	}
}

// newLavapipe returns the manifest of conda-forge's lavapipe, which is newer than Debian's.
func newLavapipe() (string, error) {
	prefix, err := filepath.Abs("build/mesa-26.2")
	if err != nil {
		return "", err
	}
	pattern := filepath.Join(prefix, "share/vulkan/icd.d/lvp_icd*.json")
	found, _ := filepath.Glob(pattern)
	if found == nil {
		log.Print("Installing mesa-lavapipe 26.2 from conda-forge into build/, with micromamba.")
		if _, err := output(nil, "micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "mesa-lavapipe=26.2"); err != nil {
			return "", err
		}
		if found, _ = filepath.Glob(pattern); found == nil {
			return "", fmt.Errorf("nothing matches %s", pattern)
		}
	}
	return found[0], nil
}
