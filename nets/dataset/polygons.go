package dataset

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
)

// polygonMask gathers, over all inputs, what there is to say of the polygons.
type polygonMask struct {
	classes   map[string]bool // of the shapes that touch an input
	missed    []error
	contested int
}

// openPolygons lays a file's shapes on the grid of a batch's input.
func (r *Reader) openPolygons(path string, batch *Batch) (mask, error) {
	place, input := (*gdal.Place)(batch.Place), filename.Display(r.path())
	if place == nil {
		place = &gdal.Place{Transform: [6]float64{0, 1, 0, 0, 0, 1}}
	}
	if !place.HasGrid() {
		return mask{}, fmt.Errorf("%s is placed only by control points or RPCs, so polygons have no grid to lie on; gdalwarp gives it one", input)
	}
	field := r.maskField()
	p, err := gdal.OpenPolygons(path, field, place, image.Pt(batch.Width, batch.Height))
	if err != nil {
		return mask{}, err
	}
	m := mask{polygons: r.mask.polygons, close: p.Close}
	if m.polygons == nil {
		m.polygons = &polygonMask{classes: map[string]bool{}}
	}
	switch {
	case p.Count == 0:
		return m, fmt.Errorf("it has no shape with a value in the field %.40q", field)
	case p.Classes == nil && len(r.options.Masks) == len(r.files):
		return m, missError(p, batch.Place, input)
	case p.Classes == nil:
		m.polygons.missed = append(m.polygons.missed, missError(p, batch.Place, input))
	case batch.Place == nil:
		r.noteOn(path, "%s has no place on Earth, so the coordinates are taken as its columns and rows", input)
	case p.SystemAssumed:
		r.noteOn(path, "it or %s has no reference system, so both are taken to have the same", input)
	}
	if p.Unlabelled > 0 && r.mask.path != path {
		r.noteOn(path, "left out %d of its shapes, whose field %.40q is empty", p.Unlabelled, field)
	}
	if p.Shapeless > 0 && r.mask.path != path {
		r.noteOn(path, "left out %d of its features, whose geometry is missing or damaged", p.Shapeless)
	}
	r.scene = true
	if scan, can := r.input.(*scanInput); can && r.options.LabelledOnly {
		scan.scanner.Wanted = p.Touch
	}
	burn := func(window image.Rectangle) ([]int32, error) {
		classes, contested, err := p.Burn(window)
		m.polygons.contested += contested
		return classes, err
	}
	if r.isRegression() {
		m.targets, err = r.polygonTargets(p.Classes, burn)
		return m, err
	}
	for _, class := range p.Classes {
		m.polygons.classes[class] = true
	}
	names := append([]string{""}, p.Classes...)
	m.labels = func(window image.Rectangle) ([]string, error) {
		classes, err := burn(window)
		labels := make([]string, len(classes))
		for i, class := range classes {
			labels[i] = names[class]
		}
		return labels, err
	}
	return m, nil
}

func missError(p *gdal.Polygons, place *Place, input string) error {
	switch {
	case place == nil:
		return fmt.Errorf("its polygons all lie outside %s, which has no place on Earth, so that their coordinates were taken as columns and rows", input)
	case p.SystemAssumed:
		return fmt.Errorf("its polygons all lie outside %s, which has %s; one of the two has no reference system", input, (*gdal.Place)(place).Grid())
	}
	return fmt.Errorf("its polygons all lie outside %s, which has %s; they were read as %s, with east before north, and ogr2ogr -a_srs names another system",
		input, (*gdal.Place)(place).Grid(), p.System)
}

// endPolygons follows the last batch. One file of polygons may miss some scenes, but not all.
func (r *Reader) endPolygons() error {
	p, path := r.mask.polygons, r.mask.path
	switch {
	case len(p.missed) == len(r.files):
		return filename.Wrap(path, p.missed[0])
	case len(r.report.Labelled) == 0:
		return filename.Wrap(path, errors.New("its polygons label nothing: no pixel with data has its centre inside one"))
	}
	for _, miss := range p.missed {
		r.noteOn(path, "%v", miss)
	}
	if p.contested > 0 {
		r.noteOn(path, "polygons of different classes overlap on %d pixels, which take the class of the later one", p.contested)
	}
	maps.DeleteFunc(p.classes, func(class string, _ bool) bool { return r.report.Labelled[class] > 0 })
	if len(p.classes) > 0 {
		r.noteOn(path, "no pixel with data has its centre inside a polygon of %s", list(slices.Sorted(maps.Keys(p.classes))))
	}
	return nil
}
