package gdal

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const installHint = "install it with OSGeo4W or conda, and run vkann from that shell"

// libraryNames searches the PATH for conda's gdal.dll and OSGeo4W's gdal310.dll, but not the current folder, which may hold anyone's files.
func libraryNames() (names []string) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		for _, pattern := range []string{"gdal.dll", "gdal[3-9]*.dll"} {
			found, _ := filepath.Glob(filepath.Join(folder, pattern))
			if filepath.IsAbs(folder) {
				names = append(names, found...)
			}
		}
	}
	return names
}

func openLibrary(name string) (findSymbol func(string) (uintptr, error), _ error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS|windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR)
	return func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) }, err
}
