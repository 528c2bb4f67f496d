package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func (t *training) run(ctx context.Context, k kind, inputs []string) error {
	options, err := t.prepare(inputs)
	if err != nil {
		return err
	}
	if err := errors.Join(t.parseSample(), t.planCheckpoints(), k.configure(t)); err != nil {
		return err
	}
	if err := t.claim(); err != nil {
		return err
	}
	var model trained.Model
	var rows int
	var elapsed time.Duration
	if err := t.withData(ctx, k, inputs, options, func(device *nets.Device, data nets.Data) (err error) {
		start := time.Now()
		model, err = t.learn(ctx, k, device, data)
		rows, elapsed = data.Rows, time.Since(start)
		return err
	}); err != nil || t.output == "" {
		return err
	}

	remark := fmt.Sprintf(": %s from %s in %s", model.Summary(), console.Count(rows, "pattern", "patterns"), elapsed.Round(10*time.Microsecond))
	return t.save(ctx, t.output, remark, model.Save)
}

// withData loads the data, and opens the device. Under auto, the data's size decides which.
func (t *training) withData(ctx context.Context, k kind, inputs []string, options dataset.Options, use func(*nets.Device, nets.Data) error) error {
	load := func(device *nets.Device) (nets.Data, error) {
		options.Device = device
		data, report, err := dataset.Load(ctx, inputs, options)
		t.reportReading(report)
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
	rows, classes := data.Rows, len(model.SortClasses(data.Labels))
	if t.perClass > 0 && classes > 0 {
		rows = min(rows, 3*classes*t.perClass) // over a few rounds
	}
	return t.withDevice(t.device, k.work(float64(rows), float64(data.Cols), float64(classes)), func(device *nets.Device) error { return use(device, data) })
}

// prepare checks what can be checked before the work, and loads the model to resume.
func (t *training) prepare(inputs []string) (options dataset.Options, err error) {
	if t.output == "" && !t.watched || t.output == "-" {
		return options, usagef("name the model's file with -o MODEL")
	}
	t.input.options.Pattern = nets.Pattern(t.features)
	if options, err = t.readingOptions(&t.input); err != nil {
		return options, err
	}
	if t.resume != "" {
		if t.old, err = trained.Load(t.resume); err != nil {
			return options, err
		}
		if t.old.Kind() != t.cmd.Name() {
			return options, fmt.Errorf("%s: its kind is %s, not %s", t.resume, t.old.Kind(), t.cmd.Name())
		}
		options.Model, options.ModelLabel = new(t.old.Schema()), len(t.old.Classes()) > 0
		if t.features != "" && options.Pattern != options.Model.Pattern {
			return options, usagef("--resume keeps the features of %s: leave out --features", t.resume)
		}
	} else if options.Width != 0 && options.Pattern != nets.Image {
		return options, usagef("--size is for whole pictures, with --features image")
	}
	// The resumed model is not protected: updating it in place is a normal use.
	_, err = t.listInputs(inputs, labelFiles(options)...)
	return options, err
}
