//go:build !nodl && (amd64 || arm64)

package dl

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Open loads a library by its name or path. It does not search the current folder, which may hold anyone's files.
func Open(name string) (Library, error) {
	search := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.IsAbs(name) { // what it depends on lies beside it
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(name, 0, search)
	return Library(handle), err
}

// OpenGlobal is Open, since a DLL names the others that it needs.
func OpenGlobal(name string) (Library, error) { return Open(name) }

// Symbol gives the address of a function or variable.
func (l Library) Symbol(name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(l), name)
}
