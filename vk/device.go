package vk

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Options adjust a device. The zero value is right for normal use.
type Options struct {
	// PipelineCache is an earlier result of [Device.PipelineCache]. Data from
	// another device or driver is ignored, and so is data that the driver rejects.
	PipelineCache []byte
	// MemoryLimit, if positive, caps the device memory that is allocated.
	MemoryLimit int
	// Validate turns on the Khronos validation layer with synchronisation
	// validation. Any message from it becomes an error of the call that follows.
	Validate bool
	// ForceStaging copies through staging buffers even where memory is shared.
	ForceStaging bool
	// MinimumLimits lowers the limits to those that every Vulkan device has.
	MinimumLimits bool
	// CooperativeMatrices turns on VK_KHR_cooperative_matrix where the driver is known to have it in hardware. See [Features].
	CooperativeMatrices bool
	// Float64 lets shaders use double, where the device has it. See [Features].
	Float64 bool
}

// Device is an open Vulkan device with one compute queue, and a queue for uploads if it has a copy engine.
type Device struct {
	physical physicalDevice
	instance *instance
	api      abi.DeviceFuncs
	handle   abi.Device
	lists    atomic.Uint64 // numbers each Commands

	mu        sync.Mutex
	broken    error // why the device can no longer be used
	memory    allocator
	queue     queue
	counters  Counters
	cache     pipelineCache
	buffers   map[*Buffer]struct{}
	pipelines map[*Pipeline]struct{}
}

// Open opens the device at an index of [Devices]; 0 is the best one.
func Open(index int, options Options) (*Device, error) {
	in, err := newInstance(options.Validate)
	if err != nil {
		return nil, err
	}
	d := newDevice(in)
	if err := d.openAt(index, options); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func newDevice(in *instance) *Device {
	return &Device{instance: in, buffers: map[*Buffer]struct{}{}, pipelines: map[*Pipeline]struct{}{}}
}

func (d *Device) openAt(index int, options Options) error {
	devices, err := d.instance.physicalDevices()
	if err != nil {
		return err
	}
	if index < 0 || index >= len(devices) {
		return fmt.Errorf("%w has index %d: they run from 0 to %d", ErrUnavailable, index, len(devices)-1)
	}
	return d.open(devices[index], options)
}

func (d *Device) open(physical physicalDevice, options Options, extensions ...string) error {
	d.physical = physical
	if options.MinimumLimits {
		d.physical.limits = minimumLimits
	}
	if options.CooperativeMatrices {
		d.physical.features.CooperativeMatrices = d.instance.cooperativeShapes(&d.physical)
	}
	d.physical.features.Float64 = options.Float64 && d.instance.offersFloat64(&d.physical)
	if err := d.createHandle(extensions); err != nil {
		return err
	}
	d.memory.open(d, options)
	d.queue.open(d, options)
	return d.cache.open(d, options.PipelineCache)
}

func (d *Device) createHandle(extensions []string) error {
	if name := "VK_KHR_portability_subset"; d.physical.extensions[name] { // required where offered
		extensions = append(extensions, name)
	}
	var features structChain
	pins := &features.Pinner
	defer pins.Unpin()
	if len(d.physical.features.CooperativeMatrices) > 0 {
		extensions = append(extensions, cooperativeExtensions...)
		for _, feature := range cooperativeFeatures(&features) {
			*feature = 1
		}
	}
	if d.physical.features.Float64 {
		link[abi.PhysicalDeviceFeatures2](&features, abi.TypePhysicalDeviceFeatures2).Features.ShaderFloat64 = 1
	}
	var queues []abi.DeviceQueueCreateInfo
	for _, family := range d.physical.queueFamilies() {
		queues = append(queues, abi.DeviceQueueCreateInfo{
			SType: abi.TypeDeviceQueueCreateInfo, QueueFamilyIndex: family, QueueCount: 1, PQueuePriorities: pinnedSlice(pins, []float32{1}),
		})
	}
	var handle abi.Device
	if err := check("vkCreateDevice", d.instance.CreateDevice(d.physical.handle, &abi.DeviceCreateInfo{
		SType: abi.TypeDeviceCreateInfo, PNext: features.head,
		QueueCreateInfoCount: uint32(len(queues)), PQueueCreateInfos: pinnedSlice(pins, queues),
		EnabledExtensionCount: uint32(len(extensions)), PpEnabledExtensionNames: pinnedStrings(pins, extensions),
	}, nil, &handle)); err != nil {
		return err
	}
	if err := d.api.Load(func(name *byte) uintptr { return d.instance.GetDeviceProcAddr(handle, name) }); err != nil {
		return err
	}
	d.handle = handle
	return nil
}

// Info describes the device.
func (d *Device) Info() Info { return d.physical.info }

// Limits returns what the device allows.
func (d *Device) Limits() Limits { return d.physical.limits }

// Allocated returns the bytes of memory that the device's buffers hold.
func (d *Device) Allocated() int { return int(d.memory.held.Load()) }

// locked runs work with the device to itself, if the device is still usable.
func (d *Device) locked(work func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.broken != nil {
		return d.broken
	}
	err := work()
	if errors.Is(err, ErrDeviceLost) {
		d.broken = err
	}
	return errors.Join(err, d.instance.validator.drain())
}

// Close frees the device with all of its buffers and pipelines. Closing again does nothing.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if errors.Is(d.broken, ErrClosed) {
		return nil
	}
	d.broken = fmt.Errorf("device %w", ErrClosed)
	if d.handle != 0 {
		d.queue.drain() // a lost device is freed all the same
		d.queue.close(d)
		for pipeline := range d.pipelines {
			pipeline.destroy()
		}
		for buffer := range d.buffers {
			buffer.destroy()
		}
		d.memory.close()
		d.cache.close(d)
		d.api.DestroyDevice(d.handle, nil)
	}
	return d.instance.close()
}
