// Package abi calls the Vulkan loader through purego. It holds the raw structs
// and function tables, for 64-bit hosts, and no policy. `make binding` writes abi_gen.go.
package abi

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Handles are declared as uintptr, so a 32-bit build must not compile.
var _ [unsafe.Sizeof(uintptr(0)) - 8]byte

// Result is a VkResult.
type Result int32

func (r Result) String() string {
	if name, ok := resultNames[r]; ok {
		return name
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

// Finder gives the address of the command with a NUL-terminated name, or 0.
type Finder func(name *byte) uintptr

func load(find Finder, slots map[string]*uintptr) error {
	for name, slot := range slots {
		*slot = find(CString(name))
		if Intercept != nil {
			*slot = Intercept(name, *slot)
		}
		if *slot == 0 {
			return fmt.Errorf("the Vulkan loader or driver has no %s", name)
		}
	}
	return nil
}

// The loader stays mapped for the life of the process: drivers do not all survive unloading.
var getInstanceProcAddr = sync.OnceValues(func() (uintptr, error) {
	var first error
	for _, name := range loaderNames {
		address, err := findSymbol(name, "vkGetInstanceProcAddr")
		if err == nil {
			return address, nil
		}
		if first == nil {
			first = err
		}
	}
	return 0, first
})

// InstanceFinder finds an instance's commands, or the global ones for instance 0.
func InstanceFinder(instance Instance) (Finder, error) {
	entry, err := getInstanceProcAddr()
	if err != nil {
		return nil, err
	}
	return func(name *byte) uintptr {
		address, _, _ := purego.SyscallN(entry, uintptr(instance), uintptr(unsafe.Pointer(name)))
		return address
	}, nil
}

// CString returns a NUL-terminated copy of s.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString copies the NUL-terminated string at p.
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// Intercept is set only by tests. It may replace the address of each command as it is loaded.
var Intercept func(command string, address uintptr) uintptr
