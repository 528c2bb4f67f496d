package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Run is what every trainer gets from the command: the shared flags, and where to report.
type Run struct {
	Console *console.Console
	Outputs *outputs.Set
	Input   dataset.Options
	// ResumePath names the model to go on from, or is empty.
	ResumePath string
	// Sampling means that the command picks the rows to train on, at random.
	Sampling bool
	// Folding means that the seed also deals the rows into folds.
	Folding bool
	// Shared means that ranks share the rows.
	Shared bool
	// Schedule has the values of its flags, and the callback for checkpoints.
	nets.Schedule

	keepsRows                bool // the kind has no schedule
	flags                    *pflag.FlagSet
	scale, scaleRange, order string
}

// AddFlags adds the flags that kinds share, with one kind's defaults.
func (r *Run) AddFlags(flags *pflag.FlagSet, kind Kind) {
	r.flags, r.keepsRows = flags, kind.Schedule == nil
	defaults, order, epochs := *cmp.Or(kind.Schedule, new(nets.Schedule)), "file", "passes over the data"
	if defaults.Epochs == 0 {
		epochs += " (default: chosen from the data)"
	}
	if defaults.Shuffle {
		order = "random"
	}
	flags.IntVar(&r.Epochs, "epochs", defaults.Epochs, epochs)
	flags.StringVar(&r.order, "order", order, "the order of the rows: file or random")
	flags.Uint64Var(&r.Seed, "seed", defaults.Seed, "the seed of every random choice")
	for _, name := range []string{"epochs", "order", "seed"} {
		flags.Lookup(name).Hidden = kind.Schedule == nil
	}
	flags.StringVar(&r.ResumePath, "resume", "", "go on from this `MODEL`, with its scaling and settings")
	flags.StringVar(&r.scale, "scale", "", "minmax, standard, unit or none (default: 0:255 for pixels, otherwise "+string(kind.Scale)+")")
	flags.StringVar(&r.scaleRange, "range", "", "in place of --scale, map `LO:HI` to 0:1 for every feature")
}

// Given reports whether a flag is on the command line.
func (r *Run) Given(flag string) bool { return r.flags.Changed(flag) }

// Regression reports whether the run learns targets.
func (r *Run) Regression() bool {
	return r.Input.Targets != nil || r.Input.Model != nil && r.Input.Model.Targets != nil
}

// override sets a resumed model's setting, if its flag was given.
func override[T any](r *Run, flag string, setting *T, asked T) {
	if r.Given(flag) {
		*setting = asked
	}
}

// Unused warns that those of the flags that were given have no effect, and why.
func (r *Run) Unused(why string, flags ...string) { r.Console.WarnUnused(r.flags, why, flags...) }

// unusedSeed is for a kind that will draw nothing at random itself.
func (r *Run) unusedSeed(why string) {
	if !r.Sampling && !r.Folding && !r.repeatsCommand() {
		r.Unused(why, "seed")
	}
}

// repeatsCommand reports whether --resume may have been added to an interrupted command, whose flags have had their effect.
func (r *Run) repeatsCommand() bool { return r.ResumePath != "" && r.Given("checkpoint") }

// keeps refuses the flags that would change what a resumed model must keep.
func (r *Run) keeps(what string, changes map[string]bool) error {
	for _, flag := range slices.Sorted(maps.Keys(changes)) {
		if r.Given(flag) && changes[flag] {
			return usage.Errorf("--resume keeps the %s of %s: leave out --%s", what, r.ResumePath, flag)
		}
	}
	return nil
}

// apply puts the shared flags that were given over a kind's settings.
func (r *Run) apply(schedule *nets.Schedule, scale *nets.Scale) error {
	if r.Given("epochs") {
		schedule.Epochs = r.Epochs
		if schedule.Epochs < 1 {
			return usage.Errorf("--epochs %d: want 1 or more", schedule.Epochs)
		}
	}
	if r.Given("seed") {
		schedule.Seed = r.Seed
	}
	if r.Given("order") {
		schedule.Shuffle = r.order == "random"
		if !schedule.Shuffle && r.order != "file" {
			return usage.Errorf("--order %q: want file or random", r.order)
		}
	}
	if r.keepsRows {
		const why = "on a kind of model that only keeps its rows"
		r.Unused(why+"; leave it out", "epochs", "order")
		r.unusedSeed(why + ", unless --sample N picks them")
	}
	schedule.Progress, schedule.Checkpoint, schedule.CheckpointEvery = r.showProgress, r.Checkpoint, r.CheckpointEvery
	return r.applyScale(scale)
}

func (r *Run) applyScale(scale *nets.Scale) (err error) {
	asked := *scale
	if r.Given("scale") {
		asked = nets.Scale{Method: nets.ScaleMethod(r.scale)}
	}
	if r.Given("range") {
		asked.Method = nets.Range
		if asked.Low, asked.High, err = usage.ParsePair("--range", r.scaleRange); err != nil {
			return err
		}
	}
	if r.ResumePath != "" && asked != *scale {
		return usage.Errorf("--resume keeps the scaling of %s: leave out --scale and --range", r.ResumePath)
	}
	*scale = asked
	return nil
}

func (r *Run) showProgress(p nets.Progress) {
	task := "training"
	if p.Loss != 0 {
		task = fmt.Sprintf("training, loss %-9.4g", p.Loss)
	}
	r.Console.Progress(task, float64(p.Done)/float64(p.Total))
}
