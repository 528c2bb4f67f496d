package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is the tag or the commit that Go recorded in the binary.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(built, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
