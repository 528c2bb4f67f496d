package vk

import (
	"runtime"
	"unsafe"

	"github.com/vkann/vkann/vk/internal/abi"
)

// pinned keeps a value that a Vulkan struct points to in place until p is unpinned.
func pinned[T any](p *runtime.Pinner, value *T) *T {
	if value != nil {
		p.Pin(value)
	}
	return value
}

func pinnedSlice[T any](p *runtime.Pinner, values []T) *T {
	if len(values) == 0 {
		return nil
	}
	return pinned(p, &values[0])
}

func pinnedStrings(p *runtime.Pinner, names []string) **byte {
	pointers := make([]*byte, len(names))
	for i, name := range names {
		pointers[i] = pinned(p, abi.CString(name))
	}
	return pinnedSlice(p, pointers)
}

// enumerate runs Vulkan's two-call idiom: ask for the count, then for the items.
func enumerate[T any](command string, call func(count *uint32, items *T) abi.Result) ([]T, error) {
	var count uint32
	if err := check(command, call(&count, nil)); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	err := check(command, call(&count, &items[0]))
	return items[:count], err
}

// Bytes views numbers as the bytes that a shader sees, without copying.
func Bytes[T ~int32 | ~uint32 | ~float32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
