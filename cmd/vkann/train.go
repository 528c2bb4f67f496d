package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
)

// training is one run of `train`.
type training struct {
	*app
	kind     models.Kind
	cmd      *cobra.Command
	input    inputFlags
	settings models.Settings
	legend   legendFile

	output, resume, checkpoint, device, features, memory string

	holding validate.Config
	asJSON  bool

	// These follow from the flags.
	reading dataset.Options
	options models.TrainOptions

	rows    int         // that were loaded, on all ranks
	watcher *mapWatcher // under `view`, where the model need not be saved
}

func (a *app) trainCommand() *cobra.Command {
	return kindCommands(&cobra.Command{
		Use:     "train KIND [flags] -o MODEL INPUT...",
		Short:   "Train a model",
		Example: "  vkann train som -o map.bin sensors.csv\n  vkann train mlp --help",
	}, func(kind models.Kind) *cobra.Command {
		t := a.newTraining(kind)
		t.addHoldOutFlags()
		flags := t.cmd.Flags()
		flags.StringVar(&t.memory, "memory", "", "hold about `SIZE` of the rows, such as 64M or 8G, and read them again for each epoch")
		t.addMPIFlag(t.cmd, "the rows, and rank 0 writes the model")
		// A kind that refuses one of these still has the flag, so that it can give the reason.
		flags.Lookup("memory").Hidden, flags.Lookup("mpi").Hidden = kind.KeepsRows, kind.Serial != ""
		return t.cmd
	})
}

func (a *app) newTraining(kind models.Kind) *training {
	t := &training{app: a, kind: kind, holding: validate.DefaultConfig()}
	t.cmd = &cobra.Command{
		Use: kind.Name + " [flags] -o MODEL INPUT...", Short: kind.Purpose, Args: needInputs,
		Example: examples("train "+kind.Name, kindExamples[kind.Name].train...),
		RunE:    func(cmd *cobra.Command, inputs []string) error { return t.run(cmd.Context(), inputs) },
	}
	flags := t.cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&t.output, "output", "o", "", "the `MODEL` file to write")
	a.addForceFlag(t.cmd)
	t.settings = addSettingFlags(t.cmd, kind)
	flags.StringVar(&t.features, "features", "", "a picture gives a pattern per pixel (the default), per 7x7 window, or one per image")
	flags.StringVar(&t.resume, "resume", "", "go on from this `MODEL`, with its scaling and settings")
	if !kind.KeepsRows {
		flags.StringVar(&t.checkpoint, "checkpoint", "", "now and then, write the run so far to a `FILE` that --resume can finish")
		flags.DurationVar(&t.options.CheckpointEvery, "checkpoint-every", time.Minute, "the `TIME` between checkpoints")
	}
	t.input.addLabels(t.cmd)
	t.legend.addFlag(t.cmd, "; kept in the model")
	flags.Lookup("target").Hidden = !kind.Regresses
	t.input.add(t.cmd)
	addDeviceFlag(t.cmd, &t.device)
	return t
}

func (t *training) given(flag string) bool { return t.cmd.Flags().Changed(flag) }

// prepare turns the flags into the library's options, loads the model to resume, and lists the inputs.
func (t *training) prepare(inputs []string) (err error) {
	if t.output == "" && t.watcher == nil || t.output == "-" {
		return usage.Errorf("name the model's file with -o MODEL")
	}
	t.input.options.Pattern = nets.Pattern(t.features)
	t.reading, err = t.readingOptions(&t.input)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.loadResumed(), t.parseMemory(), t.planCheckpoints()); err != nil {
		return err
	}
	if t.reading.Missing == dataset.Keep && !t.kind.KeepsGaps {
		return usage.Mark(t.kind.CheckKeepsGaps())
	}
	o := t.reading
	t.options.Regression, t.options.Masked, t.options.Streamed = o.Targets != nil, o.Masks != nil, o.Memory > 0
	t.options.Unlabelled = o.Label == "" && o.LabelFile == "" && o.Masks == nil && o.Targets == nil && o.Pattern != nets.Image
	t.options.Progress, t.options.ReadWeights = t.showProgress, t.readWeights

	if t.given("legend") && o.Targets != nil {
		return usage.Errorf("--legend is for a map of classes or clusters, and --target gives numbers")
	}
	if err := t.readLegend(t.cmd.Context(), &t.legend, o); err != nil {
		return err
	}

	// The resumed model is not protected, since updating it in place is a normal use.
	files, _, err := t.listInputs(inputs, o)
	if err == nil {
		t.warnOfTableFlags(t.cmd.Flags(), files)
		t.options.Cytometry = dataset.IsFCS(files[0])
	}
	return err
}

func (t *training) loadResumed() error {
	if t.resume == "" {
		if t.reading.Width != 0 && t.reading.Pattern != nets.Image {
			return usage.Errorf("--size is for whole pictures, with --features image")
		}
		return nil
	}
	if t.leads() {
		t.outputs.WillUpdate(t.resume)
	}
	old, err := models.LoadFile(t.resume)
	switch {
	case err != nil:
		return err
	case old.Kind() != t.kind.Name:
		return fmt.Errorf("%s: its kind is %s, not %s", t.resume, old.Kind(), t.kind.Name)
	case t.features != "" && t.reading.Pattern != old.Schema().Pattern:
		return usage.Errorf("--resume keeps the features of %s: leave out --features", t.resume)
	}
	t.reading.Model, t.reading.ModelLabel, t.reading.Learns = new(old.Schema()), models.Supervised(old), true
	// With --checkpoint, this may be an interrupted command to which only --resume was added.
	t.options.Resume, t.options.ResumeName, t.options.Repeated = old, t.resume, t.given("checkpoint")
	return usage.Mark(t.reading.Check())
}

func (t *training) parseMemory() (err error) {
	const leastMemory = 1 << 10
	if !t.given("memory") {
		return nil
	}
	t.reading.Memory, err = units.RAMInBytes(t.memory)
	if err != nil || t.reading.Memory < leastMemory {
		return usage.Errorf("--memory %.40q: want a size with its unit, such as 64M or 8G", t.memory)
	}
	return nil
}

func (t *training) planCheckpoints() error {
	switch {
	case t.checkpoint == "" && t.given("checkpoint-every"):
		return usage.Errorf("--checkpoint-every needs --checkpoint FILE")
	case t.checkpoint != "" && t.watcher != nil:
		return usage.Errorf("--checkpoint is for 'train %s'", t.kind.Name)
	case t.checkpoint == "" || !t.leads():
		return nil
	}
	t.options.Checkpoint = func(m nets.Model) error {
		if err := t.outputs.Save(t.checkpoint, m.Save); err != nil {
			if _, kept := errors.AsType[*outputs.KeptError](err); kept { // the file is another run's now
				t.recoveryHint.Store(nil)
			}
			return err
		}
		t.recoveryHint.Store(new(fmt.Sprintf("%s holds the last checkpoint: the same command with --resume %[1]s finishes the run.", t.checkpoint)))
		return nil
	}
	return nil
}
