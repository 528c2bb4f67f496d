package report

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// Limits on a map's pictures.
const (
	mostPlanes, mostPlaneCells = 24, 120_000
	mostPlanesOfAColumn        = 4   // its commonest categories
	mostShapesInSVG            = 300 // past which PNG is smaller
	mostKeys                   = 40
)

// mapFigure is a figure that is yet to be drawn.
type mapFigure struct {
	figure
	panel chart.Panel
}

func (w *writer) addMap(ctx context.Context) (err error) {
	m := w.grid
	if m == nil {
		return nil
	}
	s := section{Title: "Map", Layout: "maps", Guide: "Each cell is a unit, in the same place in every picture."}
	if m.Clusters != nil {
		s.Guide += " White lines are the borders of the clusters."
	}
	if m.Lattice.Units() <= mostPointedUnits {
		s.Guide += " Point at a unit to see its values, and click or tap to keep them open."
		w.page.Units, s.LeftOut = w.unitData()
	} else {
		s.LeftOut = []string{fmt.Sprintf("A map of more than %d units cannot be pointed at; 'vkann export --unscaled' gives their values.", mostPointedUnits)}
	}
	if s.Figures, err = w.drawMaps(ctx, 320, w.overviews()); err != nil {
		return err
	}
	w.add(s)

	planes, leftOut := w.planes()
	s = section{Title: "Component planes", Layout: "planes", LeftOut: leftOut,
		Guide: "Each picture shows one column over the map, in its own units: light is high and dark is low. Columns whose pictures look alike go together in the data."}
	if w.schema.Categorical != nil {
		s.Guide += " A category's picture shows its share of each unit's rows."
	}
	s.Figures, err = w.drawMaps(ctx, 200, planes)
	w.add(s)
	return err
}

func (w *writer) overviews() []mapFigure {
	m := w.grid
	all := []mapFigure{
		{figure{Title: "U-matrix", Guide: "How far each unit is from its neighbours. Dark valleys are groups of similar rows, and light ridges lie between groups."}, chart.Values("", m.UMatrix)},
		{figure{Title: "Hits in training", Guide: "How many training rows belong to each unit. Grey units have none."}, chart.Hits("", m.Units.Counts)},
	}
	if w.Input != nil {
		all = append(all, mapFigure{figure{Title: "Hits of the input", Guide: "The same for the input. A pattern unlike that of training means that the data differs."}, chart.Hits("", m.hitsOf(w.Input.hits))})
	}
	if classes := w.Model.Classes(); len(classes) > 0 {
		labels := mapFigure{figure{Title: "Labels", Guide: "Each unit's commonest class in training. Pale units had no rows."}, chart.Labels("", classes, m.Units.Label, m.Units.Counts)}
		labels.Keys = labels.panel.Keys
		if len(classes) > mostKeys {
			labels.Keys, labels.Guide = nil, labels.Guide+fmt.Sprintf(" The key to the %d classes is left out.", len(classes))
		}
		all = append(all, labels)
	}
	return all
}

// planes chooses the component planes: first a regression's targets, then one for each chosen column, and
// then, while there is room, more of the categories of categorical columns.
func (w *writer) planes() (planes []mapFigure, leftOut []string) {
	units := w.grid.Units
	most := max(1, min(mostPlanes, mostPlaneCells/len(units.Counts)))
	for t, values := range w.grid.Values[:min(len(w.grid.Values), (most+1)/2)] {
		planes = append(planes, mapFigure{figure{Title: w.predicted(t), Column: w.predicted(t)}, chart.Values("", values)})
	}
	columns := differingColumns(units, w.Model, most-len(planes))
	spare := most - len(planes) - len(columns.Shown)
	for _, column := range columns.Shown {
		features := greatest(w.schema.Means[column.First:][:column.Len()], min(mostPlanesOfAColumn, 1+spare))
		spare -= len(features) - 1
		for _, i := range features {
			title := name(column.Name)
			if column.Categories != nil {
				title += " = " + name(column.Categories[i])
			}
			planes = append(planes, mapFigure{figure{Title: title, Column: column.Name}, w.grid.plane("", column.First+i)})
		}
	}
	if all := units.Centres.Cols + len(w.grid.Values); len(planes) < all {
		leftOut = []string{fmt.Sprintf("These are %d of %d planes: the columns that vary most over the map, and their commonest categories. 'vkann plot --column NAME' draws any other.", len(planes), all)}
	}
	return planes, leftOut
}

func (w *writer) predicted(target int) string { return name("predicted " + w.schema.Targets[target]) }

func (g *unitGrid) pageFormat() chart.Format {
	if g.Lattice.Units() > mostShapesInSVG {
		return ".png"
	}
	return ".svg"
}

func (w *writer) drawMaps(ctx context.Context, longSide float64, maps []mapFigure) ([]figure, error) {
	format, figures := w.grid.pageFormat(), make([]figure, len(maps))
	const pictureCost = 1 << 20
	errs := make([]error, len(maps))
	err := parallel.For(ctx, len(maps), pictureCost, func(start, end int) {
		for i := start; i < end; i++ {
			m := maps[i]
			m.panel.Clusters = w.grid.Clusters
			m.Source, errs[i] = embedded(format, func(to io.Writer, format chart.Format) error {
				place, err := chart.WriteFigure(ctx, to, format, w.grid.Lattice, longSide, m.panel)
				if w.page.Units != nil {
					m.Place = &place
				}
				return err
			})
			figures[i] = m.figure
		}
	})
	return figures, cmp.Or(err, cmp.Or(errs...))
}
