package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
)

// training is one run of `train`.
type training struct {
	*app
	kinds.Run
	kind    kinds.Kind
	trainer kinds.Trainer
	work    func(rows, features, classes float64) float64 // to choose a device by
	cmd     *cobra.Command
	input   inputFlags

	output, checkpoint, device, features, sample, memory string

	rows       int  // that were loaded, on all ranks
	perClass   int  // rows to sample, or 0 for all
	mostPixels int  // to load, as dataset.Options.Sample
	animated   bool // by `view`, so that the model need not be saved
}

func (a *app) trainCommand() *cobra.Command {
	return kindCommands(&cobra.Command{
		Use:     "train KIND [flags] -o MODEL INPUT...",
		Short:   "Train a model",
		Example: "  vkann train som -o map.bin sensors.csv\n  vkann train mlp --help",
	}, func(kind kinds.Kind) *cobra.Command {
		t := a.newTraining(kind)
		t.addLargeDataFlags()
		return t.cmd
	})
}

// kindCommands puts a command for each kind below cmd.
func kindCommands(cmd *cobra.Command, forKind func(kinds.Kind) *cobra.Command) *cobra.Command {
	var names []string
	for _, kind := range kinds.All {
		names = append(names, kind.Name)
		cmd.AddCommand(forKind(kind))
	}
	cmd.FParseErrWhitelist.UnknownFlags = true // so that the kind is what gets named
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usage.Errorf("name a kind of model: %s", strings.Join(names, ", "))
		}
		return usage.Errorf("%.40q is not a kind of model: want %s", args[0], strings.Join(names, ", "))
	}
	return cmd
}

func (a *app) newTraining(kind kinds.Kind) *training {
	t := &training{app: a, kind: kind, Run: kinds.Run{Console: a.console, Outputs: &a.outputs}}
	t.cmd = &cobra.Command{
		Use: kind.Name + " [flags] -o MODEL INPUT...", Short: kind.Short, Example: kind.Example, Args: needInputs,
		RunE: func(cmd *cobra.Command, inputs []string) error { return t.run(cmd.Context(), inputs) },
	}
	flags := t.cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&t.output, "output", "o", "", "the `MODEL` file to write")
	a.addForceFlag(t.cmd)
	t.trainer = kind.NewTrainer(flags)
	t.work = t.trainer.Work
	t.AddFlags(flags, kind)
	flags.StringVar(&t.features, "features", "", "a picture gives a pattern per pixel (the default), per 7x7 window, or one per image")
	if kind.Schedule != nil {
		flags.StringVar(&t.checkpoint, "checkpoint", "", "now and then, write the run so far to a `FILE` that --resume can finish")
		flags.DurationVar(&t.CheckpointEvery, "checkpoint-every", time.Minute, "the `TIME` between checkpoints")
	}
	if kind.Labels != kinds.NameClusters {
		flags.StringVar(&t.sample, "sample", "", "learn from `N` rows of each class and the hard ones, or from all (default all; "+maskSample+" with --mask); with --target, from N random pixels (default "+targetSample+")")
	} else {
		flags.StringVar(&t.sample, "sample", "", "learn from up to `N` random pixels, or from all (default all of a picture, and 524288 of a scene)")
	}
	t.input.addLabels(t.cmd)
	t.cmd.Flags().Lookup("target").Hidden = !kind.Regresses
	t.input.add(t.cmd)
	addDeviceFlag(t.cmd, &t.device)
	t.cmd.MarkFlagsMutuallyExclusive("scale", "range")
	return t
}

// unlabelled reports whether the command line rules out labels and targets.
func (t *training) unlabelled() bool {
	o := t.Input
	return t.ResumePath == "" && o.Label == "" && o.LabelFile == "" && o.Masks == nil && o.Targets == nil && o.Pattern != nets.Image
}

func (t *training) checkLabels() error {
	if t.kind.Labels == kinds.Required && t.unlabelled() {
		forNumbers := map[bool]string{true: "; or, to predict a number, --target COLUMN"}[t.kind.Regresses]
		return usage.Errorf("%s needs labels: give --label COLUMN, --labels FILE or --mask FILE%s", t.cmd.Name(), forNumbers)
	}
	return t.kind.CheckTargets(t.Input.Targets)
}
