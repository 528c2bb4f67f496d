package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/window"
	"github.com/vkann/vkann/internal/base/expect"
)

func commandTree(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, below := range cmd.Commands() {
		all = append(all, commandTree(below)...)
	}
	return all
}

// invocation matches a call of vkann in a shell's line, up to a pipe, a redirection or a comment.
var invocation = regexp.MustCompile(`(?m)(?:^|[|;&])\s*(?:\./)?vkann ((?:[^|;&<>#\n]|'#)+)`)

// parseInvocation checks arguments as far as it can without their files.
func parseInvocation(arguments string) error {
	cmd, words, err := new(app).rootCommand().Find(strings.Fields(arguments))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if cmd.FParseErrWhitelist.UnknownFlags { // `train` takes any flag, only to name the kinds
		return errors.New("there is no such kind")
	}
	if err := cmd.ParseFlags(words); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		complete, hasChoices := cmd.GetFlagCompletionFunc(f.Name)
		if !hasChoices || f.Name == "by" { // which offers a word, and also takes any column
			return
		}
		if allowed, _ := complete(cmd, nil, ""); !slices.Contains(allowed, strings.Split(f.Value.String(), ":")[0]) {
			err = fmt.Errorf("--%s takes one of %s", f.Name, allowed)
		}
	})
	return errors.Join(err, cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// checkInvocations returns how many there are in a script.
func checkInvocations(t *testing.T, source, script string) int {
	found := invocation.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1)
	for _, match := range found {
		if err := parseInvocation(match[1]); err != nil {
			t.Errorf("%s: vkann %s: %v", source, match[1], err)
		}
	}
	return len(found)
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range commandTree(new(app).rootCommand()) {
		if checkInvocations(t, cmd.CommandPath(), cmd.Example) <= strings.Count(cmd.Example, "\n") {
			t.Errorf("%s has no example, or a line that does not call vkann: %q", cmd.CommandPath(), cmd.Example)
		}
	}
}

func TestTheHelpNamesOnlyFlagsThatExist(t *testing.T) {
	known, help := map[string]bool{}, ""
	for _, cmd := range commandTree(new(app).rootCommand()) {
		help += cmd.Use + " " + cmd.Short + " " + cmd.Long + " "
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { known["--"+f.Name], help = true, help+f.Usage+" " })
	}
	for _, flag := range regexp.MustCompile(`--[a-z][-a-z0-9]*`).FindAllString(help, -1) {
		if !known[flag] {
			t.Errorf("the help names %s", flag)
		}
	}
}

func TestTheDocsCommandsParse(t *testing.T) {
	count := 0
	for _, page := range append(expect.Must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(page), -1) {
			count += checkInvocations(t, filepath.Base(page), block[1])
		}
	}
	if count < 20 {
		t.Errorf("found only %d commands", count)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	matches(t, "--version", `^vkann version \S+ \(go1`)
	matches(t, "completion bash", "__start_vkann")
	matches(t, "__complete train mlp --optimizer a", "^adam\nsgd\nnesterov\nrprop\n")
	if window.ErrAbsent != nil {
		says(t, exitFailed, "view som t.csv", "run 'make view'")
	}
}
