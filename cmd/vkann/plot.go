package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/chart"
	"github.com/vkann/vkann/internal/results"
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
}

func (a *app) plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot --model MODEL -o OUT.png|svg [INPUT...]",
		Short: "Draw a self-organizing map",
		Example: `  vkann plot --model map.bin -o umatrix.png
  vkann plot --model map.bin --view components -o planes.svg
  vkann plot --model map.bin --view trajectory -o word.png word.csv`,
	}
	p := &plotting{}
	cmd.Flags().StringVarP(&p.output, "output", "o", "", "the `FILE` to write: .png or .svg")
	cmd.Flags().StringVar(&p.view, "view", "", "umatrix, hits, labels, components or trajectory (default: umatrix; hits with an input)")
	cmd.Flags().StringArrayVar(&p.columns, "column", nil, "draw the component plane of this `NAME` or number; repeatable (default: all)")
	p.prediction = a.newPrediction(cmd)
	cmd.Args, cmd.RunE = cobra.ArbitraryArgs, func(cmd *cobra.Command, inputs []string) error { return p.run(cmd.Context(), inputs) }
	return cmd
}

func (p *plotting) chooseView(hasInput bool) error {
	switch {
	case p.view != "":
	case p.columns != nil:
		p.view = "components"
	case hasInput:
		p.view = "hits"
	default:
		p.view = "umatrix"
	}
	switch input, known := viewInputs[p.view]; {
	case !known:
		return usagef("--view %q: want umatrix, hits, labels, components or trajectory", p.view)
	case hasInput && !input.can:
		return usagef("--view %s is drawn from the model alone: leave out the input", p.view)
	case !hasInput && input.must:
		return usagef("--view %s needs an input: the sequence of rows", p.view)
	case p.columns != nil && p.view != "components":
		return usagef("--column is for --view components")
	}
	return nil
}

func (p *plotting) run(ctx context.Context, inputs []string) error {
	format, err := chart.FormatOf(p.output)
	if err != nil {
		return asUsage(err)
	}
	if err := p.chooseView(len(inputs) > 0); err != nil {
		return err
	}
	if len(inputs) == 0 {
		p.model, err = p.loadModel(p.modelPath)
	} else if err = p.open(inputs, false); err == nil {
		defer p.reader.Close()
	}
	if err != nil {
		return err
	}
	m, isMap := p.model.(trained.SOM)
	if !isMap {
		return fmt.Errorf("%s: plot draws a som, and this model's kind is %s", p.modelPath, p.model.Kind())
	}
	if err := p.outputs.Claim(p.output); err != nil {
		return err
	}
	panels, err := p.panels(ctx, m)
	if err != nil {
		return err
	}
	return p.save(ctx, p.output, "", func(w io.Writer) error { return chart.Write(ctx, w, format, m.Lattice(), panels...) })
}

func (p *plotting) panels(ctx context.Context, m trained.SOM) (_ []chart.Panel, err error) {
	var panel chart.Panel
	switch {
	case p.view == "components":
		return p.componentPlanes(m)
	case p.view == "umatrix":
		panel = chart.Values("U-matrix: mean distance to neighbours", m.UMatrix())
	case p.view == "labels" && len(m.Classes()) == 0:
		err = fmt.Errorf("%s: the map was trained without labels", p.modelPath)
	case p.view == "labels":
		panel = chart.Labels("Labels (pale: no training row)", m.Classes(), m.Label, m.Hits())
	case p.reader == nil:
		panel = chart.Hits("Hits in training", m.Hits())
	case p.view == "hits":
		hits := make([]int, m.Len())
		err = p.visit(ctx, func(unit int) error {
			hits[unit]++
			return nil
		})
		panel = chart.Hits("Hits: "+strings.Join(p.reader.Files(), ", "), hits)
	default:
		var path []int
		err = p.visit(ctx, func(unit int) error {
			if path = append(path, unit); len(path) > chart.MaxPath {
				return fmt.Errorf("%s: a trajectory has at most %d rows", p.reader.Files()[0], chart.MaxPath)
			}
			return nil
		})
		panel = chart.Trajectory("Trajectory, by row: "+strings.Join(p.reader.Files(), ", "), path, m.UMatrix())
	}
	return []chart.Panel{panel}, err
}

// visit passes on the unit of each input row.
func (p *plotting) visit(ctx context.Context, each func(unit int) error) error {
	return p.stream(ctx, func(part results.Part) (err error) {
		for i := 0; i < len(part.Winners) && err == nil; i++ {
			err = each(int(part.Winners[i]))
		}
		return err
	}, func(results.Part) bool { return true })
}

func (p *plotting) componentPlanes(m trained.SOM) (panels []chart.Panel, _ error) {
	names, codebook := m.Export(true)
	wanted := p.columns
	if wanted == nil {
		wanted = names
	}
	if len(wanted) > chart.MaxPanels {
		p.console.Warn("drawing the first %d of %d planes; --column chooses others", chart.MaxPanels, len(wanted))
		wanted = wanted[:chart.MaxPanels]
	}
	for _, name := range wanted {
		feature := slices.Index(names, name)
		if feature < 0 {
			feature = slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(name)) })
		}
		if number, err := strconv.Atoi(name); feature < 0 && err == nil && number <= len(names) {
			feature = number - 1
		}
		if feature < 0 {
			return nil, fmt.Errorf("%s: there is no column %q; 'vkann inspect' lists them", p.modelPath, name)
		}
		values := make([]float64, codebook.Rows)
		for unit := range values {
			values[unit] = float64(codebook.Row(unit)[feature])
		}
		panels = append(panels, chart.Values(names[feature], values))
	}
	return panels, nil
}
