package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/internal/base/seeded"
)

func (p *plotting) drawPredicted(ctx context.Context, w io.Writer, format chart.Format) error {
	chosen, err := p.chosenTargets()
	if err != nil {
		return err
	}
	measures, err := p.evaluate(ctx)
	if err != nil {
		return err
	}
	if measures.Fit == nil {
		return fmt.Errorf("%s: drawing predicted against true needs the targets", p.files[0])
	}
	var panels []chart.Scatter
	for _, t := range chosen {
		panels = append(panels, results.Scatter(measures, t))
	}
	return chart.WriteScatters(w, format, panels)
}

func (p *plotting) chosenTargets() (chosen []int, _ error) {
	names := p.model.Schema().Targets
	for _, name := range p.columns {
		t := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(name)) })
		if number, err := strconv.Atoi(name); t < 0 && err == nil && number <= len(names) {
			t = number - 1
		}
		if t < 0 {
			return nil, fmt.Errorf("%s: there is no target %q; 'vkann inspect' lists them", p.modelPath, name)
		}
		chosen = append(chosen, t)
	}
	if chosen == nil {
		chosen = seeded.Sequence(len(names))
	}
	if len(chosen) > chart.MaxScatters {
		p.console.Warn("drawing the first %d of %d targets; --view predicted --column NAME chooses others", chart.MaxScatters, len(chosen))
	}
	return chosen[:min(len(chosen), chart.MaxScatters)], nil
}
