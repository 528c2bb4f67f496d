package masks

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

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
	input := filename.Display(b.Path)
	p, err := gdal.OpenPolygons(path, m.field(), gridOf(b))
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
	laid := &laidPolygons{Polygons: p, tally: &m.Tally, fates: m.fatesOf(path, p.Count)}
	if m.Grouped {
		laid.groups = []string{}
	}
	for _, shape := range p.Shapes {
		laid.fates[shape.Feature] = max(laid.fates[shape.Feature], withoutPixel)
		if m.Grouped { // one file's polygon is one group in all the scenes that it labels
			laid.groups = append(laid.groups, fmt.Sprint(path, " ", shape.Number))
		}
	}
	opened.lay = laid.lay
	if len(m.Targets) > 0 {
		laid.targets, err = m.parseTargets(p.Classes)
		return opened, err
	}
	for _, class := range p.Classes {
		if value, err := strconv.ParseFloat(class, 64); err == nil && slices.Contains(m.Unlabelled, value) {
			class = ""
		}
		laid.labels = append(laid.labels, class)
	}
	m.polygonClasses = labelset.Sort(m.polygonClasses, laid.labels)
	return opened, nil
}

// laidPolygons are shapes on one input's grid.
type laidPolygons struct {
	*gdal.Polygons
	tally *Tally
	fates []Fate
	// Labels has an entry for each class, unless targets has. Groups has one for each shape, or is nil.
	labels, groups []string
	targets        []float64
}

func (p *laidPolygons) lay(b *batch.Batch) error {
	burnt, contested, err := p.Burn(b.Window)
	if err != nil {
		return err
	}
	p.tally.Contested += contested
	for pixel, number := range burnt {
		if number == 0 {
			continue
		}
		fate, feature := used, p.Shapes[number-1].Feature
		if b.IsAbsent(pixel) {
			fate = onNoData
		}
		p.fates[feature] = max(p.fates[feature], fate)
	}
	for _, shape := range p.Shapes { // a point's pixel is known even if a later point has taken it
		at := shape.Bounds.Min.Sub(b.Window.Min)
		if shape.Bounds.Size() == image.Pt(1, 1) && shape.Bounds.In(b.Window) && b.IsAbsent(at.Y*b.Window.Dx()+at.X) {
			p.fates[shape.Feature] = max(p.fates[shape.Feature], onNoData)
		}
	}
	if p.targets != nil {
		b.Targets = [][]float64{spread(burnt, math.NaN(), func(shape int) float64 { return p.targets[p.Shapes[shape].Class] })}
	} else {
		b.Labels = spread(burnt, "", func(shape int) string { return p.labels[p.Shapes[shape].Class] })
	}
	if p.groups != nil {
		b.Groups = spread(burnt, "", func(shape int) string { return p.groups[shape] })
	}
	return nil
}

// spread gives each pixel the value of its shape, or none.
func spread[T any](burnt []int32, none T, valueOf func(shape int) T) []T {
	pixels := make([]T, len(burnt))
	for pixel, number := range burnt {
		pixels[pixel] = none
		if number > 0 {
			pixels[pixel] = valueOf(int(number - 1))
		}
	}
	return pixels
}

// parseTargets reads the cells of the polygons' field.
func (m *Masks) parseTargets(cells []string) ([]float64, error) {
	if len(m.Targets) > 1 {
		return nil, errors.New("polygons give one target; for several, burn their fields into the bands of a raster with gdal_rasterize")
	}
	values, rules := []float64{}, table.Selection{AllowMissing: true}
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
		return fmt.Sprintf("its polygons all lie outside %s, which has %s; one of the two has no reference system", input, place.Describe())
	}
	return fmt.Sprintf("its polygons all lie outside %s, which has %s; they were read as %s, with east before north, and ogr2ogr -a_srs names another system",
		input, place.Describe(), p.System)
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
	for _, path := range slices.Sorted(maps.Keys(m.Fates)) {
		noteLeftOut(path, countFates(m.Fates[path]), log)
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

func noteLeftOut(path string, l LeftOut, log *checks.Log) {
	var reasons []string
	for _, reason := range []struct {
		count int
		words string
	}{{l.Outside, "outside the scene"}, {l.NoData, "on no data"}, {l.NoPixel, "without a pixel of their own"}} {
		if reason.count > 0 {
			reasons = append(reasons, fmt.Sprint(reason.count, " ", reason.words))
		}
	}
	if reasons != nil {
		log.Note("polygons-left-out", path, "left out %d of its %d shapes: %s", l.Outside+l.NoData+l.NoPixel, l.Of, strings.Join(reasons, ", "))
	}
}
