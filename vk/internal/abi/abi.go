// Package abi calls the Vulkan loader through dl. It holds the raw structs and function tables, and no policy.
// They are right for 64-bit hosts, and dl loads nothing on others. `make binding` writes abi_gen.go.
package abi

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/vkann/vkann/internal/dl"
)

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

// load fills a table, which points to a struct that has a field such as VkCreateFence for the address of each command.
func load(find Finder, table any) error {
	for field, value := range reflect.ValueOf(table).Elem().Fields() {
		name := "vk" + strings.TrimPrefix(field.Name, "Vk")
		address := find(CString(name))
		if Intercept != nil {
			address = Intercept(name, address)
		}
		if address == 0 {
			return fmt.Errorf("the Vulkan loader or driver has no %s", name)
		}
		value.SetUint(uint64(address))
	}
	return nil
}

// InstanceFinder finds an instance's commands, or the global ones for instance 0.
func InstanceFinder(instance Instance) (Finder, error) {
	entry, err := getInstanceProcAddr()
	if err != nil {
		return nil, err
	}
	return func(name *byte) uintptr {
		return dl.Call(entry, uintptr(instance), uintptr(unsafe.Pointer(name)))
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
