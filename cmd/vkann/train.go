package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

// kind is what `train` must know of one kind of net.
type kind interface {
	// addFlags adds the kind's own flags, and returns its defaults for the shared ones. It may have no schedule.
	addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod)
	// configure settles the settings before any data is read.
	configure(t *training) error
	// work is roughly the arithmetic operations that training will take.
	work(rows, features, classes float64) float64
	train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error)
}

// training is one run of `train`, with the flags that all kinds share.
type training struct {
	*app
	cmd   *cobra.Command
	input inputFlags

	output, resume, checkpoint, device         string
	scale, scaleRange, order, features, sample string
	schedule                                   nets.Schedule

	perClass int           // rows to sample, or 0 for all
	watched  bool          // by `view`, so that the model need not be saved
	old      trained.Model // with --resume
}

func (a *app) trainCommand() *cobra.Command {
	kinds := []*cobra.Command{
		a.kindCommand(&artKind{}, "fuzzyart", "Cluster rows or pixels with Fuzzy ART",
			"  vkann train fuzzyart -o fa.bin image.png\n  vkann train fuzzyart --vigilance 0.8 --ignore id -o fa.bin sensors.csv"),
		a.kindCommand(&artKind{supervised: true}, "artmap", "Learn classes with ARTMAP, the supervised Fuzzy ART",
			"  vkann train artmap --label Species -o iris.bin iris.csv\n  vkann train artmap --features image -o pets.bin pets/"),
		a.kindCommand(&somKind{}, "som", "Train a self-organizing map",
			"  vkann train som -o map.bin sensors.csv\n  vkann train som --label Species --grid 12x8 --topology hex -o map.bin iris.csv"),
		a.kindCommand(&mlpKind{}, "mlp", "Learn classes with a multilayer perceptron",
			"  vkann train mlp --label Species -o iris.bin iris.csv\n  vkann train mlp --labels labels.gz --hidden 256,64 --validation 0.1 -o net.bin images.gz"),
		a.kindCommand(&parzenKind{}, "parzen", "Learn classes or a density with Parzen windows",
			"  vkann train parzen --label Species -o iris.bin iris.csv\n  vkann train parzen -o normal.bin sensors.csv"),
		a.kindCommand(&knnKind{}, "knn", "Classify by a vote of the nearest rows",
			"  vkann train knn --label Species --k 3 -o iris.bin iris.csv"),
	}
	var names []string
	for _, k := range kinds {
		names = append(names, k.Name())
	}
	cmd := &cobra.Command{
		Use:                "train KIND [flags] -o MODEL INPUT...",
		Short:              "Train a model",
		Example:            "  vkann train som -o map.bin sensors.csv\n  vkann train mlp --help",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // so that the kind is what gets named
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a kind of model: %s", strings.Join(names, ", "))
			}
			return usagef("%.40q is not a kind of model: want %s", args[0], strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(kinds...)
	return cmd
}

func (a *app) kindCommand(k kind, name, short, example string) *cobra.Command {
	return (&training{app: a}).command(k, name, short, example)
}

func (t *training) command(k kind, name, short, example string) *cobra.Command {
	t.cmd = &cobra.Command{
		Use: name + " [flags] -o MODEL INPUT...", Short: short, Example: example, Args: needInputs,
		RunE: func(cmd *cobra.Command, inputs []string) error { return t.run(cmd.Context(), k, inputs) },
	}
	flags := t.cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&t.output, "output", "o", "", "the `MODEL` file to write")
	defaults, scale := k.addFlags(t.cmd)
	order, epochs := "file", "passes over the data"
	if defaults.Epochs == 0 {
		epochs += " (default: chosen from the data)"
	}
	if defaults.Shuffle {
		order = "random"
	}
	flags.IntVar(&t.schedule.Epochs, "epochs", defaults.Epochs, epochs)
	flags.StringVar(&t.order, "order", order, "the order of the rows: file or random")
	flags.Uint64Var(&t.schedule.Seed, "seed", defaults.Seed, "the seed of every random choice")
	flags.StringVar(&t.resume, "resume", "", "go on from this `MODEL`, with its scaling and settings")
	flags.StringVar(&t.scale, "scale", "", "minmax, standard, unit or none (default: 0:255 for pixels, otherwise "+string(scale)+")")
	flags.StringVar(&t.scaleRange, "range", "", "in place of --scale, map `LO:HI` to 0:1 for every feature")
	flags.StringVar(&t.features, "features", "", "a picture gives a pattern per pixel (the default), per 7x7 window, or one per image")
	if defaults.Seed == 0 { // the kind only keeps its rows
		for _, name := range []string{"epochs", "order", "seed"} {
			flags.Lookup(name).Hidden = true
		}
	} else {
		flags.StringVar(&t.checkpoint, "checkpoint", "", "now and then, write the run so far to a `FILE` that --resume can finish")
		flags.DurationVar(&t.schedule.CheckpointEvery, "checkpoint-every", time.Minute, "the `TIME` between checkpoints")
	}
	if name != "fuzzyart" && name != "som" {
		flags.StringVar(&t.sample, "sample", "", "learn from `N` rows of each class and the hard ones, or from all (default all; "+maskSample+" with --mask)")
	}
	t.input.addLabels(t.cmd)
	t.input.add(t.cmd)
	addDeviceFlag(t.cmd, &t.device)
	t.cmd.MarkFlagsMutuallyExclusive("scale", "range")
	return t.cmd
}

