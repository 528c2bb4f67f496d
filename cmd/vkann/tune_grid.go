package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
)

const mostTrials = 10_000

// tunable lists the flags that change only training, and not how the data is read.
func (u *tuning) tunable() (names []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	u.kind.NewTrainer(flags)
	new(kinds.Run).AddFlags(flags, u.kind)
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden && !slices.Contains(notForTuning, f.Name) {
			names = append(names, f.Name)
		}
	})
	if u.kind.Labels != kinds.NameClusters {
		names = append(names, "sample")
	}
	return names
}

// parseGrid lists every combination of the values. The last flag's change fastest.
func (u *tuning) parseGrid() ([]results.Settings, error) {
	if u.tries == nil {
		return nil, usage.Errorf("name a flag and its values with --try FLAG=A/B/C; %s has %s", u.kind.Name, strings.Join(u.tunable(), ", "))
	}
	grid := []results.Settings{nil}
	for _, try := range u.tries {
		name, list, _ := strings.Cut(strings.TrimLeft(try, "-"), "=")
		flag, values := u.cmd.Flags().Lookup(name), strings.Split(list, "/")
		switch {
		case !slices.Contains(u.tunable(), name):
			return nil, usage.Errorf("--try %.40s: %.40q is not a training flag of %s; it has %s", try, name, u.kind.Name, strings.Join(u.tunable(), ", "))
		case slices.Contains(values, ""):
			return nil, usage.Errorf("--try %.40s: want values with / between them, such as %s=A/B/C", try, name)
		case flag.Changed || slices.ContainsFunc(grid[0], func(s results.Setting) bool { return s.Flag == name }):
			return nil, usage.Errorf("--%s is given twice: put all its values in one --try", name)
		case len(grid)*len(values) > mostTrials:
			return nil, usage.Errorf("--try gives more than %d combinations, which is the limit", mostTrials)
		}
		var wider []results.Settings
		for _, settings := range grid {
			for _, value := range values {
				wider = append(wider, append(slices.Clip(settings), results.Setting{Flag: name, Value: value}))
			}
		}
		grid = wider
	}
	return grid, nil
}

// newTrial is the `train` command that has the shared flags and these settings.
func (u *tuning) newTrial(settings results.Settings, messages *console.Console) (*training, error) {
	t := u.newTraining(u.kind)
	t.Console, t.Input, t.input, t.Folding = messages, u.Input, u.input, true
	flags := t.cmd.Flags()
	for _, name := range append(u.tunable(), "seed", "epochs", "order", "sample") {
		if u.Given(name) {
			settings = append(slices.Clip(settings), results.Setting{Flag: name, Value: u.cmd.Flags().Lookup(name).Value.String()})
		}
	}
	for _, s := range settings {
		if err := flags.Set(s.Flag, s.Value); err != nil {
			return nil, usage.Errorf("%w; values have / between them", err)
		}
	}
	if err := t.cmd.ValidateFlagGroups(); err != nil {
		return nil, usage.Mark(err)
	}
	return t, errors.Join(t.parseSample(), t.trainer.Configure(&t.Run))
}
