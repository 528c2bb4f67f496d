package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// choices are what a shell offers for the flags that take a word.
var choices = map[string]string{
	"device": "auto vulkan cpu ref", "scale": "minmax standard unit none", "order": "file random", "features": "pixel window image",
	"missing": "error skip mean keep", "header": "auto yes no", "view": strings.NewReplacer(",", "", " or", "").Replace(viewNames),
	"topology": "rect hex", "mode": "batch online", "metric": "euclidean manhattan cosine", "neighborhood": "gaussian box",
	"activation": "relu sigmoid tanh", "loss": "cross-entropy mse", "optimizer": "adam sgd rprop", "class-weight": "none balanced",
	"scheme": "auto invocation workgroup gemm",
}

func addCompletions(cmd *cobra.Command) {
	for flag, words := range choices {
		if cmd.Flags().Lookup(flag) != nil { // so registering cannot fail
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Fields(words), cobra.ShellCompDirectiveNoFileComp))
		}
	}
	for _, below := range cmd.Commands() {
		addCompletions(below)
	}
}
