package masks

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// field is that of the polygons' classes or values. For a regression, it defaults to the target's name.
func (m *Masks) field() string {
	if m.Field == "" && len(m.Targets) > 0 {
		return m.Targets[0]
	}
	return m.Field
}

func (m *Masks) errNoField(fields []string) error {
	cause := "it holds polygons"
	if m.field() != "" {
		cause = fmt.Sprintf("it has no field %.40q", m.field())
	}
	return message.New("%s: name the field that holds the classes with %s; it has %.40q", cause, message.Name("Options.MaskField"), fields)
}

// readPolygons lays a file's shapes on the grid of a batch's input.
func (m *Masks) readPolygons(b *batch.Batch, path string, log *checks.Log) (mask, error) {
	place, input := cmp.Or(b.Place, &gdal.Place{Transform: [6]float64{0, 1, 0, 0, 0, 1}}), filename.Display(b.Path)
	if !place.HasGrid() {
		return mask{}, fmt.Errorf("%s is placed only by control points or RPCs, so polygons have no grid to lie on; gdalwarp gives it one", input)
	}
	p, err := gdal.OpenPolygons(path, m.field(), place, image.Pt(b.Width, b.Height))
	if err != nil {
		return mask{}, err
	}
	opened := mask{kind: polygonKind, close: p.Close}
	switch {
	case p.Count == 0:
		return opened, fmt.Errorf("it has no shape with a value in the field %.40q", m.field())
	case p.Classes == nil && len(m.Paths) == m.Inputs:
		return opened, errors.New(describeMiss(p, b.Place, input))
	case p.Classes == nil:
		m.Missed = append(m.Missed, describeMiss(p, b.Place, input))
	case b.Place == nil:
		log.Note("polygons-unplaced", path, "%s has no place on Earth, so the coordinates are taken as its columns and rows", input)
	case p.SystemAssumed:
		log.Note("polygons-unplaced", path, "it or %s has no reference system, so both are taken to have the same", input)
	}
	if p.Unlabelled > 0 && m.open.path != path {
		log.Note("polygons-left-out", path, "left out %d of its shapes, whose field %.40q is empty", p.Unlabelled, m.field())
	}
	if p.Shapeless > 0 && m.open.path != path {
		log.Note("polygons-left-out", path, "left out %d of its features, whose geometry is missing or damaged", p.Shapeless)
	}
	if b.SkipWindows != nil && m.LabelledOnly {
		b.SkipWindows(p.Touch)
	}
	if m.Grouped {
		opened.groups = groupsOf(p, path)
	}
	if len(m.Targets) == 0 {
		names := append([]string{""}, p.Classes...)
		m.polygonClasses = labelset.Sort(m.polygonClasses, p.Classes)
		opened.labels = func(window image.Rectangle) ([]string, error) { return burn(p, window, names, &m.Tally) }
		return opened, nil
	}
	values, err := m.parseTargets(p.Classes)
	opened.targets = func(window image.Rectangle) ([][]float64, error) {
		column, err := burn(p, window, values, &m.Tally)
		return [][]float64{column}, err
	}
	return opened, err
}

// burn gives each pixel of a window the value of its polygon's class. The first value is for a pixel outside all polygons.
func burn[T any](p *gdal.Polygons, window image.Rectangle, values []T, tally *Tally) ([]T, error) {
	classes, contested, err := p.Burn(window)
	tally.Contested += contested
	pixels := make([]T, len(classes))
	for i, class := range classes {
		pixels[i] = values[class]
	}
	return pixels, err
}

// groupsOf names each pixel's polygon. One file's polygon is one group in all the scenes that it labels.
func groupsOf(p *gdal.Polygons, path string) func(window image.Rectangle) ([]string, error) {
	names := map[int32]string{}
	return func(window image.Rectangle) ([]string, error) {
		numbers, err := p.BurnNumbers(window)
		groups := make([]string, len(numbers))
		for i, number := range numbers {
			if number == 0 {
				continue
			}
			if names[number] == "" {
				names[number] = fmt.Sprint(path, " ", number)
			}
			groups[i] = names[number]
		}
		return groups, err
	}
}

// parseTargets gives the values for [burn], from the cells of the polygons' field.
func (m *Masks) parseTargets(cells []string) ([]float64, error) {
	if len(m.Targets) > 1 {
		return nil, errors.New("polygons give one target; for several, burn their fields into the bands of a raster with gdal_rasterize")
	}
	values, rules := []float64{math.NaN()}, table.Selection{AllowMissing: true}
	for _, cell := range cells {
		value, err := rules.Accept(table.NewNotation('.', 0).Parse([]byte(cell)))
		if err != nil {
			return nil, message.New("field %.40q: %.40q %w; for classes, leave out %s", m.field(), cell, err, message.Name("Options.Targets"))
		}
		values = append(values, value)
	}
	return values, nil
}

// describeMiss says that no polygon touches an input, and why that may be.
func describeMiss(p *gdal.Polygons, place *gdal.Place, input string) string {
	switch {
	case place == nil:
		return fmt.Sprintf("its polygons all lie outside %s, which has no place on Earth, so that their coordinates were taken as columns and rows", input)
	case p.SystemAssumed:
		return fmt.Sprintf("its polygons all lie outside %s, which has %s; one of the two has no reference system", input, place.Grid())
	}
	return fmt.Sprintf("its polygons all lie outside %s, which has %s; they were read as %s, with east before north, and ogr2ogr -a_srs names another system",
		input, place.Grid(), p.System)
}

// endPolygons lets one file of polygons miss some of the inputs, but not all.
func (m *Masks) endPolygons(log *checks.Log) error {
	path := m.open.path
	switch {
	case len(m.Missed) == m.Inputs:
		return filename.Wrap(path, errors.New(m.Missed[0]))
	case len(m.Labelled) == 0:
		return filename.Wrap(path, errors.New("its polygons label nothing: no pixel with data has its centre inside one"))
	}
	for _, miss := range m.Missed {
		log.Note("polygons-outside", path, "%s", miss)
	}
	if m.Contested > 0 {
		log.Note("polygons-overlap", path, "polygons of different classes overlap on %d pixels, which take the class of the later one", m.Contested)
	}
	unused := slices.DeleteFunc(m.polygonClasses, func(class string) bool { return m.Labelled[class] > 0 })
	if len(unused) > 0 {
		log.Note("polygons-without-pixels", path, "left out the classes %s, as no pixel with data has its centre inside their polygons", columns.List(slices.Sorted(slices.Values(unused))))
	}
	return nil
}
