package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// Workload is a job to time. Outside the series, each has a name of its own, by which the peers know it.
type Workload struct {
	Name, Size string
	tier       tier
	prepare    func(ctx context.Context, device, reference *nets.Device) (job, error)
}

// tier says where a workload runs without being named.
type tier int

const (
	usual  tier = iota // on every device
	wide               // on cpu and GPUs
	gpu                // on GPUs
	series             // only on request: the papers' own series of sizes, and ten times each usual size
)

func usualIf(isUsual bool) tier {
	if isUsual {
		return usual
	}
	return series
}

// tierOf reads a device's full name.
func tierOf(device string) tier {
	switch {
	case strings.HasPrefix(device, "cpu"):
		return wide
	case strings.HasPrefix(device, "vulkan") && !strings.Contains(device, "["+string(vk.Software)):
		return gpu
	}
	return usual
}

func workloads() []Workload {
	all := slices.Concat(artWorkloads(), somWorkloads(), gemmWorkloads(), mlpWorkloads(), smallNetWorkloads(),
		parzenWorkloads(), windowWorkloads(), knnWorkloads(), kmeansWorkloads())
	// The quickest come first, and then those made for a GPU, in case the run is cut short.
	place := map[tier]int{gpu: 1, wide: 2}
	slices.SortStableFunc(all, func(a, b Workload) int { return place[a.tier] - place[b.tier] })
	return all
}

// Choice selects the workloads whose name and size begin with a prefix. Without prefixes it selects all that suit a device.
type Choice struct {
	Prefixes []string
	Series   bool
}

// Check reports a prefix that selects nothing.
func (c Choice) Check() error {
	for _, prefix := range c.Prefixes {
		if len(c.matching(prefix, gpu)) == 0 {
			return usage.Errorf("no workload's name begins with %q", prefix)
		}
	}
	return nil
}

// On returns the workloads for the device of that full name. A prefix reaches those that
// are too large for the device only if it selects no others.
func (c Choice) On(device string) (chosen []Workload) {
	if len(c.Prefixes) == 0 {
		return c.matching("", tierOf(device))
	}
	for _, prefix := range c.Prefixes {
		found := c.matching(prefix, tierOf(device))
		if len(found) == 0 {
			found = c.matching(prefix, gpu)
		}
		chosen = append(chosen, found...)
	}
	return chosen
}

func (c Choice) matching(prefix string, most tier) []Workload {
	return slices.DeleteFunc(workloads(), func(w Workload) bool {
		suits := w.tier <= most || w.tier == series && c.Series
		return !suits || !strings.HasPrefix(w.Name+" "+w.Size, prefix)
	})
}

// withJob prepares the workload for use, and names it in any error.
func (w Workload) withJob(ctx context.Context, device *nets.Device, use func(job) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, %s: %w", w.Name, w.Size, err)
		}
	}()
	reference, _ := nets.Open("ref") // always opens
	defer reference.Close()
	j, err := w.prepare(ctx, device, reference)
	if err != nil {
		return err
	}
	if j.close != nil {
		defer func() { _ = j.close() }()
	}
	return use(j)
}
