package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
)

func (t *training) run(ctx context.Context, inputs []string) error {
	if err := t.prepare(inputs); err != nil {
		return err
	}
	if err := t.planLargeData(); err != nil {
		return err
	}
	if t.Input.Memory > 0 { // garbage would otherwise grow as large as the rows
		defer debug.SetGCPercent(debug.SetGCPercent(25))
	}
	if err := errors.Join(t.check(), t.trainer.Configure(&t.Run)); err != nil {
		return err
	}
	if err := t.claim(); err != nil {
		return err
	}
	var model nets.Predictor
	var elapsed time.Duration
	if err := t.withData(ctx, inputs, func(device *nets.Device, data nets.Data) (err error) {
		if data.Schema.Pattern == nets.TableRow && t.ResumePath == "" {
			t.Unused("on a table; it is for pictures", "features")
		}
		if t.mostPixels > 0 && data.Rows > t.mostPixels {
			t.Unused("here; it picks pixels of pictures and rasters", "sample")
		}
		start := time.Now()
		model, err = t.learn(ctx, device, data)
		elapsed = time.Since(start)
		return err
	}); err != nil || t.output == "" || !t.leads() {
		return err
	}

	remark := fmt.Sprintf(": %s from %s in %s", t.kind.Adapt(model).Summary(), console.Count(t.rows, "pattern", "patterns"), elapsed.Round(10*time.Microsecond))
	return t.save(ctx, t.output, remark, model.Save)
}

// check follows prepare, for the flags that are not the kind's own.
func (t *training) check() error {
	return errors.Join(t.parseSample(), t.planCheckpoints(), t.checkLabels(), kinds.CheckGaps(t.kind.Name, t.Input.Missing))
}

// withData loads the data, and opens the device. Under auto, the data's size decides which.
func (t *training) withData(ctx context.Context, inputs []string, use func(*nets.Device, nets.Data) error) error {
	load := func(device *nets.Device) (nets.Data, error) {
		options := t.Input
		options.Device, options.Sample, options.LabelledOnly = device, t.mostPixels, t.kind.Labels != kinds.NameClusters
		data, report, err := dataset.Load(ctx, inputs, options)
		t.rows = report.Rows
		t.reportReading(report)
		t.reportLabelled(report.Labelled)
		if options.Model == nil {
			t.reportCategories(data.Schema)
		}
		return data, err
	}
	if t.device != "auto" {
		return t.withDevice(t.device, largeJob, func(device *nets.Device) error {
			data, err := load(device)
			if err != nil {
				return err
			}
			return use(device, data)
		})
	}
	cpu, _ := nets.Open("cpu") // always opens
	defer cpu.Close()
	data, err := load(cpu)
	if err != nil {
		return err
	}
	rows, classes := t.rows, len(labelset.Sort(data.Labels))
	if t.perClass > 0 && classes > 0 {
		rows = min(rows, 3*classes*t.perClass) // over a few rounds
	}
	work := t.work(float64(rows), float64(data.Cols), float64(classes)) / float64(ranks.OrAlone(t.ranks()).Size())
	return t.withDevice(t.device, work, func(device *nets.Device) error { return use(device, data) })
}

// prepare checks what can be checked before the work, and loads the model to resume.
func (t *training) prepare(inputs []string) (err error) {
	if t.output == "" && !t.animated || t.output == "-" {
		return usage.Errorf("name the model's file with -o MODEL")
	}
	t.input.options.Pattern = nets.Pattern(t.features)
	if t.Input, err = t.readingOptions(&t.input); err != nil {
		return err
	}
	if t.ResumePath != "" {
		if err := t.loadResumed(); err != nil {
			return err
		}
	} else if t.Input.Width != 0 && t.Input.Pattern != nets.Image {
		return usage.Errorf("--size is for whole pictures, with --features image")
	}
	// The resumed model is not protected: updating it in place is a normal use.
	files, err := t.listInputs(inputs, labelFiles(t.Input)...)
	if err == nil {
		t.warnOfTableFlags(t.cmd.Flags(), files)
	}
	return err
}

func (t *training) loadResumed() error {
	old, err := models.LoadFile(t.ResumePath)
	switch {
	case err != nil:
		return err
	case old.Kind() != t.kind.Name:
		return fmt.Errorf("%s: its kind is %s, not %s", t.ResumePath, old.Kind(), t.kind.Name)
	case t.features != "" && t.Input.Pattern != old.Schema().Pattern:
		return usage.Errorf("--resume keeps the features of %s: leave out --features", t.ResumePath)
	}
	t.Input.Model, t.Input.ModelLabel = new(old.Schema()), len(old.Classes()) > 0 || trained.IsRegression(old)
	t.trainer.Resume(old)
	return usage.Mark(t.Input.Check())
}
