// Package bench holds the workloads that `vkann bench` times.
package bench

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/vk"
)

// job is a workload that is ready to run.
type job struct {
	run   func(context.Context) error
	check func() error // of the latest run, against the reference
	close func() error // or nil
	// arrays gives other programs the inputs, and the latest run's results to check their own by. It may be nil.
	arrays func() (Arrays, error)
	// The work of the naive algorithm: arithmetic operations, and bytes read or written.
	operations, bytes float64
}

// Result is a workload's timing.
type Result struct {
	Workload string `json:"workload"`
	Size     string `json:"size"`
	Device   string `json:"device"`
	Runs     int    `json:"runs"`
	// MedianMS and LeastMS run from the caller's data to the caller's results.
	MedianMS float64 `json:"median_ms"`
	LeastMS  float64 `json:"least_ms"`
	// ComputeMS is the median time in kernels, without scaling and transfers.
	ComputeMS float64 `json:"compute_ms"`
	// The peaks are of the Go heap, with the input, and of the device's own memory.
	HostMB   float64 `json:"peak_host_mb"`
	DeviceMB float64 `json:"peak_device_mb"`
	// Share is how much of the nearer ceiling the kernels reach, and Ceiling says which that is.
	Share   float64 `json:"ceiling_share"`
	Ceiling string  `json:"ceiling"`
	// Counts is nil on a device that is not Vulkan.
	*Counts
}

// Bench times workloads on one device.
type Bench struct {
	kernel.Ceilings
	device     *nets.Device
	measurable kernel.Measurable // or nil
	clock      *kernel.Clock
}

// New measures a device's ceilings.
func New(ctx context.Context, device *nets.Device) (b Bench, err error) {
	b.clock = new(kernel.Clock) // which stays at 0
	b.measurable, _ = backendOf(device).(kernel.Measurable)
	if b.measurable != nil {
		b.clock = b.measurable.Clock()
		b.Ceilings, err = b.measurable.Ceilings(ctx)
	}
	b.device = device
	return b, err
}

// Measure times a workload after one run that builds its shaders, and checks every run's result.
func (b Bench) Measure(ctx context.Context, w Workload) (Result, error) {
	r := Result{Workload: w.Name, Size: w.Size, Device: b.device.Name()}
	err := w.withJob(ctx, b.device, func(j job) error { return b.measure(ctx, j, &r) })
	return r, err
}

func (b Bench) measure(ctx context.Context, j job, r *Result) (err error) {
	if err := b.sampleMemory(r, func() error { return j.run(ctx) }); err != nil {
		return err
	}
	r.Counts, err = b.count(func() error { return j.run(ctx) })
	if err != nil {
		return err
	}
	whole, err := j.times(ctx, 2*time.Second, wallTime)
	if err != nil {
		return err
	}
	computing, err := j.times(ctx, time.Second/2, b.clock.Time)
	if err != nil {
		return err
	}
	r.Runs, r.MedianMS, r.LeastMS, r.ComputeMS = len(whole), whole[len(whole)/2], whole[0], computing[len(computing)/2]
	if b.measurable != nil && r.ComputeMS > 0 {
		arithmetic, bandwidth := j.operations/b.Operations, j.bytes/b.Bytes
		r.Share, r.Ceiling = 1000*max(arithmetic, bandwidth)/r.ComputeMS, "arithmetic"
		if bandwidth > arithmetic {
			r.Ceiling = "bandwidth"
		}
	}
	return nil
}

