package gdal

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// libraryNames lists where GDAL may be, but never in the current folder, which may hold anyone's files.
func libraryNames() (names []string, installHint string) {
	switch runtime.GOOS {
	case "darwin":
		return []string{"libgdal.dylib"}, "install it (brew install gdal)"
	case "windows":
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			for _, pattern := range []string{"gdal.dll", "gdal[3-9]*.dll"} { // conda's, and OSGeo4W's gdal310.dll
				found, _ := filepath.Glob(filepath.Join(folder, pattern))
				if filepath.IsAbs(folder) {
					names = append(names, found...)
				}
			}
		}
		return names, "install it with OSGeo4W or conda, and run vkann from that shell"
	}
	names = []string{"libgdal.so"}
	for version := 60; version >= 28; version-- { // the name changes with each release; GDAL 3.2 is 28
		names = append(names, fmt.Sprint("libgdal.so.", version))
	}
	return names, "install it (Debian and Ubuntu: apt install gdal-bin; Fedora: dnf install gdal-libs)"
}

// isAbsent tells the error of a library that is not there from that of one which needs something that is not.
func isAbsent(name string, err error) bool {
	return strings.HasPrefix(err.Error(), name+": cannot open") || strings.Contains(err.Error(), name+": No such file") // glibc's words, and musl's
}
