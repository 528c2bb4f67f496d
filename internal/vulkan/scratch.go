package vulkan

import (
	"unsafe"

	"github.com/vkann/vkann/vk"
)

// scratch is a buffer that is kept between calls and replaced when it is too small.
type scratch struct{ *vk.Buffer }

// raw views records of 32-bit numbers as a shader sees them.
func raw[T any](records []T) []byte {
	var record T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*int(unsafe.Sizeof(record)))
}

func largestBinding(device *vk.Device) int {
	return min(device.Limits().StorageRange, device.Limits().BufferSize)
}

func closeAll(buffers ...scratch) {
	for _, buffer := range buffers {
		buffer.Close()
	}
}
