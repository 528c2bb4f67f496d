package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
)

// plotting is one run of `plot`.
type plotting struct {
	*prediction
	output, view string
	columns      []string
}

// viewInputs says, for each view, whether it can take an input and whether it must.
var viewInputs = map[string]struct{ can, must bool }{
	"umatrix": {}, "labels": {}, "components": {}, "hits": {can: true}, "trajectory": {can: true, must: true},
	"profiles": {}, "loss": {}, "confusion": {can: true, must: true}, "predicted": {can: true, must: true},
}

const viewNames = "umatrix, hits, labels, components, trajectory, profiles, loss, confusion or predicted"

func (a *app) plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot --model MODEL -o OUT.png|svg [INPUT...]",
		Short: "Draw a map, the profiles of clusters, a loss curve, a confusion matrix, or predicted against true values",
		Example: `  vkann plot --model map.bin -o umatrix.png
  vkann plot --model map.bin --view components -o planes.svg
  vkann plot --model map.bin --view trajectory -o word.png word.csv
  vkann plot --model groups.bin --view profiles -o profiles.png
  vkann plot --model mlp.bin -o loss.png
  vkann plot --model mlp.bin -o confusion.png test.csv`,
	}
	p := &plotting{}
	cmd.Flags().StringVarP(&p.output, "output", "o", "", "the `FILE` to write: .png or .svg")
	cmd.Flags().StringVar(&p.view, "view", "", viewNames+" (default: umatrix, profiles or loss; with an input, hits, confusion or predicted)")
	cmd.Flags().StringArrayVar(&p.columns, "column", nil, "draw the component plane, or the target, of this `NAME` or number; repeatable (default: all)")
	a.addForceFlag(cmd)
	p.prediction = a.newPrediction(cmd)
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(cmd *cobra.Command, inputs []string) error { return p.run(cmd.Context(), inputs) }
	return cmd
}

// checkView holds a view that was named, or has been chosen, to the rest of the command line.
func (p *plotting) checkView(hasInput bool) error {
	switch input, known := viewInputs[p.view]; {
	case p.view == "":
	case !known:
		return usage.Errorf("--view %q: want %s", p.view, viewNames)
	case hasInput && !input.can:
		return usage.Errorf("--view %s is drawn from the model alone: leave out the input", p.view)
	case !hasInput && input.must:
		return usage.Errorf("--view %s needs an input", p.view)
	case p.columns != nil && p.view != "components" && p.view != "predicted":
		return usage.Errorf("--column is for --view components or predicted")
	}
	return nil
}

func (p *plotting) defaultView(hasInput bool) string {
	if _, hasViews := p.model.(trained.Plotter); trained.IsRegression(p.model) && (hasInput || !hasViews) {
		return "predicted"
	}
	if plotter, can := p.model.(trained.Plotter); can {
		return plotter.DefaultView(hasInput)
	}
	if _, can := p.model.(trained.Profiler); can && !hasInput {
		return "profiles"
	}
	return "confusion"
}

func (p *plotting) run(ctx context.Context, inputs []string) error {
	format, err := chart.FormatOf(p.output)
	if err != nil {
		return usage.Mark(err)
	}
	if p.view == "" && p.columns != nil {
		p.view = "components"
	}
	if err := p.checkView(len(inputs) > 0); err != nil {
		return err
	}
	if p.model, err = p.loadModel(p.modelPath); err != nil {
		return err
	}
	p.view = cmp.Or(p.view, p.defaultView(len(inputs) > 0))
	if len(inputs) == 0 && p.view == "predicted" {
		return p.checkView(false)
	} else if len(inputs) == 0 {
		p.warnOfInputFlags()
	} else if err := p.open(inputs, p.view == "confusion" || p.view == "predicted"); err != nil {
		return err
	}
	contents := outputs.SVG
	if format == ".png" {
		contents = outputs.ChartPNG
	}
	if err := p.outputs.Claim(p.output, contents); err != nil {
		return err
	}
	return p.save(ctx, p.output, "", func(w io.Writer) error { return p.draw(ctx, w, format) })
}

// warnOfInputFlags is for a view of the model alone. A script may give --device to every command.
func (p *prediction) warnOfInputFlags() {
	p.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"model", "output", "view", "column", "importance", "force", "device"}, flag.Name) {
			p.unused("without an input; name one, or leave the flag out", flag.Name)
		}
	})
}

func (p *plotting) draw(ctx context.Context, w io.Writer, format chart.Format) error {
	err := trained.ErrNoSuchView
	switch plotter, can := p.model.(trained.Plotter); {
	case p.view == "confusion" && p.files != nil && len(p.model.Classes()) > 0:
		err = p.drawConfusion(ctx, w, format)
	case p.view == "profiles":
		err = p.drawProfiles(w, format)
	case p.view == "predicted" && !trained.IsRegression(p.model):
		err = usage.Errorf("--view predicted is for a regression, and %s was trained without --target", p.modelPath)
	case p.view == "predicted":
		err = p.drawPredicted(ctx, w, format)
	case p.view != "confusion" && can:
		err = plotter.Plot(ctx, w, trained.PlotRequest{
			View: p.view, Format: format, Columns: p.columns, ModelPath: p.modelPath, Inputs: p.files, EachWinner: p.eachWinner, Console: p.console,
		})
	}
	if errors.Is(err, trained.ErrNoSuchView) {
		return fmt.Errorf("%s: plot draws a som, the profiles of clusters or categories, an mlp's loss, or the confusion matrix of a model with labels on an input, and this model's kind is %s",
			p.modelPath, p.model.Kind())
	}
	return err
}

func (p *plotting) drawProfiles(w io.Writer, format chart.Format) error {
	profiler, can := p.model.(trained.Profiler)
	if !can {
		return trained.ErrNoSuchView
	}
	groups := profiler.Groups()
	if groups == nil {
		return fmt.Errorf("%s has no clusters to describe: train it with --clusters", p.modelPath)
	}
	return chart.WriteProfiles(w, format, groups.Profiles(p.model))
}

func (p *plotting) drawConfusion(ctx context.Context, w io.Writer, format chart.Format) error {
	measures, err := p.evaluate(ctx)
	if err != nil {
		return err
	}
	if measures.Accuracy == nil {
		return fmt.Errorf("%s: a confusion matrix needs labels", p.files[0])
	}
	title := fmt.Sprintf("%s: %.2f%% right", strings.Join(p.files, ", "), 100**measures.Accuracy)
	return chart.WriteConfusion(w, format, title, measures.Labels(), measures.Confusion)
}

func (p *plotting) eachWinner(ctx context.Context, use func(winner int) error) error {
	return p.stream(ctx, func(part results.Part) (err error) {
		for i := 0; i < len(part.Winners) && err == nil; i++ {
			err = use(int(part.Winners[i]))
		}
		return err
	}, func(results.Part) bool { return true })
}
