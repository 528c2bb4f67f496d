//go:build unix && !nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios))

package dl

import "github.com/ebitengine/purego"

// Open loads a library by its name or path.
func Open(name string) (Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return Library(handle), err
}

// OpenGlobal also offers the library's symbols to the plug-ins that it loads.
func OpenGlobal(name string) (Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	return Library(handle), err
}

// Symbol gives the address of a function or variable.
func (l Library) Symbol(name string) (uintptr, error) { return purego.Dlsym(uintptr(l), name) }
