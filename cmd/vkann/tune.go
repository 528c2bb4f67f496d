package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
)

// tuning is one run of `tune`. Its own training has the flags that all trials share.
type tuning struct {
	*training
	tries []string
}

func (a *app) tuneCommand() *cobra.Command {
	return kindCommands(&cobra.Command{
		Use:   "tune KIND --try FLAG=A/B/C... [flags] -o MODEL INPUT...",
		Short: "Choose training flags by cross-validation, and train the best",
		Example: `  vkann tune knn --label Species --try k=1/5/15 -o iris.bin iris.csv
  vkann tune mlp --label outcome --try hidden=32/128,64 --try l2=0/0.001 --group patient -o net.bin visits.csv`,
	}, a.newTuning)
}

func (a *app) newTuning(kind models.Kind) *cobra.Command {
	u := &tuning{training: a.newTraining(kind)}
	cmd, flags := u.cmd, u.cmd.Flags()
	cmd.Use, cmd.Example = kind.Name+" --try FLAG=A/B/C... [flags] -o MODEL INPUT...", examples("tune "+kind.Name, kindExamples[kind.Name].tune+" -o best.bin table.csv")
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error { return u.run(cmd.Context(), inputs) }
	flags.StringArrayVar(&u.tries, "try", nil, "a training flag and its values, as `FLAG=A/B/C`; repeatable, for every combination")
	flags.IntVar(&u.holding.Folds, "folds", u.holding.Folds, "hold out each of `N` parts of the rows in turn")
	flags.Var(scoreFlag{&u.holding.Measure}, "score", "choose by the measure of this `NAME`: "+strings.Join(scoreNames(), ", ")+" (default: what suits the model and the data)")
	u.addHoldOutFlags()
	a.addMPIFlag(cmd, "the trials; each holds all the rows")
	for _, name := range notForTuning {
		_ = flags.MarkHidden(name) // some kinds lack them
	}
	return cmd
}

var notForTuning = []string{"resume", "checkpoint", "checkpoint-every"}

func (u *tuning) run(ctx context.Context, inputs []string) error {
	search, err := u.plan(inputs)
	if err != nil {
		return err
	}
	job := func(size models.DataSize) nets.Job { return search.Job(u.holding.Folds, size) }
	return u.withData(ctx, inputs, job, func(device *nets.Device, data nets.Data) error {
		best, report, notes, err := search.Run(ctx, device, data, u.holding)
		u.console.Tell(notes)
		if errors.Is(err, validate.ErrNotComparable) {
			return usage.Mark(err)
		}
		if err != nil || !u.leads() {
			return err
		}
		if report.Measure.Subject() == metrics.OfClusters {
			u.console.WarnUnused(u.cmd.Flags(), "on a score of clusters, which is of all the rows", "folds")
		}
		best, err = u.legend.applyTo(best)
		if err != nil {
			return err
		}
		remark := fmt.Sprintf(": %s from %s, with %s", models.Describe(best).Summary, u.patternsOf(best), search.Combinations[report.Best])
		if err := u.save(ctx, u.output, remark, best.Save); err != nil {
			return err
		}
		outcome := results.NewTuning(search.Combinations, report, u.testOf(best))
		if u.asJSON {
			return safetext.JSON(u.stdout, outcome)
		}
		return outcome.Print(u.stdout)
	})
}

// plan checks the whole command line, and each trial's settings, before any work.
func (u *tuning) plan(inputs []string) (*validate.GridSearch, error) {
	for _, name := range notForTuning {
		if u.given(name) {
			return nil, usage.Errorf("--%s is for 'train %s': each trial starts anew", name, u.kind.Name)
		}
	}
	if u.holding.Folds < 2 {
		return nil, usage.Errorf("--folds %d: want 2 or more", u.holding.Folds)
	}
	grid, err := u.parseGrid()
	if err != nil {
		return nil, err
	}
	if err := u.prepare(inputs); err != nil {
		return nil, err
	}
	if err := u.planHoldOut(true); err != nil {
		return nil, err
	}
	search, err := validate.NewGridSearch(u.kind, grid, u.settings, u.options)
	if errors.Is(err, models.ErrSyntax) {
		return nil, usage.Errorf("%w; values have / between them", err)
	} else if err != nil {
		return nil, usage.Mark(err)
	}
	u.console.Tell(search.Trainers[0].Warnings) // the others' would repeat them
	for _, trainer := range search.Trainers {
		u.outputs.Protect(trainer.WeightsFile)
	}
	u.holding.Ranks = u.ranks()
	u.holding.Progress = func(p nets.Progress) {
		const mostAnnounced = 20
		trials := len(search.Trainers)
		if folds := p.Total / trials; p.Done%trials == 0 && folds > 1 && folds <= mostAnnounced {
			u.console.Say("fold %d of %d is done", p.Done/trials, folds)
		}
		u.console.Progress("tuning", float64(p.Done)/float64(p.Total))
	}
	u.reading.Sample, u.reading.Transforms = search.MostPixels, search.Transforms
	return search, u.claim()
}

func (u *tuning) parseGrid() (grid validate.Grid, _ error) {
	if u.tries == nil {
		return nil, usage.Errorf("name a flag and its values with --try FLAG=A/B/C; %s has %s", u.kind.Name, strings.Join(validate.Tunable(u.kind), ", "))
	}
	for _, try := range u.tries {
		name, list, _ := strings.Cut(strings.TrimLeft(try, "-"), "=")
		values := strings.Split(list, "/")
		if slices.Contains(values, "") {
			return nil, usage.Errorf("--try %.40s: want values with / between them, such as %s=A/B/C", try, name)
		}
		grid = append(grid, validate.Axis{Setting: name, Values: values})
	}
	return grid, nil
}
