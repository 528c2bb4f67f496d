package gdal

const installHint = "install it (brew install gdal)"

// libraryNames are whole paths: a bare name would be looked for in the current folder, which may hold anyone's files.
func libraryNames() []string {
	return []string{"/opt/homebrew/lib/libgdal.dylib", "/usr/local/lib/libgdal.dylib", "/opt/local/lib/libgdal.dylib"}
}
