//go:build unix

package gdal

import "github.com/ebitengine/purego"

func openLibrary(name string) (findSymbol func(string) (uintptr, error), _ error) {
	library, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return func(symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) }, err
}