func (t *training) given(flag string) bool { return t.cmd.Flags().Changed(flag) }

// override sets a resumed model's setting, if its flag was given.
func override[T any](t *training, flag string, setting *T, asked T) {
	if t.given(flag) {
		*setting = asked
	}
}

// keeps refuses the flags that would change what a resumed model must keep.
func (t *training) keeps(what string, changes map[string]bool) error {
	for _, flag := range slices.Sorted(maps.Keys(changes)) {
		if t.given(flag) && changes[flag] {
			return usagef("--resume keeps the %s of %s: leave out --%s", what, t.resume, flag)
		}
	}
	return nil
}

// apply puts the shared flags that were given over a kind's settings.
func (t *training) apply(schedule *nets.Schedule, scale *nets.Scale) (err error) {
	if t.given("epochs") {
		if schedule.Epochs = t.schedule.Epochs; schedule.Epochs < 1 {
			return usagef("--epochs %d: want 1 or more", schedule.Epochs)
		}
	}
	if t.given("seed") {
		schedule.Seed = t.schedule.Seed
	}
	if t.given("order") {
		if schedule.Shuffle = t.order == "random"; !schedule.Shuffle && t.order != "file" {
			return usagef("--order %q: want file or random", t.order)
		}
	}
	schedule.Progress, schedule.Checkpoint, schedule.CheckpointEvery = t.showProgress, t.schedule.Checkpoint, t.schedule.CheckpointEvery

	asked := *scale
	if t.given("scale") {
		asked = nets.Scale{Method: nets.ScaleMethod(t.scale)}
	}
	if t.given("range") {
		asked.Method = nets.Range
		if asked.Low, asked.High, err = parsePair("--range", t.scaleRange); err != nil {
			return err
		}
	}
	if t.old != nil && asked != *scale {
		return usagef("--resume keeps the scaling of %s: leave out --scale and --range", t.resume)
	}
	*scale = asked
	return nil
}

func (t *training) showProgress(p nets.Progress) {
	task := "training"
	if p.Loss != 0 {
		task = fmt.Sprintf("training, loss %-9.4g", p.Loss)
	}
	t.console.Progress(task, float64(p.Done)/float64(p.Total))
}

// needLabels is for a kind that cannot do without them.
func (t *training) needLabels() error {
	if o := t.input.options; t.old == nil && o.Label == "" && o.LabelFile == "" && o.Masks == nil && o.Pattern != nets.Image {
		return usagef("%s needs labels: give --label COLUMN, --labels FILE or --mask FILE", t.cmd.Name())
	}
	return nil
}

func parsePair(flag, value string) (first, second float64, err error) {
	left, right, _ := strings.Cut(value, ":")
	first, leftErr := strconv.ParseFloat(left, 64)
	second, rightErr := strconv.ParseFloat(right, 64)
	if errors.Join(leftErr, rightErr) != nil {
		return 0, 0, usagef("%s %q: want two numbers, as in 0:255", flag, value)
	}
	return first, second, nil
}
