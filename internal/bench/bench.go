// Package bench holds the workloads that `vkann bench` times.
package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vkann/vkann/nets"
)

// Workload is a job to time.
type Workload struct {
	Name, Size string
	// Series marks the papers' own size series, which run only on request.
	Series  bool
	prepare func(ctx context.Context, device, reference *nets.Device) (job, error)
}

// job is a workload that is ready to run.
type job struct {
	run   func() error
	check func() error // of the latest run, against the reference
	close func()
}

// Result is a workload's timing. It runs from the caller's float32 rows to the caller's results.
type Result struct {
	Workload string  `json:"workload"`
	Size     string  `json:"size"`
	Device   string  `json:"device"`
	Runs     int     `json:"runs"`
	MedianMS float64 `json:"median_ms"`
	LeastMS  float64 `json:"least_ms"`
}

// Workloads lists them all.
func Workloads() []Workload {
	return slices.Concat(artWorkloads(), somWorkloads(), gemmWorkloads(), mlpWorkloads(), smallNetWorkloads(), parzenWorkloads(), windowWorkloads())
}

// Enough runs for a steady median, without waiting long for a slow device.
const minRuns, maxRuns, enoughTime = 3, 51, 2 * time.Second

// Measure times the workload after one run that builds its shaders, and checks every run's result.
func (w Workload) Measure(ctx context.Context, device *nets.Device) (Result, error) {
	reference, err := nets.Open("ref")
	if err != nil {
		return Result{}, err
	}
	defer reference.Close()
	j, err := w.prepare(ctx, device, reference)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", w.Name, err)
	}
	defer j.close()

	var times []float64
	for run, spent := 0, time.Duration(0); run <= minRuns || run <= maxRuns && spent < enoughTime; run++ {
		start := time.Now()
		err := j.run()
		elapsed := time.Since(start)
		if err == nil {
			err = j.check()
		}
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", w.Name, err)
		}
		if run > 0 {
			times, spent = append(times, elapsed.Seconds()*1000), spent+elapsed
		}
	}
	slices.Sort(times)
	return Result{w.Name, w.Size, device.Name(), len(times), times[len(times)/2], times[0]}, nil
}
