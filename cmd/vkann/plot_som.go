package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/chart"
	"github.com/vkann/vkann/internal/results"
	"github.com/vkann/vkann/internal/trained"
)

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
	case p.files == nil:
		panel = chart.Hits("Hits in training", m.Hits())
	case p.view == "hits":
		hits := make([]int, m.Len())
		err = p.visit(ctx, func(unit int) error {
			hits[unit]++
			return nil
		})
		panel = chart.Hits("Hits: "+strings.Join(p.files, ", "), hits)
	default:
		var path []int
		err = p.visit(ctx, func(unit int) error {
			if path = append(path, unit); len(path) > chart.MaxPath {
				return fmt.Errorf("%s: a trajectory has at most %d rows", p.files[0], chart.MaxPath)
			}
			return nil
		})
		panel = chart.Trajectory("Trajectory, by row: "+strings.Join(p.files, ", "), path, m.UMatrix())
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
