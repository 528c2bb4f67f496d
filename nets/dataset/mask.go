package dataset

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// mask labels the open input's pixels.
type mask struct {
	path string
	// file is the input that it was last checked against, from 1.
	file int
	// size and place are those of a picture or a raster.
	size  image.Point
	place *gdal.Place
	// painted is set if the labels are colours.
	painted  bool
	polygons *polygonMask
	labels   func(window image.Rectangle) ([]string, error)
	targets  func(window image.Rectangle) ([][]float64, error) // of a regression, in place of labels
	close    func()
}

func (r *Reader) checkMaskCount() error {
	if masks := len(r.options.Masks); masks > 1 && masks != len(r.files) {
		return fmt.Errorf("there are %d masks for %d pictures: give one for each, in the same order, or one for all", masks, len(r.files))
	}
	return nil
}

// polygonsName only picks the message for a mask without a field.
var polygonsName = regexp.MustCompile(`(?i)\.(geojson[ls]?|json|gpkg|shp|zip|fgb|kml|gdb)$`)

// openMask opens the mask of a batch's input, or keeps the open one if that serves.
func (r *Reader) openMask(path string, batch *Batch) (err error) {
	if r.mask.path != path || r.mask.polygons != nil {
		r.closeMask()
		if r.mask, err = r.readMask(path, batch); err != nil {
			return err
		}
		r.mask.path = path
	}
	r.mask.file, r.scene = r.opened, r.scene || !r.mask.painted && batch.Place != nil
	m, input, place := r.mask, filename.Display(r.path()), (*gdal.Place)(batch.Place)
	const cure = "gdalwarp -r near, with the scene's -t_srs, -te and -ts, puts it on the scene's grid"
	switch sameSize := m.size == image.Pt(batch.Width, batch.Height); {
	case m.polygons != nil:
	case !sameSize && m.place.HasGrid():
		return fmt.Errorf("the mask is on another grid: it is %dx%d, and %s is %dx%d; %s", m.size.X, m.size.Y, input, batch.Width, batch.Height, cure)
	case !sameSize:
		return fmt.Errorf("the mask is %dx%d, and %s is %dx%d", m.size.X, m.size.Y, input, batch.Width, batch.Height)
	case m.place.HasGrid() && place.HasGrid() && !gdal.SameGrid(m.place, place, batch.Width, batch.Height):
		return fmt.Errorf("the mask is on another grid: it has %s, and %s has %s; %s", m.place.Grid(), input, place.Grid(), cure)
	}
	return nil
}

func (r *Reader) readMask(path string, batch *Batch) (m mask, err error) {
	if r.options.MaskField != "" || polygonsName.MatchString(path) {
		m, err := r.openPolygons(path, batch)
		if err == nil || r.options.MaskField != "" || errors.Is(err, gdal.ErrNoField) || !gdal.Identifies(path) { // a GeoPackage may hold a raster
			return m, err
		}
	}
	s, err := source.Open(path, r.options.Stdin)
	if err != nil {
		return m, err
	}
	defer s.Close()
	if !imagefile.IsImage(path, s) {
		return m, fmt.Errorf("%w; polygons need --mask-field", imagefile.ErrNoImage)
	}
	f, err := imagefile.Open(path, s)
	if err == nil {
		read := r.readGridMask
		if r.isRegression() {
			read = r.readTargetRaster
		}
		m, err = read(f)
		m.place = f.Place
	}
	if err != nil && f != nil {
		f.Close()
	}
	return m, err
}

