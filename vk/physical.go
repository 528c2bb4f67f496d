package vk

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Kind is a class of device.
type Kind string

// The kinds, from most to least preferred.
const (
	Discrete   Kind = "discrete GPU"
	Integrated Kind = "integrated GPU"
	Virtual    Kind = "virtual GPU"
	Other      Kind = "other"
	Software   Kind = "software"
)

// Info describes a device.
type Info struct {
	Name   string
	Driver string // its name and version, where the device reports them
	Kind   Kind
	Memory int // the largest device-local heap
	Vendor Vendor
	// Build changes with the chip, and with each version of the driver's compiler.
	Build string
	// UUID tells alike cards apart, in the hexadecimal digits that nvidia-smi prints. Bus is the PCI address, or empty if the driver does not say.
	UUID, Bus string
}

// Vendor is a PCI vendor ID.
type Vendor uint32

// The makers of GPUs that are told apart.
const (
	AMD    Vendor = 0x1002
	Intel  Vendor = 0x8086
	NVIDIA Vendor = 0x10de
)

// Limits are what a device allows. Calls beyond them return an error.
type Limits struct {
	StorageRange   int    // size of one storage binding
	UniformRange   int    // size of one uniform binding
	Alignment      int    // a binding's offset is a multiple of this
	StorageBuffers int    // storage bindings of one shader
	PushConstants  int    // size of the push constants
	SharedMemory   int    // size of one workgroup's shared variables
	Invocations    int    // invocations in one workgroup
	WorkgroupSize  [3]int // invocations along each axis of a workgroup
	Workgroups     [3]int // workgroups along each axis of a dispatch
	Allocations    int    // blocks of device memory; buffers share them
	BufferSize     int    // size of one buffer
}

// minimumLimits are those that Vulkan 1.1 guarantees.
var minimumLimits = Limits{
	StorageRange: 128 << 20, UniformRange: 16 << 10, Alignment: 256, StorageBuffers: 4, PushConstants: 128,
	SharedMemory: 16 << 10, Invocations: 128, WorkgroupSize: [3]int{128, 128, 64},
	Workgroups: [3]int{65535, 65535, 65535}, Allocations: 4096, BufferSize: 1 << 30,
}

type physicalDevice struct {
	handle                            abi.PhysicalDevice
	info                              Info
	limits                            Limits
	memory                            abi.PhysicalDeviceMemoryProperties
	extensions                        map[string]bool
	features                          Features
	driverID                          uint32
	leastSubgroup, subgroupOperations uint32
	tickNanos                         float64

	families                  []abi.QueueFamilyProperties
	queueFamily, uploadFamily uint32
}

// Devices lists the devices that have Vulkan 1.1 and a compute queue, best kind
// first. With none, the error matches [ErrUnavailable] and says what to install.
func Devices() ([]Info, error) {
	in, err := newInstance(false)
	if err != nil {
		return nil, err
	}
	devices, err := in.physicalDevices()
	var infos []Info
	for _, device := range devices {
		infos = append(infos, device.info)
	}
	return infos, errors.Join(err, in.close())
}

func (in *instance) physicalDevices() ([]physicalDevice, error) {
	handles, err := enumerate("vkEnumeratePhysicalDevices", func(count *uint32, items *abi.PhysicalDevice) abi.Result {
		return in.EnumeratePhysicalDevices(in.handle, count, items)
	})
	if err != nil {
		return nil, unavailable(err)
	}
	var devices []physicalDevice
	for _, handle := range handles {
		device := physicalDevice{handle: handle}
		if in.findQueues(&device) && in.describe(&device) {
			devices = append(devices, device)
		}
	}
	if len(devices) == 0 {
		return nil, unavailable(errors.New("no driver offers Vulkan 1.1 with a compute queue"))
	}
	order := []Kind{Discrete, Integrated, Virtual, Other, Software}
	slices.SortStableFunc(devices, func(a, b physicalDevice) int {
		return slices.Index(order, a.info.Kind) - slices.Index(order, b.info.Kind)
	})
	return devices, nil
}

