package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/validate"
)

func (t *training) run(ctx context.Context, inputs []string) error {
	if err := t.prepare(inputs); err != nil {
		return err
	}
	if err := t.planHoldOut(false); err != nil {
		return err
	}
	t.options.Shared, t.reading.Ranks = t.wantsMPI, t.ranks()
	if t.watcher != nil {
		t.watcher.watch(ctx, t.settings, &t.options)
	}
	trainer, err := t.kind.NewTrainer(t.settings, t.options)
	if err != nil {
		return usage.Mark(err)
	}
	t.console.Tell(trainer.Warnings)
	t.outputs.Protect(trainer.WeightsFile)
	t.reading.Sample, t.reading.Transforms = trainer.MostPixels, trainer.Transforms
	if err := t.claim(); err != nil {
		return err
	}
	var model nets.Predictor
	var elapsed time.Duration
	if err := t.withData(ctx, inputs, trainer.Job, func(device *nets.Device, data nets.Data) (err error) {
		train := func(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
			defer func(start time.Time) { elapsed = time.Since(start) }(time.Now())
			return t.train(ctx, trainer, device, data)
		}
		if t.holding.Test > 0 {
			model, err = validate.TrainAndTest(ctx, device, data, train, t.holding)
		} else {
			model, err = train(ctx, device, data)
		}
		return err
	}); err != nil || t.output == "" || !t.leads() {
		return err
	}
	model, err = t.legend.applyTo(model)
	if err != nil {
		return err
	}
	remark := fmt.Sprintf(": %s from %s in %s", models.Describe(model).Summary, t.patternsOf(model), elapsed.Round(10*time.Microsecond))
	if err := t.save(ctx, t.output, remark, model.Save); err != nil {
		return err
	}
	t.outputs.RunFinished()
	switch measures := t.testOf(model); {
	case measures == nil:
		return nil
	case t.asJSON:
		return safetext.JSON(t.stdout, measures)
	default:
		return measures.Print(t.stdout)
	}
}

// patternsOf counts those that a model learned from.
func (t *training) patternsOf(model nets.Predictor) string {
	rows := t.rows
	if test := metrics.TestOf(model); test != nil {
		rows = test.TrainingRows
	}
	return plural.Count(rows, "pattern", "patterns")
}

func (t *training) train(ctx context.Context, trainer *models.Trainer, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	if data.Schema.Pattern == nets.TableRow && t.resume == "" {
		t.console.WarnUnused(t.cmd.Flags(), "on a table; it is for pictures", "features")
	}
	if trainer.MostPixels > 0 && data.Rows > trainer.MostPixels {
		t.console.WarnUnused(t.cmd.Flags(), "here; it picks pixels of pictures and rasters, and events of FCS files without --labels", "sample")
	}
	if t.watcher != nil {
		t.watcher.animation.Rows = data.Matrix
	}
	model, notes, err := trainer.Train(ctx, device, data)
	t.console.Tell(notes)
	if err == nil && t.watcher != nil {
		err = t.watcher.draw(ctx, "trained", model)
	}
	return model, err
}

// claim lets the checkpoint be the model's own file too, which the finished model then replaces.
func (t *training) claim() (err error) {
	if !t.leads() {
		return nil
	}
	if t.output != "" {
		err = t.outputs.Claim(t.output, outputs.Model)
	}
	if err == nil && t.checkpoint != "" && atomicfile.Target(t.checkpoint) != atomicfile.Target(t.output) {
		err = t.outputs.Claim(t.checkpoint, outputs.Model)
	}
	return err
}

// withData loads the data, and opens the device. Under auto, the job on that data decides which.
func (t *training) withData(ctx context.Context, inputs []string, jobOf func(models.DataSize) nets.Job, use func(*nets.Device, nets.Data) error) error {
	defer limitGarbage(loadingGarbage)()
	if t.device != "auto" {
		return t.withDevice(t.device, nets.Job{}, func(device *nets.Device) error {
			data, err := t.load(ctx, inputs, device)
			if err != nil {
				return err
			}
			return use(device, data)
		})
	}
	cpu, _ := nets.Open("cpu") // always opens
	defer cpu.Close()
	data, err := t.load(ctx, inputs, cpu)
	if err != nil {
		return err
	}
	job := jobOf(models.DataSize{Rows: t.rows, Features: data.Cols, Classes: len(labelset.Sort(data.Labels)), Streamed: data.Backing() != nil})
	job.Work = job.Work.Times(1 / float64(ranks.OrAlone(t.ranks()).Size()))
	return t.withDevice(t.device, job, func(device *nets.Device) error { return use(device, data) })
}

func (t *training) load(ctx context.Context, inputs []string, device *nets.Device) (nets.Data, error) {
	options := t.reading
	options.Device, options.LabelledOnly = device, t.kind.Labels != models.NameClusters
	options.Compact, options.Kept = true, t.kind.KeepsRows
	data, report, err := dataset.Load(ctx, inputs, options)
	if refusal, is := errors.AsType[*message.Refusal](err); is && !t.kind.Regresses { // the flags to paste must work
		refusal.Options = slices.DeleteFunc(refusal.Options, func(o message.Option) bool { return o.Name == "Options.Targets" })
	}
	t.rows = report.Rows
	t.reportReading(report)
	t.reportLabelled(report.Labelled)
	if options.Model == nil {
		t.reportCategories(data.Schema)
	}
	if err != nil || t.legend.path == "" {
		return data, err
	}
	classes := labelset.Sort(data.Labels, slices.Collect(maps.Keys(report.Labelled))) // a stream has no labels at hand
	if t.kind.Labels == models.NameClusters {
		classes = nil
	} else if classes == nil && data.Stream != nil {
		return data, nil
	}
	return data, filename.Wrap(t.legend.path, models.CheckLegend(t.legend.entries, classes))
}

// readWeights reads the file of --init, whose columns are data's features.
func (t *training) readWeights(ctx context.Context, path string, data nets.Data) (nets.Matrix, error) {
	features := nets.Schema{Columns: data.Schema.Columns, Cytometry: data.Schema.Cytometry, Means: make([]float32, data.Cols)}
	start, _, err := dataset.Load(ctx, []string{path}, dataset.Options{Model: &features, Stdin: t.stdin})
	return start.Matrix, err
}

func (t *training) showProgress(p nets.Progress) {
	task := "training"
	if p.Loss != 0 {
		task = fmt.Sprintf("training, loss %-9.4g", p.Loss)
	}
	t.console.Progress(task, float64(p.Done)/float64(p.Total))
}
