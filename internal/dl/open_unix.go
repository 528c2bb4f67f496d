//go:build unix && !nodl && (linux || darwin || windows) && (amd64 || arm64 || loong64 || ppc64le || riscv64 || (s390x && cgo)) && (cgo || !(android || ios))

package dl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// Open loads a library by its name or path. It does not search the current folder.
func Open(name string) (Library, error) { return open(name, purego.RTLD_LOCAL) }

// OpenGlobal also offers the library's symbols to the plug-ins that it loads.
func OpenGlobal(name string) (Library, error) { return open(name, purego.RTLD_GLOBAL) }

func open(name string, scope int) (Library, error) {
	name, err := locate(runtime.GOOS, name)
	if err != nil {
		return 0, err
	}
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|scope)
	return Library(handle), err
}

// Symbol gives the address of a function or variable.
func (l Library) Symbol(name string) (uintptr, error) { return purego.Dlsym(uintptr(l), name) }
