package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/report"
	"github.com/vkann/vkann/nets/validate"
)

// reporting is one run of `report`.
type reporting struct {
	*prediction
	output, title string
	shuffle       bool
}

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report --model MODEL -o OUT.html [INPUT...]",
		Short: "Write one page on a model, with its measures and pictures, to hand to a colleague",
		Example: `  vkann report --model iris.bin -o report.html iris-test.csv
  vkann report --model map.bin -o map.html`,
	}
	r := &reporting{}
	cmd.Flags().StringVarP(&r.output, "output", "o", "", "the `FILE` to write: .html")
	cmd.Flags().StringVar(&r.title, "title", "", "head the page with this `TEXT` (default: the model's kind and file)")
	cmd.Flags().BoolVar(&r.shuffle, "importance", false, "measure importance as eval does, however long it takes, or with =false not at all (default: on as many rows as is quick)")
	a.addForceFlag(cmd)
	r.prediction = a.newPrediction(cmd)
	r.addScoreFlag()
	r.addSieveFlag()
	r.addAreasFlag()
	r.addLegendFlag()
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(cmd *cobra.Command, inputs []string) error { return r.run(cmd.Context(), inputs) }
	return cmd
}

func (r *reporting) run(ctx context.Context, inputs []string) (err error) {
	switch {
	case r.output == "":
		return usage.Errorf("name the page's file with -o OUT.html")
	case r.shuffle && len(inputs) == 0:
		return usage.Errorf("--importance needs an input")
	case r.shuffle && r.cmd.Flags().Changed("vigilance"):
		return usage.Errorf("importance is measured at the model's own vigilance: leave out --importance or --vigilance")
	}
	r.model, err = r.loadModel(r.modelPath)
	if err != nil {
		return err
	}
	if len(inputs) == 0 {
		r.warnOfInputFlags()
	} else if err := r.open(inputs, true); err != nil {
		return err
	}
	if err := r.outputs.Claim(r.output, outputs.HTML); err != nil {
		return err
	}
	page := report.Report{Model: r.model, ModelName: r.modelPath, Version: version(), Title: r.title}
	if len(inputs) > 0 {
		page.Input, err = r.measure(ctx)
		if err != nil {
			return err
		}
	}
	return r.save(ctx, r.output, "", func(w io.Writer) error { return page.Write(ctx, w) })
}

// measure reads the inputs once.
func (r *reporting) measure(ctx context.Context) (*report.Input, error) {
	files := displayNames(r.files)
	if r.stack != nil {
		files = []string{listPaths(r.stack)}
	}
	in, err := report.NewInput(r.model, displayNames(r.inputs), files, r.maps)
	if err != nil {
		return nil, usage.Mark(err)
	}
	defer in.Close()
	defer limitGarbage(streamingGarbage)()
	r.reading.LabelledOnly = r.reading.LabelledOnly && !r.description.Legend.MakesMap()
	r.extras, in.NoImportance = in.Extras, r.planImportance()
	if err := r.applyScore(); err != nil {
		return nil, err
	}
	stop := r.console.KeepWarnings()
	_, err = r.measureWith(ctx, func(part results.Part) error { return in.Add(part.Batch, part.Prediction) }, in.Finish)
	in.Warnings, in.Importance = stop(), r.importance
	return in, err
}

func displayNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filename.Display(path))
	}
	return names
}

// planImportance says why, if there is to be none.
func (r *reporting) planImportance() (whyNot string) {
	switch flags := r.cmd.Flags(); {
	case r.shuffle:
		r.sample = validate.NewSample(r.model)
		return ""
	case flags.Changed("importance"):
		return ""
	case flags.Changed("vigilance"):
		return "It was left out, since it can be measured only at the model's own vigilance."
	}
	r.sample = validate.NewQuickSample(r.model)
	if r.sample != nil {
		return ""
	}
	columns := len(r.model.Schema().Sources())
	r.console.Say("leaving out the importance of %d columns, which would be slow; --importance measures it", columns)
	return fmt.Sprintf("It was left out, since shuffling %d columns would be slow with this model; 'vkann report --importance' measures it.", columns)
}
