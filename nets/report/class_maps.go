package report

import (
	"fmt"
	"image"
	"image/color"
	"strconv"

	"github.com/vkann/vkann/nets/classmap"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/geotiff"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// classMaps keeps the maps of the first few pictures or scenes, at a smaller size.
type classMaps struct {
	legend models.Legend
	layout geotiff.Layout // has each winner's name, code and colour
	sieve  int
	maps   []classMap
	shrunk bool
}

type classMap struct {
	file    int
	picture *image.NRGBA
	areas   *classmap.Areas
}

const mostMaps, longestSide, mostInLegend = 4, 640, 64

var noWinner = color.NRGBA{A: 255}

func newClassMaps(own models.Legend, sieve int) *classMaps {
	legend, _ := own.OfMap()
	return &classMaps{legend: legend, layout: geotiff.LayoutOf(legend), sieve: sieve}
}

func (c *classMaps) paint(batch dataset.Batch, winners []int32) error {
	if batch.File >= mostMaps {
		return nil
	}
	every := (max(batch.Width, batch.Height) + longestSide - 1) / longestSide
	c.shrunk = c.shrunk || every > 1
	if c.maps == nil || c.maps[len(c.maps)-1].file != batch.File {
		picture := image.NewNRGBA(image.Rect(0, 0, (batch.Width+every-1)/every, (batch.Height+every-1)/every))
		c.maps = append(c.maps, classMap{batch.File, picture, classmap.NewAreas(c.legend.Winners)})
	}
	latest, window := c.maps[len(c.maps)-1], batch.Window
	if err := latest.areas.Add(batch, winners); err != nil {
		return err
	}
	batch.EachPresent(func(place, row int) {
		if x, y := window.Min.X+place%window.Dx(), window.Min.Y+place/window.Dx(); x%every == 0 && y%every == 0 {
			colour := noWinner
			if winners[row] >= 0 {
				colour = c.layout.Classes[winners[row]].Color
			}
			latest.picture.SetNRGBA(x/every, y/every, colour)
		}
	})
	return nil
}

func (w *writer) showsMaps() bool {
	return w.Input != nil && w.Input.maps != nil && w.Input.maps.maps != nil
}

func (w *writer) addClassMaps() {
	if !w.showsMaps() {
		return
	}
	c, files := w.Input.maps, w.Input.files
	s := section{Title: "Pictures", Layout: "maps pixels", Guide: "Each pixel has the colour of its group, as at the head of the profiles. Black is no group."}
	switch {
	case c.legend.ByClass:
		s.Title, s.Guide = "Map", "Each pixel has the colour of its class, and one without data is blank."
	case w.flagsAnomalies():
		s.Guide = "Red pixels are anomalies: unlike nearly all of the training pixels."
	case w.groups == nil:
		s.Guide = "Each pixel has the colour of its unit. Red grows from the map's left to its right, and green from its top to its bottom."
	}
	if c.sieve > 1 {
		s.Guide += fmt.Sprintf(" Patches of under %d pixels have joined their largest neighbour.", c.sieve)
	}
	for _, m := range c.maps {
		s.Figures = append(s.Figures, figure{Title: name(files[m.file]), Source: embeddedImage(m.picture)})
		if !c.legend.OnLattice && c.legend.Winners <= mostInLegend {
			s.Tables = append(s.Tables, c.legendOf(m, files))
		}
	}
	if w.measures.MapAccuracy != nil {
		s.Tables = append(s.Tables, adjustedAreas(w.measures))
		s.Guide += " The adjusted areas allow for the map's errors, as the labelled pixels show them (Olofsson et al., 2014)."
	}
	if !c.legend.OnLattice && c.legend.Winners > mostInLegend {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("The legend of %d colours is left out; 'vkann classify' prints it, with the areas.", c.legend.Winners))
	}
	if len(files) > mostMaps {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("These are from the first %d of %d files.", mostMaps, len(files)))
	}
	if c.shrunk {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("A picture is shown with at most %d pixels a side; 'vkann classify' writes it whole.", longestSide))
	}
	w.add(s)
}

// legendOf has a row for each colour, with the ground that it covers.
func (c *classMaps) legendOf(m classMap, files []string) table {
	t, total, hectares := table{Title: "Legend", Head: cells(c.legend.Columns[0], "code", "pixels", "share")}, 0, 0.0
	if len(c.maps) > 1 {
		t.Title += " of " + name(files[m.file])
	}
	if m.areas.Placed() {
		t.Head = append(t.Head, cell{Text: "hectares"})
	}
	for winner := -1; winner < c.legend.Winners; winner++ {
		total, hectares = total+m.areas.Pixels(winner), hectares+m.areas.Hectares(winner)
	}
	for winner := -1; winner < c.legend.Winners; winner++ {
		class, code, pixels := geotiff.Class{Name: "unmatched", Color: noWinner}, "", m.areas.Pixels(winner)
		if winner >= 0 {
			class, code = c.layout.Classes[winner], strconv.Itoa(c.layout.Classes[winner].Code)
		} else if pixels == 0 {
			continue
		}
		row := cells(class.Name, code, strconv.Itoa(pixels), percent(float64(pixels)/float64(max(1, total))))
		row[0].Swatch = class.Color
		if own := m.areas.Hectares(winner); m.areas.Placed() && hectares > 0 {
			row = append(row[:3], cells(percent(own/hectares), metrics.FormatHectares(own, hectares))...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func adjustedAreas(m metrics.Measures) table {
	t := table{Title: "Areas, in hectares", Head: cells("label", "on the map", "adjusted", "± at 95%")}
	for _, row := range m.AreaTable() {
		t.Rows = append(t.Rows, cells(row...))
	}
	return t
}
