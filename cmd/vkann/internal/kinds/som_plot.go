package kinds

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

func (somModel) DefaultView(hasInput bool) string {
	if hasInput {
		return "hits"
	}
	return "umatrix"
}

func (m somModel) Plot(ctx context.Context, w io.Writer, p trained.PlotRequest) error {
	if p.View == "loss" {
		return trained.ErrNoSuchView
	}
	panels, err := m.panels(ctx, p)
	if err != nil {
		return err
	}
	for i := range panels {
		panels[i].Clusters = m.Clusters()
	}
	return chart.Write(ctx, w, p.Format, m.lattice(), panels...)
}

func uMatrixPanel(m *som.Model) chart.Panel {
	return chart.Values("U-matrix: mean distance to neighbours", m.UMatrix())
}

func (m somModel) panels(ctx context.Context, p trained.PlotRequest) (_ []chart.Panel, err error) {
	var panel chart.Panel
	switch {
	case p.View == "components":
		return m.componentPlanes(p)
	case p.View == "umatrix":
		panel = uMatrixPanel(m.Model)
	case p.View == "labels" && len(m.Classes()) == 0:
		err = fmt.Errorf("%s: the map was trained without labels", p.ModelPath)
	case p.View == "labels":
		panel = chart.Labels("Labels (pale: no training row)", m.Classes(), m.Label, m.Hits())
	case p.Inputs == nil:
		panel = chart.Hits("Hits in training", m.Hits())
	case p.View == "hits":
		hits := make([]int, m.Len())
		err = p.EachWinner(ctx, func(unit int) error {
			hits[unit]++
			return nil
		})
		panel = chart.Hits("Hits: "+strings.Join(p.Inputs, ", "), hits)
	default:
		var path []int
		err = p.EachWinner(ctx, func(unit int) error {
			path = append(path, unit)
			if len(path) > chart.MaxPath {
				return fmt.Errorf("%s: a trajectory has at most %d rows", p.Inputs[0], chart.MaxPath)
			}
			return nil
		})
		panel = chart.Trajectory("Trajectory, by row: "+strings.Join(p.Inputs, ", "), path, m.UMatrix())
	}
	return []chart.Panel{panel}, err
}

func (m somModel) componentPlanes(p trained.PlotRequest) (panels []chart.Panel, _ error) {
	names, codebook := m.Export(true)
	names, targets := slices.Concat(names, m.Schema().Targets), m.Values()
	wanted := names
	if p.Columns != nil {
		wanted = withCategories(p.Columns, m.Schema(), names)
	}
	if len(wanted) > chart.MaxPanels {
		p.Console.Warn("drawing the first %d of %d planes; --column chooses others", chart.MaxPanels, len(wanted))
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
			return nil, fmt.Errorf("%s: there is no column %q; 'vkann inspect' lists them", p.ModelPath, name)
		}
		if feature >= codebook.Cols {
			panels = append(panels, chart.Values(names[feature]+" (target)", targets[feature-codebook.Cols]))
			continue
		}
		values := make([]float64, codebook.Rows)
		for unit := range values {
			values[unit] = codebook.At(unit, feature)
		}
		panels = append(panels, chart.Values(names[feature], values))
	}
	return panels, nil
}

// withCategories replaces the name of a categorical column with those of its features.
func withCategories(wanted []string, schema nets.Schema, features []string) (names []string) {
	for _, name := range wanted {
		if i := slices.IndexFunc(schema.Categorical, func(c nets.Source) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) }); i >= 0 {
			names = append(names, features[schema.Categorical[i].First:][:schema.Categorical[i].Len()]...)
		} else {
			names = append(names, name)
		}
	}
	return names
}
