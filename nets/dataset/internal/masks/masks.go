// Package masks gives pixels their labels, or a regression's targets, from painted pictures, rasters or polygons.
package masks

import (
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Tally counts what the masks have labelled so far. Ranks add theirs together.
type Tally struct {
	// Labelled counts the pixels with data that have each class, or each target.
	Labelled map[string]int
	// Missed has a sentence for each input that the polygons all lie outside.
	Missed []string
	// Contested counts the pixels under polygons of different classes.
	Contested int
}

// NewTally returns the tally of masks that have labelled nothing yet.
func NewTally() Tally { return Tally{Labelled: map[string]int{}} }

// Masks labels batches of pixels. It keeps one mask open, for as long as the inputs use it. The caller sets the
// exported fields; those that dataset.Options has too are described there.
type Masks struct {
	// Paths has a mask for each of the Inputs, or one for all.
	Paths  []string
	Inputs int
	Field  string
	Stdin  io.Reader
	// Targets names the numbers that each pixel has. It is empty if the pixels have classes, and Classes then has a model's.
	Targets, Classes []string
	LabelledOnly     bool
	NoData           []float64
	// Grouped makes each polygon a group of the batches' Groups.
	Grouped bool
	Tally

	open           mask
	file           int      // the index of the input that the open mask was checked against
	polygonClasses []string // of the shapes that touch an input
}

type kind int

const (
	rasterKind kind = iota
	paintedKind
	polygonKind
)

// mask is one open file. It has labels or targets.
type mask struct {
	path    string
	kind    kind
	size    image.Point // of a picture or a raster
	place   *gdal.Place
	labels  func(window image.Rectangle) ([]string, error)
	targets func(window image.Rectangle) ([][]float64, error)
	groups  func(window image.Rectangle) ([]string, error) // nil unless the pixels are to have some
	close   func()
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
	if err == nil && len(m.Targets) > 0 {
		err = m.attachTargets(b)
	} else if err == nil {
		err = m.attachLabels(b)
	}
	if err == nil && m.open.groups != nil {
		b.Groups, err = m.open.groups(b.Window)
	}
	return filename.Wrap(path, err)
}

func (m *Masks) attachLabels(b *batch.Batch) (err error) {
	b.Labels, err = m.open.labels(b.Window)
	run := 0 // of one label, so that the map is not looked up for each pixel
	for i, label := range b.Labels {
		if label == "" && m.LabelledOnly && b.Scene {
			b.MarkAbsent(i)
		} else if label != "" && !b.IsAbsent(i) {
			run++
		}
		if run > 0 && (i+1 == len(b.Labels) || b.Labels[i+1] != label) {
			m.Labelled[label], run = m.Labelled[label]+run, 0
		}
	}
	return err
}

func (m *Masks) attachTargets(b *batch.Batch) (err error) {
	b.Targets, err = m.open.targets(b.Window)
	if err != nil {
		return err
	}
	rules := table.Selection{AllowMissing: true, NoData: m.NoData}
	for _, column := range b.Targets {
		for pixel, v := range column {
			column[pixel], _ = rules.Accept(table.Check(v)) // the only errors are missing values, which are allowed
		}
	}
	count := 0
	for pixel := range b.Rows {
		if unlabelled := b.Unlabelled(pixel); unlabelled && m.LabelledOnly {
			b.MarkAbsent(pixel)
		} else if !unlabelled && !b.IsAbsent(pixel) {
			count++
		}
	}
	for t := 0; count > 0 && t < len(m.Targets); t++ {
		m.Labelled[m.Targets[t]] += count
	}
	return nil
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
	case place.HasGrid() && b.Place.HasGrid() && !gdal.SameGrid(place, b.Place, b.Width, b.Height):
		return fmt.Errorf("the mask is on another grid: it has %s, and %s has %s; %s", place.Grid(), input, b.Place.Grid(), cure)
	}
	return nil
}

// polygonsName marks the files that are tried as polygons even without a Field.
var polygonsName = regexp.MustCompile(`(?i)\.(geojson[ls]?|json|gpkg|shp|zip|fgb|kml|gdb)$`)

func (m *Masks) read(b *batch.Batch, path string, log *checks.Log) (mask, error) {
	if m.Field != "" || polygonsName.MatchString(path) {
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
	read := m.readLabels
	if len(m.Targets) > 0 {
		read = m.readTargets
	}
	opened, err := read(f)
	opened.place, opened.close = f.Place, f.Close
	return opened, err
}

// readLabels tells a label raster from a painted picture. Where a file could be either, the model's own classes decide.
func (m *Masks) readLabels(f *imagefile.File) (mask, error) {
	wantsColors := slices.ContainsFunc(m.Classes, func(class string) bool { return strings.HasPrefix(class, "#") })
	wantsValues := m.Classes != nil && !wantsColors
	if g := f.Raster; g != nil && len(g.DataBands()) == 1 && (g.Colors() == nil || !wantsColors && (f.Geo || wantsValues || !g.Bytes(g.Colors()))) {
		return mask{size: g.Size, labels: g.Labels()}, nil
	} else if g != nil && g.Colors() == nil {
		return mask{}, fmt.Errorf("it has %d bands, and a label raster has one", len(g.Bands))
	}
	p, err := f.Picture()
	if err != nil {
		return mask{}, err
	}
	size := image.Pt(p.Width, p.Height)
	if !wantsColors && (p.SixteenBit || p.OneBand && (f.Geo || wantsValues)) && p.Grey() {
		return mask{size: size, labels: raster.FromPicture(p, 1, p.SixteenBit).Labels()}, nil
	}
	all, err := p.Labels()
	return mask{kind: paintedKind, size: size, labels: func(window image.Rectangle) ([]string, error) {
		labels := make([]string, 0, window.Dx()*window.Dy())
		for y := window.Min.Y; y < window.Max.Y; y++ {
			labels = append(labels, all[y*size.X:][window.Min.X:window.Max.X]...)
		}
		return labels, nil
	}}, err
}

// readTargets takes a band for each target.
func (m *Masks) readTargets(f *imagefile.File) (mask, error) {
	g := f.Raster
	if g == nil {
		p, err := f.Picture()
		if err != nil {
			return mask{}, err
		}
		if !p.Grey() {
			return mask{}, errors.New("it has colours, and a target needs numbers: want a raster, a grey picture or polygons")
		}
		g = raster.FromPicture(p, 1, p.SixteenBit)
	}
	if bands := len(g.DataBands()); bands != len(m.Targets) {
		return mask{}, fmt.Errorf("want a band for each target, %s, and it has %d", columns.List(m.Targets), bands)
	}
	return mask{size: g.Size, targets: g.Targets()}, nil
}

// Add adds another rank's tally.
func (t *Tally) Add(more Tally) {
	for class, count := range more.Labelled {
		t.Labelled[class] += count
	}
	known := t.Missed // ranks that share one input's rows all report it
	t.Missed = append(t.Missed, slices.DeleteFunc(more.Missed, func(miss string) bool { return slices.Contains(known, miss) })...)
	t.Contested += more.Contested
}

// End is called after the last batch of all ranks, and refuses masks that labelled nothing.
func (m *Masks) End(log *checks.Log) error {
	switch {
	case m.open.kind == polygonKind:
		return m.endPolygons(log)
	case m.open.kind == rasterKind && len(m.Labelled) == 0:
		return filename.Wrap(m.open.path, errors.New("it labels no pixel that has data"))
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
	case m.open.kind == rasterKind:
		log.Run(path, checks.LabelRaster(m.Labelled))
	}
	return nil
}
