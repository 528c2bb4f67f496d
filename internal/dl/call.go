//go:build !nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios))

package dl

import "github.com/ebitengine/purego"

// Available says whether this build loads libraries.
const Available = true

// Call calls a C function of integers and pointers. Convert a pointer to uintptr inside the call's own expression.
//
//go:uintptrescapes
func Call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// Bind sets the func variable that variable points to, so that it calls a C function.
func Bind(variable any, function uintptr) { purego.RegisterFunc(variable, function) }

// Callback gives an address at which C can call a Go function. It is never freed.
func Callback(function any) uintptr { return purego.NewCallback(function) }
