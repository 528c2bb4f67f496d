package gdal

import "fmt"

const installHint = "install it (Debian and Ubuntu: apt install gdal-bin; Fedora: dnf install gdal-libs)"

// libraryNames counts down, since the name changes with each release. GDAL 3.2 is 28.
func libraryNames() []string {
	names := []string{"libgdal.so"}
	for version := 60; version >= 28; version-- {
		names = append(names, fmt.Sprint("libgdal.so.", version))
	}
	return names
}
