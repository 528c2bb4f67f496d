package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/nets/dataset"
)

// tableFlags say how to read a table's text.
var tableFlags = []string{"delimiter", "decimal", "header", "skip-rows"}

// warnOfTableFlags goes by the inputs' names. Of a pipe it cannot tell.
func (a *app) warnOfTableFlags(flags *pflag.FlagSet, files []string) {
	if !slices.ContainsFunc(tableFlags, flags.Changed) && !flags.Changed("sheet") {
		return
	}
	allAre := func(extensions ...string) bool {
		return !slices.ContainsFunc(files, func(path string) bool {
			return !slices.Contains(extensions, outputs.Extension(path)) && dataset.ImagePixels(path) == 0
		})
	}
	switch {
	case allAre(".npy"):
		a.console.WarnUnused(flags, "on pictures and arrays; it is for tables", tableFlags...)
	case allAre(".npy", ".parquet"):
		a.console.WarnUnused(flags, "on Parquet, which says how it is written", "delimiter", "header", "skip-rows")
	case allAre(".npy", ".parquet", ".xlsx"):
		a.console.WarnUnused(flags, "on .xlsx; it is for text", "delimiter")
	}
	if allAre(".npy", ".parquet", ".csv", ".tsv", ".txt") {
		a.console.WarnUnused(flags, "on these inputs; it is for .xlsx", "sheet")
	}
}

// warnOfForce follows a command that could have written a file.
func (a *app) warnOfForce(flags *pflag.FlagSet) {
	if len(a.outputs.Paths()) == 0 {
		a.console.WarnUnused(flags, "when no file is written; leave it out", "force")
	}
}
