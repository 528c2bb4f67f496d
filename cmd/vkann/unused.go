package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/nets/dataset"
)

// tableFlags say how to read a table's text.
var tableFlags = []string{"delimiter", "decimal", "header", "skip-rows"}

// warnOfTableFlags is for inputs that are all pictures or arrays. Of a pipe it cannot tell.
func (a *app) warnOfTableFlags(flags *pflag.FlagSet, files []string) {
	couldBeTable := func(path string) bool { return outputs.Extension(path) != ".npy" && dataset.ImagePixels(path) == 0 }
	if slices.ContainsFunc(tableFlags, flags.Changed) && !slices.ContainsFunc(files, couldBeTable) {
		a.console.WarnUnused(flags, "on pictures and arrays; it is for tables", tableFlags...)
	}
}

// warnOfForce follows a command that could have written a file.
func (a *app) warnOfForce(flags *pflag.FlagSet) {
	if len(a.outputs.Paths()) == 0 {
		a.console.WarnUnused(flags, "when no file is written; leave it out", "force")
	}
}
