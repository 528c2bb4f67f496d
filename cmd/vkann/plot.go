package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/report"
)

// plotting is one run of `plot`.
type plotting struct {
	*prediction
	output string
	plot   report.Plot
}

func viewNames() (names []string) {
	for _, view := range report.Views() {
		names = append(names, view.Name)
	}
	return names
}

func (a *app) plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot --model MODEL -o OUT.png|svg [INPUT...]",
		Short: "Draw a map or its tree, the profiles, medians or abundances of clusters, a loss curve, a confusion matrix, an ROC or calibration curve, or predicted against true values",
		Example: `  vkann plot --model map.bin -o umatrix.png
  vkann plot --model map.bin --view components -o planes.svg
  vkann plot --model map.bin --view trajectory -o word.png word.csv
  vkann plot --model cells.bin --view tree --column CD4 -o cd4.png
  vkann plot --model cells.bin --view medians -o heat.png samples/
  vkann plot --model groups.bin --view profiles -o profiles.png
  vkann plot --model mlp.bin -o loss.png
  vkann plot --model mlp.bin -o confusion.png test.csv
  vkann plot --model mlp.bin --view roc -o roc.png test.csv`,
	}
	p := &plotting{}
	cmd.Flags().StringVarP(&p.output, "output", "o", "", "the `FILE` to write: .png or .svg")
	cmd.Flags().StringVar(&p.plot.View, "view", "", strings.Join(viewNames(), ", ")+" (default: umatrix, profiles or loss; with an input, hits, confusion or predicted; tree for a map of FCS files)")
	cmd.Flags().StringArrayVar(&p.plot.Columns, "column", nil, "draw the component plane, the tree or the target of this `NAME` or number; repeatable (default: all)")
	a.addForceFlag(cmd)
	p.prediction = a.newPrediction(cmd)
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(cmd *cobra.Command, inputs []string) error { return p.run(cmd.Context(), inputs) }
	return cmd
}

// findView holds a view to the rest of the command line.
func (p *plotting) findView(hasInput bool) (report.View, error) {
	view, err := report.FindView(p.plot.View, hasInput, p.plot.Columns != nil)
	return view, usage.Mark(err)
}

func (p *plotting) run(ctx context.Context, inputs []string) error {
	format := report.Format(outputs.Extension(p.output))
	contents, known := map[report.Format]outputs.Format{report.PNG: outputs.PNG, report.SVG: outputs.SVG}[format]
	if !known {
		return usage.Errorf("-o must end in .png or .svg")
	}
	view, err := p.prepare(inputs)
	if err != nil {
		return err
	}
	if err := p.outputs.Claim(p.output, contents); err != nil {
		return err
	}
	if err := p.plot.Check(); err != nil {
		return filename.Wrap(p.modelPath, err)
	}
	switch {
	case len(inputs) == 0:
	case view.Measured:
		p.plot.Measures, err = p.evaluate(ctx)
	default:
		err = p.stream(ctx, func(part results.Part) error { return p.plot.Add(ctx, part.Batch, part.Prediction) }, alwaysShowProgress)
	}
	if err != nil {
		return err
	}
	return p.save(ctx, p.output, "", func(w io.Writer) error {
		notes, err := p.plot.Write(ctx, w, format)
		p.console.Tell(notes)
		return err
	})
}

// prepare loads the model, chooses the view and opens any inputs.
func (p *plotting) prepare(inputs []string) (view report.View, err error) {
	hasInput := len(inputs) > 0
	chosen := p.plot.View != ""
	if !chosen && p.plot.Columns != nil {
		p.plot.View = "components"
	}
	if _, err := p.findView(hasInput); err != nil && p.plot.View != "" {
		return view, err
	}
	p.model, err = p.loadModel(p.modelPath)
	if err != nil {
		return view, err
	}
	p.plot.View = cmp.Or(p.plot.View, report.DefaultView(p.model, hasInput))
	view, err = p.findView(hasInput)
	switch {
	case view.Name == "predicted" && p.model.Schema().Targets == nil:
		err = usage.Errorf("--view predicted is for a regression, and %s was trained without --target", p.modelPath)
	case view.Name == "confusion" && !chosen && !hasInput: // without a test, the model has no view of its own, which the plot's check will say
	case view.Measured && !hasInput && metrics.TestOf(p.model) == nil:
		err = usage.Errorf("--view %s needs an input, or a model that was trained with --test", view.Name)
	case err == nil && hasInput:
		err = p.open(inputs, view.Measured)
	case err == nil:
		p.warnOfInputFlags()
	}
	p.plot.Model, p.plot.InputNames = p.model, p.files
	return view, err
}

// warnOfInputFlags is for a view of the model alone. A script may give --device to every command.
func (p *prediction) warnOfInputFlags() {
	p.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"model", "output", "view", "column", "importance", "title", "force", "device"}, flag.Name) {
			p.unused("without an input; name one, or leave the flag out", flag.Name)
		}
	})
}