// describe fills in the device, and reports whether it can be used.
func (in *instance) describe(device *physicalDevice) bool {
	var basic abi.PhysicalDeviceProperties
	in.GetPhysicalDeviceProperties(device.handle, &basic)
	var err error
	device.extensions, err = extensionNames(func(count *uint32, items *abi.ExtensionProperties) abi.Result {
		return in.EnumerateDeviceExtensionProperties(device.handle, nil, count, items)
	})
	if err != nil || basic.ApiVersion < apiVersion11 {
		return false
	}

	var c structChain
	defer c.Unpin()
	driver := linkIf[abi.PhysicalDeviceDriverProperties](&c, device.extensions["VK_KHR_driver_properties"], abi.TypePhysicalDeviceDriverProperties)
	sizes := link[abi.PhysicalDeviceMaintenance3Properties](&c, abi.TypePhysicalDeviceMaintenance3Properties)
	ids := link[abi.PhysicalDeviceIDProperties](&c, abi.TypePhysicalDeviceIDProperties)
	pci := linkIf[abi.PhysicalDevicePCIBusInfoPropertiesEXT](&c, device.extensions["VK_EXT_pci_bus_info"], abi.TypePhysicalDevicePCIBusInfoPropertiesEXT)
	in.properties(device, &c)
	device.driverID = driver.DriverID
	in.findFeatures(device)
	in.GetPhysicalDeviceMemoryProperties(device.handle, &device.memory)

	device.info = Info{
		Name:   abi.GoString(&basic.DeviceName[0]),
		Driver: strings.TrimSpace(abi.GoString(&driver.DriverName[0]) + " " + abi.GoString(&driver.DriverInfo[0])),
		Kind:   kindOf(basic.DeviceType),
		Vendor: Vendor(basic.VendorID),
		Build:  fmt.Sprintf("%04x:%04x %x %x", basic.VendorID, basic.DeviceID, basic.DriverVersion, basic.PipelineCacheUUID),
		UUID:   fmt.Sprintf("%x", ids.DeviceUUID),
	}
	if pci.SType != 0 {
		device.info.Bus = fmt.Sprintf("%04x:%02x:%02x.%x", pci.PciDomain, pci.PciBus, pci.PciDevice, pci.PciFunction)
	}
	for _, heap := range device.memory.MemoryHeaps[:device.memory.MemoryHeapCount] {
		if heap.Flags&abi.MemoryHeapDeviceLocalBit != 0 {
			device.info.Memory = max(device.info.Memory, int(heap.Size))
		}
	}
	device.limits = limitsOf(&basic.Limits, sizes.MaxMemoryAllocationSize)
	device.tickNanos = float64(basic.Limits.TimestampPeriod)
	return true
}

func kindOf(deviceType uint32) Kind {
	switch deviceType {
	case abi.PhysicalDeviceTypeDiscreteGpu:
		return Discrete
	case abi.PhysicalDeviceTypeIntegratedGpu:
		return Integrated
	case abi.PhysicalDeviceTypeVirtualGpu:
		return Virtual
	case abi.PhysicalDeviceTypeCpu:
		return Software
	}
	return Other
}

func limitsOf(l *abi.PhysicalDeviceLimits, largestAllocation uint64) Limits {
	axes := func(v [3]uint32) [3]int { return [3]int{int(v[0]), int(v[1]), int(v[2])} }
	return Limits{
		StorageRange:   int(l.MaxStorageBufferRange),
		UniformRange:   int(l.MaxUniformBufferRange),
		Alignment:      int(max(l.MinStorageBufferOffsetAlignment, l.MinUniformBufferOffsetAlignment)),
		StorageBuffers: int(l.MaxPerStageDescriptorStorageBuffers),
		PushConstants:  int(l.MaxPushConstantsSize),
		SharedMemory:   int(l.MaxComputeSharedMemorySize),
		Invocations:    int(l.MaxComputeWorkGroupInvocations),
		WorkgroupSize:  axes(l.MaxComputeWorkGroupSize),
		Workgroups:     axes(l.MaxComputeWorkGroupCount),
		Allocations:    int(l.MaxMemoryAllocationCount),
		BufferSize:     int(min(largestAllocation, math.MaxInt/8+1)), // some drivers report 2⁶⁴ − 1
	}
}