// readGridMask tells a label raster from a painted picture. Where a file could be either, the model's own classes decide.
func (r *Reader) readGridMask(f *imagefile.File) (mask, error) {
	known := slices.Collect(maps.Keys(r.schema.Areas))
	wantsColors := slices.ContainsFunc(known, func(class string) bool { return strings.HasPrefix(class, "#") })
	wantsValues := known != nil && !wantsColors
	if g := f.Raster; g != nil && len(g.DataBands()) == 1 && (g.Colors() == nil || !wantsColors && (f.Geo || wantsValues || !g.Bytes(g.Colors()))) {
		return mask{size: g.Size, labels: g.Labels().Read, close: f.Close}, nil
	} else if g != nil && g.Colors() == nil {
		return mask{}, fmt.Errorf("it has %d bands, and a label raster has one", len(g.Bands))
	}
	p, err := f.Picture()
	if err != nil {
		return mask{}, err
	}
	m := mask{size: image.Pt(p.Width, p.Height), close: f.Close}
	if !wantsColors && (p.SixteenBit || p.OneBand && (f.Geo || wantsValues)) && p.Grey() {
		m.labels = raster.FromPicture(p, 1, p.SixteenBit).Labels().Read
		return m, nil
	}
	all, err := p.Labels()
	m.painted, m.labels = true, func(window image.Rectangle) ([]string, error) {
		labels := make([]string, 0, window.Dx()*window.Dy())
		for y := window.Min.Y; y < window.Max.Y; y++ {
			labels = append(labels, all[y*p.Width:][window.Min.X:window.Max.X]...)
		}
		return labels, nil
	}
	return m, err
}

func (r *Reader) closeMask() {
	if r.mask.close != nil {
		r.mask.close()
		r.mask.close = nil
	}
}

// paint gives a batch of pixels their labels, and counts them.
func (r *Reader) paint(batch *Batch) (err error) {
	path := r.options.Masks[batch.File%len(r.options.Masks)]
	if batch.Width == 0 {
		return filename.Wrap(r.path(), errors.New("a mask labels a picture's pixels, and these rows are not pixels"))
	}
	if r.report.Labelled == nil {
		r.report.Labelled = map[string]int{}
	}
	if r.mask.file != r.opened {
		err = r.openMask(path, batch)
	}
	if err == nil && r.isRegression() {
		err = r.paintTargets(batch)
	} else if err == nil {
		batch.Labels, err = r.mask.labels(batch.Window)
	}
	if err != nil {
		return filename.Wrap(path, err)
	}
	run, onlyLabelled := 0, r.options.LabelledOnly && r.scene
	for i, label := range batch.Labels {
		if label == "" && onlyLabelled {
			batch.markAbsent(i, batch.Rows)
		} else if label != "" && (batch.Absent == nil || !batch.Absent[i]) {
			run++
		}
		if run > 0 && (i+1 == len(batch.Labels) || batch.Labels[i+1] != label) {
			r.report.Labelled[label], run = r.report.Labelled[label]+run, 0
		}
	}
	return nil
}

// endMasks follows the last batch.
func (r *Reader) endMasks() error {
	switch {
	case r.mask.polygons != nil:
		return r.endPolygons()
	case len(r.report.Labelled) == 0 && !r.mask.painted:
		return filename.Wrap(r.mask.path, errors.New("it labels no pixel that has data"))
	}
	return nil
}

// checkPainted is for masks that a new model is to learn from.
func (r *Reader) checkPainted() error {
	const many = 16
	if len(r.options.Masks) == 0 || r.isRegression() {
		return nil
	}
	counts, total := r.report.Labelled, 0
	for _, count := range counts {
		total += count
	}
	switch classes := labelset.Sort(slices.Collect(maps.Keys(counts))); {
	case len(classes) == 0:
		return filename.Wrap(r.mask.path, errors.New("the mask is all transparent; paint each class in a colour of its own"))
	case len(classes) == 1 && !r.mask.painted:
		return filename.Wrap(r.mask.path, fmt.Errorf("it labels pixels of only one class, %.40q; mark some of the background as another", classes[0]))
	case len(classes) == 1:
		return filename.Wrap(r.mask.path, fmt.Errorf("the mask has only one class, %s; transparent pixels are unlabelled, so paint the background in another colour", classes[0]))
	case len(classes) > many && r.mask.painted:
		r.noteOn(r.mask.path, "each of its %d colours is a class; if its edges were smoothed, paint it again with a hard brush and save it as PNG", len(classes))
	case len(classes) > 2 && 2*counts["0"] > total && r.mask.polygons == nil:
		r.noteOn(r.mask.path, "most of it is 0, which is learned as a class; if 0 means unlabelled, make it the no-data value, with gdal_translate -a_nodata 0")
	}
	return nil
}
