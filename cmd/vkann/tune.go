package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/validate"
)

// tuning is one run of `tune`. Its own training has the flags that all trials share.
type tuning struct {
	*training
	tries  []string
	group  string
	config validate.Config
	asJSON bool
}

func (a *app) tuneCommand() *cobra.Command {
	return kindCommands(&cobra.Command{
		Use:   "tune KIND --try FLAG=A/B/C... [flags] -o MODEL INPUT...",
		Short: "Choose training flags by cross-validation, and train the best",
		Example: `  vkann tune knn --label Species --try k=1/5/15 -o iris.bin iris.csv
  vkann tune mlp --label outcome --try hidden=32/128,64 --try l2=0/0.001 --group patient -o net.bin visits.csv`,
	}, a.newTuning)
}

func (a *app) newTuning(kind kinds.Kind) *cobra.Command {
	u := &tuning{training: a.newTraining(kind), config: validate.DefaultConfig()}
	cmd, flags := u.cmd, u.cmd.Flags()
	cmd.Use, cmd.Example = kind.Name+" --try FLAG=A/B/C... [flags] -o MODEL INPUT...", "  vkann tune "+kind.Name+" "+kind.Tuning+" -o best.bin table.csv"
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error { return u.run(cmd.Context(), inputs) }
	flags.StringArrayVar(&u.tries, "try", nil, "a training flag and its values, as `FLAG=A/B/C`; repeatable, for every combination")
	flags.IntVar(&u.config.Folds, "folds", u.config.Folds, "hold out each of `N` parts of the rows in turn")
	flags.StringVar(&u.group, "group", "", "rows with one value in this `COLUMN`, which is no feature, stay in one fold")
	flags.BoolVar(&u.asJSON, "json", false, "print JSON")
	a.addMPIFlag(cmd, "the trials; each holds all the rows")
	flags.Lookup("seed").Hidden = false
	for _, name := range notForTuning {
		_ = flags.MarkHidden(name) // some kinds lack them
	}
	return cmd
}

var notForTuning = []string{"resume", "checkpoint", "checkpoint-every"}

func (u *tuning) run(ctx context.Context, inputs []string) error {
	grid, trials, err := u.plan(inputs)
	if err != nil {
		return err
	}
	u.work = func(rows, features, classes float64) (sum float64) {
		for _, trial := range trials { // k-NN and Parzen do their work on the held-out rows
			sum += float64(u.config.Folds) * max(trial.trainer.Work(rows, features, classes), rows*rows*features/10)
		}
		return sum
	}
	return u.withData(ctx, inputs, func(device *nets.Device, data nets.Data) error {
		if err := u.checkData(data, grid); err != nil {
			return err
		}
		best, report, err := validate.Tune(ctx, device, data, u.asTrials(trials, data.Rows), u.config)
		if err != nil || !u.leads() {
			return err
		}
		outcome := results.NewTuning(grid, report)
		for i, o := range report.Outcomes {
			if o.Err != nil {
				u.console.Warn("%s failed in %v", grid[i], o.Err)
			}
		}
		remark := fmt.Sprintf(": %s from %s, with %s", u.kind.Adapt(best).Summary(), console.Count(data.Rows, "pattern", "patterns"), grid[report.Best])
		if err := u.save(ctx, u.output, remark, best.Save); err != nil {
			return err
		}
		if u.asJSON {
			return safetext.JSON(u.stdout, outcome)
		}
		return outcome.Print(u.stdout)
	})
}

// plan checks the whole command line, and each trial's settings, before any work.
func (u *tuning) plan(inputs []string) (grid []results.Settings, trials []*training, err error) {
	for _, name := range notForTuning {
		if u.Given(name) {
			return nil, nil, usage.Errorf("--%s is for 'train %s': each trial starts anew", name, u.kind.Name)
		}
	}
	if u.config.Folds < 2 {
		return nil, nil, usage.Errorf("--folds %d: want 2 or more", u.config.Folds)
	}
	if grid, err = u.parseGrid(); err != nil {
		return nil, nil, err
	}
	if err := u.prepare(inputs); err != nil {
		return nil, nil, err
	}
	if err := u.check(); err != nil {
		return nil, nil, err
	}
	for i, settings := range grid {
		messages := u.console
		if i > 0 { // their warnings would repeat the first's
			messages = console.New(io.Discard)
		}
		trial, err := u.newTrial(settings, messages)
		if err != nil {
			return nil, nil, fmt.Errorf("with %s: %w", settings, err)
		}
		trials = append(trials, trial)
	}
	if u.config.Ranks = u.ranks(); u.Given("seed") {
		u.config.Seed = u.Seed
	}
	u.config.Progress = func(p nets.Progress) {
		if p.Done%len(grid) == 0 {
			u.console.Say("fold %d of %d is done", p.Done/len(grid), u.config.Folds)
		}
		u.console.Progress("tuning", float64(p.Done)/float64(p.Total))
	}
	if u.Input.Group = u.group; u.Input.Missing == dataset.Mean { // each fold takes its own means
		u.Input.Missing, u.config.FillGaps = dataset.Keep, true
	}
	return grid, trials, u.claim()
}

// checkData refuses a search whose scores would mean nothing, and warns of one that flatters.
func (u *tuning) checkData(data nets.Data, grid []results.Settings) error {
	supervised := data.Labels != nil || data.Targets != nil
	for _, setting := range grid[0] {
		if !supervised && slices.Contains([]string{"scale", "range", "metric"}, setting.Flag) {
			return usage.Errorf("--try %s needs labels or targets: without them the score is measured in the model's own space, which that flag changes", setting.Flag)
		}
	}
	if pattern := data.Schema.Pattern; supervised && (pattern == nets.Pixel || pattern == nets.Window) {
		u.console.Warn("neighbouring pixels fall into different folds, so the scores flatter every setting; check the model on other areas with eval")
	}
	return nil
}

// asTrials lets only the last training, on all rows, print its messages.
func (u *tuning) asTrials(trials []*training, allRows int) (all []validate.Trial) {
	silent := console.New(io.Discard)
	for _, t := range trials {
		all = append(all, func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
			if t.Console = silent; data.Rows == allRows {
				t.Console = u.console
			}
			return t.learn(ctx, device, data)
		})
	}
	return all
}
