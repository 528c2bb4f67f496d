package report

import (
	"context"
	"fmt"
	"image/color"
	"io"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// This file draws a map's units as their minimum spanning tree.

// The long side of a tree in points: alone, and among others.
const treeSide, smallTreeSide = 720, 300

// clusterPanel colours each unit by its cluster or, on a map without clusters, by its label or its place.
func (g *unitGrid) clusterPanel(title string) chart.Panel {
	if classes := g.model.Classes(); g.Clusters == nil && len(classes) > 0 {
		return chart.Labels(title, classes, g.Units.Label, g.Units.Counts)
	}
	legend, _ := models.Describe(g.model).Legend.OfMap()
	p := chart.Panel{Title: title, Clusters: g.Clusters, Fills: legend.Colors()}
	if g.Clusters == nil {
		return p
	}
	palette, counts := p.Fills, legend.Groups().Counts
	p.Fills = make([]color.NRGBA, len(g.Clusters))
	for unit, cluster := range g.Clusters {
		p.Fills[unit] = palette[cluster]
	}
	for cluster := range counts {
		p.Keys = append(p.Keys, chart.Key{Name: keyName(legend, cluster), Color: palette[cluster]})
	}
	return p
}

// keyName is a winner's class, or else its number with any label.
func keyName(legend models.Legend, winner int) string {
	switch label := legend.Label(winner); {
	case legend.ByClass:
		return label
	case label != "":
		return fmt.Sprintf("%d: %s", winner, label)
	}
	return fmt.Sprint(winner)
}

func (p *Plot) planTree(g *unitGrid, notes *models.Notes) (drawing, error) {
	if units := g.Lattice.Units(); units > chart.MaxTreeUnits {
		return nil, invalid.Errorf("a tree is drawn for up to %d units, and the map has %d", chart.MaxTreeUnits, units)
	}
	sized, hits := "in training", g.Units.Counts
	if p.InputNames != nil {
		sized, hits = "of "+list(shortNames(p.InputNames)), g.hitsOf(p.hits)
	}
	panels, side := []chart.Panel{g.clusterPanel("Minimum spanning tree, with areas by the hits " + sized)}, float64(treeSide)
	if p.Columns != nil {
		var err error
		panels, err = p.componentPlanes(g, notes)
		if err != nil {
			return nil, err
		}
	}
	if len(panels) > 1 {
		side = smallTreeSide
	}
	return func(ctx context.Context, w io.Writer, format chart.Format) error {
		tree, err := chart.NewTree(ctx, g.model.SpanningTree())
		if err != nil {
			return err
		}
		return tree.Write(w, format, side, hits, panels...)
	}, nil
}

// addTree is for a map of cells, whose users know this picture better than the grid.
func (w *writer) addTree(ctx context.Context) (err error) {
	g := w.grid
	if g == nil || w.schema.Cytometry == nil {
		return nil
	}
	if g.Lattice.Units() > chart.MaxTreeUnits {
		w.add(section{Title: "Tree", LeftOut: []string{fmt.Sprintf("A tree is drawn for up to %d units.", chart.MaxTreeUnits)}})
		return nil
	}
	w.tree, err = chart.NewTree(ctx, g.model.SpanningTree())
	if err != nil {
		return err
	}
	f, err := w.drawTree("", treeSide, g.clusterPanel(""))
	w.add(section{Title: "Tree", Layout: "wide", Figures: []figure{f}, Guide: "Each circle is a unit, whose area shows its number of cells. " +
		"Lines join the units that are most alike, into their minimum spanning tree. Only the lines count: two limbs may lie close and differ."})
	return err
}

// addMarkerTrees follows addTree.
func (w *writer) addMarkerTrees() error {
	const mostTrees, mostCircles = 48, 20_000
	if w.tree == nil {
		return nil
	}
	g, s := w.grid, section{Title: "Markers on the tree", Layout: "planes", Guide: "The same tree for each marker: light is high and dark is low."}
	columns := differingColumns(g.Units, w.Model, min(mostTrees, mostCircles/g.Lattice.Units()))
	for _, column := range columns.Shown {
		if column.Categories != nil {
			continue
		}
		f, err := w.drawTree(name(column.Name), smallTreeSide, g.plane("", column.First))
		if err != nil {
			return err
		}
		s.Figures = append(s.Figures, f)
	}
	if len(columns.Shown) < columns.All {
		s.LeftOut = []string{fmt.Sprintf("These are the %d of %d that vary most; 'vkann plot --view tree --column NAME' draws any other.", len(columns.Shown), columns.All)}
	}
	w.add(s)
	return nil
}

// drawTree sizes the units by the input's rows, if there is one.
func (w *writer) drawTree(title string, side float64, p chart.Panel) (f figure, err error) {
	hits := w.grid.Units.Counts
	if w.Input != nil {
		hits = w.grid.hitsOf(w.Input.hits)
	}
	f.Title = title
	f.Source, err = embedded(w.grid.pageFormat(), func(to io.Writer, format chart.Format) error { return w.tree.Write(to, format, side, hits, p) })
	return f, err
}
