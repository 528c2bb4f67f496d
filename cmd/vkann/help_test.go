package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/window"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			words := strings.Fields(line)
			found, arguments, err := new(app).rootCommand().Find(words[slices.Index(words, "vkann")+1:])
			found.InitDefaultHelpFlag()
			if err != nil || found.ParseFlags(arguments) != nil {
				t.Errorf("%s does not parse", line)
			}
		}
		for _, below := range cmd.Commands() {
			visit(below)
		}
	}
	visit(new(app).rootCommand())
}

func TestVersionAndCompletion(t *testing.T) {
	matches(t, "--version", `^vkann version \S+ \(go1`)
	matches(t, "completion bash", "__start_vkann")
	matches(t, "__complete train mlp --optimizer a", "^adam\nsgd\nrprop\n")
	if window.ErrAbsent != nil {
		says(t, exitFailed, "view som t.csv", "run 'make view'")
	}
}
