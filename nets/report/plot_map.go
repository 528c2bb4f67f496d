package report

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/transform"
)

func (g *unitGrid) uMatrixPanel() chart.Panel {
	return chart.Values("U-matrix: mean distance to neighbours", g.UMatrix)
}

// hitsOf lists a count for each unit.
func (g *unitGrid) hitsOf(counts map[int]int) []int {
	hits := make([]int, g.Lattice.Units())
	for unit := range hits {
		hits[unit] = counts[unit]
	}
	return hits
}

// plane shows each unit's value of a feature. The colours follow any transform, as the map's distances do.
func (g *unitGrid) plane(title string, feature int) chart.Panel {
	values := mat.Col(nil, feature, g.Units.Centres)
	if g.markerScale != nil {
		return chart.OnBar(title, values, *g.markerScale)
	}
	return chart.OnBar(title, values, chart.Bar{Low: slices.Min(values), High: slices.Max(values), Transform: transform.At(g.transforms, feature)})
}

func (p *Plot) mapPanels(g *unitGrid, notes *models.Notes) ([]chart.Panel, error) {
	var panel chart.Panel
	switch classes := p.Model.Classes(); {
	case p.View == "components":
		return p.componentPlanes(g, notes)
	case p.View == "umatrix":
		panel = g.uMatrixPanel()
	case p.View == "labels" && len(classes) == 0:
		return nil, errors.New("the map was trained without labels")
	case p.View == "labels":
		panel = chart.Labels("Labels (pale: no training row)", classes, g.Units.Label, g.Units.Counts)
	case p.InputNames == nil:
		panel = chart.Hits("Hits in training", g.Units.Counts)
	case p.View == "hits":
		panel = chart.Hits("Hits: "+p.inputName(), g.hitsOf(p.hits))
	default:
		panel = chart.Trajectory("Trajectory, by row: "+p.inputName(), p.path, g.UMatrix)
	}
	return []chart.Panel{panel}, nil
}

func (p *Plot) componentPlanes(g *unitGrid, notes *models.Notes) (panels []chart.Panel, _ error) {
	schema, features := p.Model.Schema(), g.Units.Centres.Cols
	names := slices.Concat(schema.FeatureNames(), schema.Targets)
	chosen, err := choose(asFeatures(p.Columns, schema, names), names, "column")
	if len(chosen) > chart.MaxPanels {
		*notes = append(*notes, models.Note{Warning: true, Message: message.New("drawing the first %d of %d planes; %s chooses others",
			chart.MaxPanels, len(chosen), message.Name("Plot.Columns"))})
		chosen = chosen[:chart.MaxPanels]
	}
	for _, i := range chosen {
		if i < features {
			panels = append(panels, g.plane(names[i], i))
		} else {
			panels = append(panels, chart.Values(names[i]+" (target)", g.Values[i-features]))
		}
	}
	return panels, err
}

// findChannel gives the first feature of FCS files that goes by a name, or −1.
func findChannel(schema nets.Schema, name string) int {
	for feature := range schema.Columns {
		if slices.ContainsFunc(model.ChannelNames(schema, feature), func(own string) bool { return strings.EqualFold(own, name) }) {
			return feature
		}
	}
	return -1
}

// asFeatures replaces the name of a categorical column with those of its features, and that of a channel with its marker.
func asFeatures(wanted []string, schema nets.Schema, features []string) (names []string) {
	for _, name := range wanted {
		if i := findChannel(schema, name); i >= 0 && !slices.Contains(features, name) {
			name = features[i]
		}
		if i := slices.IndexFunc(schema.Categorical, func(c nets.Source) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) }); i >= 0 {
			names = append(names, features[schema.Categorical[i].First:][:schema.Categorical[i].Len()]...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

// MapAnimation draws a map as it organises: its mesh over the first two principal components of some rows, beside its U-matrix.
type MapAnimation struct {
	// Rows are the training rows, in memory.
	Rows       nets.Matrix
	projection *chart.Projection
}

// Draw takes the map at one moment of its training, as a checkpoint has it.
func (a *MapAnimation) Draw(ctx context.Context, m *som.Model) (image.Image, error) {
	if a.projection == nil {
		const mostRows, mostValues = 2000, 1 << 18
		rows := make([]int, min(a.Rows.Rows, mostRows, max(3, mostValues/max(1, a.Rows.Cols))))
		for i := range rows {
			rows[i] = parallel.Cut(a.Rows.Rows, i, len(rows))
		}
		a.projection = chart.NewProjection(m.Scaling().Apply(a.Rows.Select(rows)))
	}
	grid := gridOf(m)
	return a.projection.DrawMesh(ctx, grid.Lattice, m.Weights(), grid.uMatrixPanel())
}
