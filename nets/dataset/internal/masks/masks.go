// Package masks gives pixels their labels, or a regression's targets, from painted pictures, rasters or polygons.
package masks

import (
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Masks labels batches of pixels. It keeps one mask open, for as long as the inputs use it. The caller sets the
// exported fields; those that dataset.Options has too are described there.
type Masks struct {
	// Paths has a mask for each of the Inputs, or one for all.
	Paths  []string
	Inputs int
	Field  string
	Stdin  io.Reader
	// Targets names the numbers that each pixel has. It is empty if the pixels have classes, and Classes then has a model's.
	Targets, Classes   []string
	LabelledOnly       bool
	NoData, Unlabelled []float64
	// Grouped makes each polygon, or each patch of a label raster, a group of the batches' Groups.
	Grouped bool
	Tally

	open           mask
	file           int      // the index of the input that the open mask was checked against
	placed         bool     // some mask or input has a place on Earth
	polygonClasses []string // of the shapes that touch an input
}

type kind int

const (
	rasterKind kind = iota
	paintedKind
	polygonKind
)

// mask is one open file.
type mask struct {
	path  string
	kind  kind
	size  image.Point // of a picture or a raster
	place *gdal.Place
	// lay gives a batch its labels or targets, and any groups.
	lay   func(*batch.Batch) error
	close func()
}

// Close closes the open mask.
func (m *Masks) Close() {
	if m.open.close != nil {
		m.open.close()
		m.open.close = nil
	}
}

// Attach gives a batch, which still holds all of its pixels, their labels or targets, and counts them.
func (m *Masks) Attach(b *batch.Batch, log *checks.Log) (err error) {
	if b.Width == 0 {
		return filename.Wrap(b.Path, errors.New("a mask labels a picture's pixels, and these rows are not pixels"))
	}
	path := m.Paths[b.File%len(m.Paths)]
	if m.open.path == "" || m.file != b.File {
		m.file, err = b.File, m.openFor(b, path, log)
	}
	b.Scene = b.Scene || m.open.kind == polygonKind || m.open.kind == rasterKind && b.Place != nil
	m.placed = m.placed || b.Place != nil || m.open.place != nil
	if err == nil {
		err = m.open.lay(b)
	}
	if err != nil {
		return filename.Wrap(path, err)
	}
	m.acceptTargets(b)
	m.count(b)
	return nil
}

func gridOf(b *batch.Batch) gdal.Grid {
	return gdal.Grid{Place: b.Place, Size: image.Pt(b.Width, b.Height)}
}

// acceptTargets applies the rules for missing values.
func (m *Masks) acceptTargets(b *batch.Batch) {
	rules := table.Selection{AllowMissing: true, NoData: m.NoData}
	for _, column := range b.Targets {
		for pixel, v := range column {
			column[pixel], _ = rules.Accept(table.Check(v)) // the only errors are missing values, which are allowed
		}
	}
}

// count adds a batch to the tally, and leaves out its unlabelled pixels if they are not wanted.
func (m *Masks) count(b *batch.Batch) {
	var run GroupSize // of one label and group, so that the maps are not looked up for each pixel
	group, dropsUnlabelled := "", m.LabelledOnly && (b.Scene || b.Targets != nil)
	for pixel := range b.Rows {
		if b.IsAbsent(pixel) {
			continue
		}
		m.Pixels++
		if b.Unlabelled(pixel) {
			if dropsUnlabelled {
				b.MarkAbsent(pixel)
			}
			continue
		}
		if ownLabel, ownGroup := cell(b.Labels, pixel), cell(b.Groups, pixel); ownLabel != run.Label || ownGroup != group {
			m.countRun(group, run)
			group, run = ownGroup, GroupSize{Label: ownLabel}
		}
		run.Pixels++
	}
	m.countRun(group, run)
}

func cell(column []string, pixel int) string {
	if column == nil {
		return ""
	}
	return column[pixel]
}

func (m *Masks) countRun(group string, run GroupSize) {
	if run.Pixels == 0 {
		return
	}
	m.addToGroup(group, run)
	if run.Label != "" {
		m.Labelled[run.Label] += run.Pixels
	}
	for _, target := range m.Targets {
		m.Labelled[target] += run.Pixels
	}
}

// openFor opens the mask of a batch's input, or keeps the open one if that serves, and checks that it fits.
// Polygons are opened again for each input, since they are laid on its grid.
func (m *Masks) openFor(b *batch.Batch, path string, log *checks.Log) (err error) {
	if m.open.path != path || m.open.kind == polygonKind {
		m.Close()
		m.open, err = m.read(b, path, log)
		if err != nil {
			return err
		}
		m.open.path = path
	}
	const cure = "gdalwarp -r near, with the scene's -t_srs, -te and -ts, puts it on the scene's grid"
	size, place, input := m.open.size, m.open.place, filename.Display(b.Path)
	switch sameSize := size == image.Pt(b.Width, b.Height); {
	case m.open.kind == polygonKind:
	case !sameSize && place.HasGrid():
		return fmt.Errorf("the mask is on another grid: it is %dx%d, and %s is %dx%d; %s", size.X, size.Y, input, b.Width, b.Height, cure)
	case !sameSize:
		return fmt.Errorf("the mask is %dx%d, and %s is %dx%d", size.X, size.Y, input, b.Width, b.Height)
	case place.HasGrid() && b.Place.HasGrid() && !gridOf(b).Equal(gdal.Grid{Place: place, Size: size}):
		return fmt.Errorf("the mask is on another grid: it has %s, and %s has %s; %s", place.Describe(), input, b.Place.Describe(), cure)
	}
	return nil
}

func (m *Masks) read(b *batch.Batch, path string, log *checks.Log) (mask, error) {
	if m.Field != "" || gdal.MayHoldShapes(path) {
		opened, err := m.readPolygons(b, path, log)
		if lacking, is := errors.AsType[*gdal.FieldError](err); is {
			return opened, m.errNoField(lacking.Fields)
		}
		if err == nil || m.Field != "" || !gdal.Identifies(path) { // a GeoPackage may hold a raster
			return opened, err
		}
	}
	f, err := imagefile.OpenPath(path, m.Stdin)
	if errors.Is(err, imagefile.ErrNoImage) {
		err = message.New("%w; polygons need %s", err, message.Name("Options.MaskField"))
	}
	if err != nil {
		return mask{}, err
	}
	var opened mask
	if len(m.Targets) > 0 {
		opened, err = m.readTargets(f)
	} else {
		opened, err = m.readLabels(f, path, b.Scene || b.Place != nil)
	}
	opened.place, opened.close = f.Place, f.Close
	return opened, err
}

// End is called after the last batch of all ranks, and refuses masks that labelled nothing, or that have a background for a class.
func (m *Masks) End(log *checks.Log) error {
	switch {
	case m.open.kind == polygonKind:
		return m.endPolygons(log)
	case m.open.kind == rasterKind && len(m.Labelled) == 0:
		return filename.Wrap(m.open.path, errors.New("it labels no pixel that has data"))
	case m.open.kind == rasterKind && len(m.Targets) == 0 && !slices.Contains(m.Classes, "0"):
		log.Run(m.open.path, checks.LabelRaster{Counts: m.Labelled, Pixels: m.Pixels, OfScene: m.placed})
	}
	return nil
}

// CheckClasses is for masks that a new model is to learn from, which must have given two classes or more.
func (m *Masks) CheckClasses(log *checks.Log) error {
	switch path, classes := m.open.path, slices.Collect(maps.Keys(m.Labelled)); {
	case len(m.Targets) > 0:
	case len(classes) == 0:
		return filename.Wrap(path, errors.New("the mask is all transparent; paint each class in a colour of its own"))
	case len(classes) == 1 && m.open.kind != paintedKind:
		return filename.Wrap(path, fmt.Errorf("it labels pixels of only one class, %.40q; mark some of the background as another", classes[0]))
	case len(classes) == 1:
		return filename.Wrap(path, fmt.Errorf("the mask has only one class, %s; transparent pixels are unlabelled, so paint the background in another colour", classes[0]))
	case m.open.kind == paintedKind:
		log.Run(path, checks.PaintedMask(m.Labelled))
	}
	return nil
}