func wallTime(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

// times returns sorted milliseconds, of enough runs for a steady median without waiting long for a slow device.
func (j job) times(ctx context.Context, enough time.Duration, timeOf func(work func() error) (time.Duration, error)) (all []float64, _ error) {
	const maxRuns = 51
	for spent := time.Duration(0); len(all) < maxRuns && spent < enough || len(all) < 3 && spent < 3*enough; {
		start := time.Now()
		elapsed, err := timeOf(func() error { return j.run(ctx) })
		if err != nil {
			return nil, err
		}
		spent += time.Since(start)
		if err := j.check(); err != nil {
			return nil, err
		}
		all = append(all, 1000*elapsed.Seconds())
	}
	slices.Sort(all)
	return all, nil
}

// sampleMemory records the peak host and device memory, sampled every millisecond of a run.
func (b Bench) sampleMemory(r *Result, run func() error) error {
	runtime.GC()
	runtime.GC() // an earlier workload's sync.Pools survive one collection
	done, heap := make(chan error), []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	go func() { done <- run() }()
	for {
		var err error
		finished := false
		select {
		case err = <-done:
			finished = true
		case <-time.After(time.Millisecond):
		}
		metrics.Read(heap)
		r.HostMB = max(r.HostMB, float64(heap[0].Value.Uint64())/1e6)
		if b.measurable != nil {
			r.DeviceMB = max(r.DeviceMB, float64(b.measurable.Allocated())/1e6)
		}
		if finished {
			return err
		}
	}
}

// product multiplies counts, of which a 32-bit int would overflow.
func product(counts ...int) float64 {
	p := 1.0
	for _, count := range counts {
		p *= float64(count)
	}
	return p
}

func agree(what string, got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the %s differ from the reference's", what)
	}
	return nil
}

func near[T float32 | float64](what string, got, want []T, tolerance float64) error {
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= tolerance*max(1, math.Abs(float64(w)))) {
			return fmt.Errorf("the %s differ from the reference's: value %d is %g, not %g", what, i, got[i], w)
		}
	}
	return nil
}

// sampleOf returns about count of a matrix's rows, evenly spread.
func sampleOf(x nets.Matrix, count int) nets.Matrix {
	sample := nets.Matrix{Cols: x.Cols}
	for row := 0; row < x.Rows; row += max(1, x.Rows/count) {
		sample.Rows, sample.Values = sample.Rows+1, append(sample.Values, x.Row(row)...)
	}
	return sample
}

// Counts are what one run gives a Vulkan device to do. [vk.Counters] defines them.
type Counts struct {
	Submissions     int     `json:"submissions"`
	Dispatches      int     `json:"dispatches"`
	Workgroups      int     `json:"workgroups"`
	HostWaits       int     `json:"host_waits"`
	UploadedBytes   int     `json:"uploaded_bytes"`
	DownloadedBytes int     `json:"downloaded_bytes"`
	DeviceMS        float64 `json:"device_ms"`
	// HostMS is the run's time, less what the host spent waiting for the device.
	HostMS float64 `json:"host_ms"`
}

// count makes one run on a Vulkan device, and none on another.
func (b Bench) count(run func() error) (*Counts, error) {
	device, counted := backendOf(b.device).(interface{ Counters() vk.Counters })
	if !counted {
		return nil, nil
	}
	before := device.Counters()
	elapsed, err := wallTime(run)
	after := device.Counters()
	return &Counts{
		Submissions: after.Submissions - before.Submissions, Dispatches: after.Dispatches - before.Dispatches,
		Workgroups: after.Workgroups - before.Workgroups, HostWaits: after.Waits - before.Waits,
		UploadedBytes: after.Uploaded - before.Uploaded, DownloadedBytes: after.Downloaded - before.Downloaded,
		DeviceMS: 1000 * (after.DeviceTime - before.DeviceTime).Seconds(), HostMS: 1000 * (elapsed - (after.WaitingTime - before.WaitingTime)).Seconds(),
	}, err
}

// Heading names the columns that the counts add to a table, each after a tab.
func (c *Counts) Heading() string {
	if c == nil {
		return ""
	}
	return "\tdevice ms\thost ms\tdispatches\tworkgroups\thost waits\tMB up\tMB down"
}

// Cells fills those columns.
func (c *Counts) Cells() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("\t%.2f\t%.2f\t%d\t%d\t%d\t%.2f\t%.2f", c.DeviceMS, c.HostMS, c.Dispatches, c.Workgroups, c.HostWaits, float64(c.UploadedBytes)/1e6, float64(c.DownloadedBytes)/1e6)
}
