package auto

import "github.com/vkann/vkann/internal/kernel"

// movable is a kernel that can go on with its work on the other back end.
type movable[K interface{ Close() }] struct {
	device *device
	on     kernel.Backend
	kernel K
	// open makes the kernel on a back end, in the state that it is in now.
	open func(kernel.Backend) (K, error)
}

func place[K interface{ Close() }](d *device, open func(kernel.Backend) (K, error)) (*movable[K], error) {
	return withFallback(d, func(on kernel.Backend) (*movable[K], error) {
		opened, err := open(on)
		return &movable[K]{d, on, opened, open}, err
	})
}

func (m *movable[K]) moveTo(to kernel.Backend) error {
	opened, err := m.open(to)
	if err == nil {
		m.kernel.Close()
		m.on, m.kernel = to, opened
	}
	return err
}

// run makes a call, which may move the kernel to the GPU first, or to the cores if the GPU fails a check. A check comes before the
// kernel's state changes, so the call can be made again. If the call's rows are on the GPU, the kernel must stay there.
func (m *movable[K]) run(work Work, rows *kernel.Scaled, call func(K) error) error {
	d := m.device
	if m.on == d.cores {
		if gpu := d.gpuFor(work); gpu != nil {
			d.leaveOnCores(m.moveTo(gpu))
		}
	}
	if err := d.checkInput(m.on, rows); err != nil {
		return err
	}
	err := call(m.kernel)
	if !d.givesUpGPU(err) || rows != nil {
		return err
	}
	if err := m.moveTo(d.cores); err != nil {
		return err
	}
	return call(m.kernel)
}

func (m *movable[K]) Close() { m.kernel.Close() }
