package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/chart"
	"github.com/vkann/vkann/internal/trained"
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
	"loss": {}, "confusion": {can: true, must: true},
}

const viewNames = "umatrix, hits, labels, components, trajectory, loss or confusion"

func (a *app) plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot --model MODEL -o OUT.png|svg [INPUT...]",
		Short: "Draw a map, a loss curve or a confusion matrix",
		Example: `  vkann plot --model map.bin -o umatrix.png
  vkann plot --model map.bin --view components -o planes.svg
  vkann plot --model map.bin --view trajectory -o word.png word.csv
  vkann plot --model mlp.bin -o loss.png
  vkann plot --model mlp.bin -o confusion.png test.csv`,
	}
	p := &plotting{}
	cmd.Flags().StringVarP(&p.output, "output", "o", "", "the `FILE` to write: .png or .svg")
	cmd.Flags().StringVar(&p.view, "view", "", viewNames+" (default: umatrix or loss; with an input, hits or confusion)")
	cmd.Flags().StringArrayVar(&p.columns, "column", nil, "draw the component plane of this `NAME` or number; repeatable (default: all)")
	p.prediction = a.newPrediction(cmd)
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(cmd *cobra.Command, inputs []string) error { return p.run(cmd.Context(), inputs) }
	return cmd
}

// checkView holds a view that was named, or has been chosen, to the rest of the command line.
func (p *plotting) checkView(hasInput bool) error {
	switch input, known := viewInputs[p.view]; {
	case p.view == "":
	case !known:
		return usagef("--view %q: want %s", p.view, viewNames)
	case hasInput && !input.can:
		return usagef("--view %s is drawn from the model alone: leave out the input", p.view)
	case !hasInput && input.must:
		return usagef("--view %s needs an input", p.view)
	case p.columns != nil && p.view != "components":
		return usagef("--column is for --view components")
	}
	return nil
}

func (p *plotting) defaultView(hasInput bool) string {
	switch kind := p.model.Kind(); {
	case kind == "som" && hasInput:
		return "hits"
	case kind == "som":
		return "umatrix"
	case hasInput:
		return "confusion"
	}
	return "loss"
}

func (p *plotting) run(ctx context.Context, inputs []string) error {
	format, err := chart.FormatOf(p.output)
	if err != nil {
		return asUsage(err)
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
	if p.view = cmp.Or(p.view, p.defaultView(len(inputs) > 0)); len(inputs) > 0 {
		if err := p.open(inputs, p.view == "confusion"); err != nil {
			return err
		}
	}
	if err := p.outputs.Claim(p.output); err != nil {
		return err
	}
	draw, err := p.prepare(ctx, format)
	if err != nil {
		return err
	}
	return p.save(ctx, p.output, "", draw)
}

// prepare does the work of the view, and returns what draws it.
func (p *plotting) prepare(ctx context.Context, format chart.Format) (func(io.Writer) error, error) {
	m, isMap := p.model.(trained.SOM)
	net, isMLP := p.model.(trained.MLP)
	switch {
	case p.view == "loss" && isMLP:
		return func(w io.Writer) error { return chart.WriteCurves(w, format, "epoch", "loss", net.Curves()) }, nil
	case p.view == "confusion" && len(p.model.Classes()) > 0:
		measures, err := p.evaluate(ctx)
		if err == nil && measures.Accuracy == nil {
			err = fmt.Errorf("%s: a confusion matrix needs labels", p.files[0])
		}
		return func(w io.Writer) error {
			title := fmt.Sprintf("%s: %.2f%% right", strings.Join(p.files, ", "), 100**measures.Accuracy)
			return chart.WriteConfusion(w, format, title, measures.Labels(), measures.Confusion)
		}, err
	case p.view != "loss" && p.view != "confusion" && isMap:
		panels, err := p.panels(ctx, m)
		return func(w io.Writer) error { return chart.Write(ctx, w, format, m.Lattice(), panels...) }, err
	}
	return nil, fmt.Errorf("%s: plot draws a som, an mlp's loss, or the confusion matrix of a model with labels on an input, and this model's kind is %s",
		p.modelPath, p.model.Kind())
}
