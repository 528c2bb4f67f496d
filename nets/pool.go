package nets

import (
	"errors"
	"maps"
	"sync"

	"github.com/vkann/vkann/internal/auto"
	"github.com/vkann/vkann/internal/kernel"
)

// Pool keeps devices open for a program that runs many jobs, so that it pays for opening a GPU once. The zero value is ready,
// and it is safe for concurrent use.
type Pool struct {
	// Warn is as in a [Job], for all of them.
	Warn func(error)

	opening sync.Mutex // is held while a GPU opens, so that jobs on the open devices need not wait
	mu      sync.Mutex
	open    map[string]*Device // "auto" has a GPU, once some job has repaid opening it
	noGPU   bool
}

// Use runs work on a device that [Open] would name. Under "auto" each job gets the GPU or cpu, whichever should end it sooner.
// The device belongs to the pool. It stays open after the work, unless the job is open-ended or the device was lost.
func (p *Pool) Use(name string, job Job, work func(*Device) error) error {
	job.Warn = p.Warn
	device, kept, err := p.choose(name, job)
	if err != nil {
		return err
	}
	if !kept {
		defer device.Close()
	}
	err = work(device)
	if errors.Is(err, ErrDeviceLost) {
		p.mu.Lock()
		defer p.mu.Unlock()
		maps.DeleteFunc(p.open, func(_ string, open *Device) bool { return open == device })
		_ = device.Close() // which can only say again that it is lost
	}
	return err
}

func (p *Pool) choose(name string, job Job) (_ *Device, kept bool, _ error) {
	device, noGPU := p.find(name)
	switch {
	case name != "auto" && device != nil:
		return device, true, nil
	case name != "auto":
		return p.add(name, job)
	case device != nil && auto.Suits((*kernel.Handle)(device).Backend(), auto.Work(job.Work)):
		return device, true, nil
	case noGPU, !job.OpenEnded && (device != nil || auto.IsTiny(auto.Work(job.Work))):
		return p.choose("cpu", job)
	}
	return p.add(name, job)
}

func (p *Pool) find(name string) (_ *Device, noGPU bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open[name], p.noGPU
}

// add opens a device. It keeps one that "auto" gives only if that is the GPU.
func (p *Pool) add(name string, job Job) (_ *Device, kept bool, _ error) {
	p.opening.Lock()
	defer p.opening.Unlock()
	known, _ := p.find(name)
	if known != nil && name != "auto" {
		return known, true, nil
	}
	device, choice, err := OpenFor(name, job)
	if err != nil {
		return nil, false, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.noGPU = p.noGPU || choice.NoGPU || choice.GPUError != nil
	if p.open == nil {
		p.open = map[string]*Device{}
	}
	if choice != (Choice{}) && !job.OpenEnded { // it is plain cpu
		name, known = "cpu", p.open["cpu"]
	} else if choice != (Choice{}) {
		return device, false, nil
	}
	if known != nil {
		return known, true, device.Close()
	}
	p.open[name] = device
	return device, true, nil
}

// Close closes the devices. No work may be running. The pool can be used again.
func (p *Pool) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, device := range p.open {
		err = errors.Join(err, device.Close())
	}
	p.open = nil
	return err
}
