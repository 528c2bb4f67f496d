package auto

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
)

// Job is [github.com/vkann/vkann/nets.Job], with the options that a GPU is opened with. Their Warn must be set.
type Job struct {
	Work      Work
	OpenEnded bool
	Turn      int
	Moved     func(device string)
	Options   vulkan.Options
}

// device gives each kernel to the cores or to the GPU.
type device struct {
	job   Job
	cores kernel.Backend

	mu sync.Mutex
	chooser
	startedOnGPU bool
	moved        bool  // some kernel has gone from the cores to the GPU
	done         Work  // on the cores so far
	failure      error // of the GPU, which is then used no more
}

// Open returns the back end for a job, and says why if the job starts on the cores.
func Open(job Job) (kernel.Backend, Choice) {
	d := &device{job: job, cores: cpu.New(), chooser: chooser{turn: job.Turn, options: job.Options}}
	choice := d.choose(job.Work)
	d.startedOnGPU = choice == Choice{}
	d.leaveOnCores(choice.GPUError)
	if d.startedOnGPU || job.OpenEnded && d.unusable == (Choice{}) {
		return d, choice
	}
	_ = d.close() // it was only measured
	return d.cores, choice
}

// Inner is the GPU, for a job that started there.
func (d *device) Inner() kernel.Backend {
	if d.startedOnGPU {
		return d.gpu
	}
	return d.cores
}

// Suits reports whether more work would end sooner on a back end that Open gave to the GPU than on the cores.
func Suits(backend kernel.Backend, work Work) bool {
	const usualDispatches = 10
	d := backend.(*device)
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failure == nil && d.isFaster(work.Plus(Work{Steps: usualDispatches, Waits: 1}))
}

func (d *device) Name() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure == nil && (d.startedOnGPU || d.moved) {
		return d.gpu.Name()
	}
	return d.cores.Name()
}

func (d *device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.close()
}

// start is where new kernels go.
func (d *device) start() kernel.Backend {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.startedOnGPU && d.failure == nil {
		return d.gpu
	}
	return d.cores
}

// givesUpGPU reports whether an error is a failed check. It warns of the first.
func (d *device) givesUpGPU(err error) bool {
	failed := errors.Is(err, kernel.ErrWrongResults)
	if failed {
		d.leaveOnCores(err)
	}
	return failed
}

// leaveOnCores gives up the GPU after any error.
func (d *device) leaveOnCores(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.fail(err)
	}
}

func (d *device) fail(err error) {
	if d.failure == nil {
		d.failure = err
		d.job.Options.Warn(fmt.Errorf("the cpu device is used in place of the GPU: %w", err))
	}
}

// checkInput refuses rows that lie on the GPU to a kernel on the cores.
func (d *device) checkInput(on kernel.Backend, rows *kernel.Scaled) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if rows != nil && on == d.cores {
		return d.failure
	}
	return nil
}

// gpuFor is asked before each call on the cores. It returns the GPU if the call should go there instead, and otherwise nil.
//
// How much work will follow is not known. So the GPU is opened once this call alone repays that, or once the work so far would have
// repaid it three times. If the job then ends at once, it has taken about a third longer than on the cores.
func (d *device) gpuFor(call Work) kernel.Backend {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.job.OpenEnded || d.failure != nil || call.Operations == 0 {
		return nil
	}
	if d.job.Work.Operations > 0 {
		call.Skipped = call.Operations * d.job.Work.Skipped / d.job.Work.Operations
	}
	choice := Choice{}
	if !d.moved {
		choice = d.choose(call.Plus(d.done.Times(1.0 / 3)))
	}
	d.done = d.done.Plus(call)
	if choice.GPUError != nil {
		d.fail(choice.GPUError)
	}
	if choice != (Choice{}) || !d.isFaster(call) {
		return nil
	}
	if !d.moved && d.job.Moved != nil {
		d.job.Moved(d.gpu.Name())
	}
	d.moved = true
	return d.gpu
}

// withFallback makes a call where new kernels go, and again on the cores if the GPU fails a check.
func withFallback[T any](d *device, call func(kernel.Backend) (T, error)) (T, error) {
	result, err := call(d.start())
	if d.givesUpGPU(err) {
		return call(d.cores)
	}
	return result, err
}

func (d *device) Sum(ctx context.Context, values []float32) (float32, error) {
	return withFallback(d, func(on kernel.Backend) (float32, error) { return on.Sum(ctx, values) })
}

func (d *device) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return withFallback(d, func(on kernel.Backend) (kernel.Extreme, error) { return on.Min(ctx, values) })
}

func (d *device) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return withFallback(d, func(on kernel.Backend) (kernel.Extreme, error) { return on.Max(ctx, values) })
}

func (d *device) Multiply(ctx context.Context, p kernel.Product, a, b, bias, c []float32) error {
	_, err := withFallback(d, func(on kernel.Backend) (any, error) { return nil, on.Multiply(ctx, p, a, b, bias, c) })
	return err
}

// An MLP's training is checked as it is set up, and never moves.

func (d *device) NewMLPTrainer(training kernel.MLPTraining, examples kernel.Input[float32], state kernel.MLPState) (kernel.MLPTrainer, error) {
	return withFallback(d, func(on kernel.Backend) (kernel.MLPTrainer, error) {
		if err := d.checkInput(on, examples.Scaled); err != nil {
			return nil, err
		}
		return on.NewMLPTrainer(training, examples, state)
	})
}

func (d *device) NewMLPStepper(training kernel.MLPTraining, state kernel.MLPState) (kernel.MLPStepper, error) {
	return withFallback(d, func(on kernel.Backend) (kernel.MLPStepper, error) { return on.NewMLPStepper(training, state) })
}
