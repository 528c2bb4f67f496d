package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/nets/dataset"
)

// choices are what a shell offers for the flags that take a word, apart from the kinds' settings.
var choices = map[string]string{
	"device": "auto vulkan cpu ref", "features": "pixel window image", "missing": "error skip mean keep", "header": "auto yes no",
	"split": "random ordered", "score": strings.Join(scoreNames(), " "),
	"view": strings.Join(viewNames(), " "), "allow": strings.Join(dataset.Allowable(), " "),
}

// offer has a shell complete a flag that the command has.
func offer(cmd *cobra.Command, flag string, words []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // it fails only for an unknown flag
}

func addCompletions(cmd *cobra.Command) {
	for flag, words := range choices {
		if cmd.Flags().Lookup(flag) != nil {
			offer(cmd, flag, strings.Fields(words))
		}
	}
	for _, below := range cmd.Commands() {
		addCompletions(below)
	}
}
