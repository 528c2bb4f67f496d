//go:build glfw

package vk

import (
	"errors"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// Surface is what Vulkan needs of a window.
type Surface struct {
	Extensions []string
	Create     func(instance unsafe.Pointer) (uintptr, error)
	Validate   bool
}

// Screen shows the host's pictures in a window, by copying each to an image of a swapchain.
type Screen struct {
	device   *Device
	surfaces abi.SurfaceFuncs
	chains   abi.SwapchainFuncs
	surface  abi.SurfaceKHR
	format   abi.SurfaceFormatKHR

	chain  abi.SwapchainKHR // or 0
	images []abi.Image
	asked  image.Point // the window's size when the chain was made
	canvas *image.NRGBA
}

// OpenScreen serves the vkann command's window, and is not part of the API.
func OpenScreen(window Surface) (*Screen, error) {
	in, err := newInstance(window.Validate, window.Extensions...)
	if err != nil {
		return nil, err
	}
	s := &Screen{device: newDevice(in)}
	if err := s.open(window); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Screen) open(window Surface) error {
	d, in := s.device, s.device.instance
	find, err := abi.InstanceFinder(in.handle)
	if err == nil {
		err = s.surfaces.Load(find)
	}
	if err != nil {
		return err
	}
	surface, err := window.Create(*(*unsafe.Pointer)(unsafe.Pointer(&in.handle)))
	if err != nil {
		return err
	}
	s.surface = abi.SurfaceKHR(surface)
	devices, err := in.physicalDevices()
	for i := range devices {
		devices[i].chooseQueues(true)
	}
	chosen := slices.IndexFunc(devices, s.canPresent)
	if chosen < 0 {
		return errors.Join(err, errors.New("no Vulkan device can draw in this window"))
	}
	if err := d.open(devices[chosen], Options{}, "VK_KHR_swapchain"); err != nil {
		return err
	}
	return s.chains.Load(func(name *byte) uintptr { return in.GetDeviceProcAddr(d.handle, name) })
}

// A copy puts the same bytes in each of these.
var blueFirst, redFirst = []uint32{abi.FormatB8g8r8a8Unorm, abi.FormatB8g8r8a8Srgb}, []uint32{abi.FormatR8g8b8a8Unorm, abi.FormatR8g8b8a8Srgb}

// canPresent also picks the format.
func (s *Screen) canPresent(device physicalDevice) bool {
	var supported uint32
	s.surfaces.GetPhysicalDeviceSurfaceSupportKHR(device.handle, device.queueFamily, s.surface, &supported)
	if supported == 0 || !device.extensions["VK_KHR_swapchain"] {
		return false
	}
	formats, _ := enumerate("", func(count *uint32, items *abi.SurfaceFormatKHR) abi.Result {
		return s.surfaces.GetPhysicalDeviceSurfaceFormatsKHR(device.handle, s.surface, count, items)
	})
	for _, s.format = range formats {
		if slices.Contains(slices.Concat(blueFirst, redFirst), s.format.Format) {
			return true
		}
	}
	return false
}

func (s *Screen) dropChain() {
	if s.chain != 0 {
		s.device.api.DeviceWaitIdle(s.device.handle)
		s.chains.DestroySwapchainKHR(s.device.handle, s.chain, nil)
		s.chain = 0
	}
}

// makeChain leaves none for a window that has no area.
func (s *Screen) makeChain(size image.Point) (err error) {
	s.dropChain()
	d := s.device
	var can abi.SurfaceCapabilitiesKHR
	if err := check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", s.surfaces.GetPhysicalDeviceSurfaceCapabilitiesKHR(d.physical.handle, s.surface, &can)); err != nil {
		return err
	}
	extent := can.CurrentExtent
	if extent.Width == math.MaxUint32 { // the swapchain sets the size
		extent = abi.Extent2D{Width: min(uint32(size.X), can.MaxImageExtent.Width), Height: min(uint32(size.Y), can.MaxImageExtent.Height)}
	}
	if extent.Width == 0 || extent.Height == 0 {
		return nil
	}
	if err := check("vkCreateSwapchainKHR", s.chains.CreateSwapchainKHR(d.handle, &abi.SwapchainCreateInfoKHR{
		SType: abi.TypeSwapchainCreateInfoKHR, Surface: s.surface, MinImageCount: can.MinImageCount,
		ImageFormat: s.format.Format, ImageColorSpace: s.format.ColorSpace, ImageExtent: extent, ImageArrayLayers: 1,
		ImageUsage: abi.ImageUsageTransferDstBit, PreTransform: can.CurrentTransform, PresentMode: abi.PresentModeFifoKhr, Clipped: 1,
		CompositeAlpha: can.SupportedCompositeAlpha & -can.SupportedCompositeAlpha, // the lowest bit: opaque, where there is that
	}, nil, &s.chain)); err != nil {
		return err
	}
	s.asked, s.canvas = size, image.NewNRGBA(image.Rect(0, 0, int(extent.Width), int(extent.Height)))
	s.images, err = enumerate("vkGetSwapchainImagesKHR", func(count *uint32, items *abi.Image) abi.Result {
		return s.chains.GetSwapchainImagesKHR(d.handle, s.chain, count, items)
	})
	return err
}

// Show waits on the host for each step, which is quick enough for a display and needs no semaphores.
// Show has paint fill a canvas of about the window's size, and reports whether that could be shown.
func (s *Screen) Show(size image.Point, paint func(*image.NRGBA)) (shown bool, _ error) {
	d := s.device
	err := d.locked(func() error {
		if s.chain == 0 || size != s.asked {
			if err := s.makeChain(size); err != nil || s.chain == 0 {
				return err
			}
		}
		idle, err := d.queue.freeSlot(d.NewCommands())
		if err != nil {
			return err
		}
		var index uint32
		d.api.ResetFences(d.handle, 1, &idle.fence)
		result := s.chains.AcquireNextImageKHR(d.handle, s.chain, math.MaxUint64, 0, idle.fence, &index)
		if result >= abi.Success {
			d.api.WaitForFences(d.handle, 1, &idle.fence, 1, math.MaxUint64)
			if err := s.fill(idle, s.images[index], paint); err != nil {
				return err
			}
			result = s.present(index)
		}
		shown = result >= abi.Success
		if result == abi.ErrorOutOfDateKhr || result == abi.SuboptimalKhr {
			s.dropChain()
			return nil
		}
		return check("showing a picture", result)
	})
	return shown, err
}

// Close frees the swapchain, the surface and the device.
func (s *Screen) Close() error {
	s.dropChain()
	if s.surface != 0 {
		s.surfaces.DestroySurfaceKHR(s.device.instance.handle, s.surface, nil)
	}
	return s.device.Close()
}
