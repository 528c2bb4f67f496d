package abi

import "golang.org/x/sys/windows"

var loaderNames = []string{"vulkan-1.dll"}

// InstallHint says how to get a loader and a driver on this system.
const InstallHint = "install the current driver from your GPU's maker, which includes Vulkan"

func findSymbol(library, symbol string) (uintptr, error) {
	// The default directories leave out the current one, which may hold anyone's files.
	handle, err := windows.LoadLibraryEx(library, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, err
	}
	return windows.GetProcAddress(handle, symbol)
}
