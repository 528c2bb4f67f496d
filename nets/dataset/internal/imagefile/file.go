package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

// File is a picture or a raster, whose pixels have not been read yet.
type File struct {
	// Raster is set if the pixels come through GDAL: for what Go's decoders do not read, and for a GeoTIFF.
	Raster *raster.Raster
	// Plain means that Go's decoders read it, so that it needs no GDAL.
	Plain bool
	// Geo means that the file itself says where it lies, or which pixels have no data.
	Geo bool
	// Place is nil if it is not known. A picture's comes from the files beside it.
	Place *gdal.Place
	TIFF  bool
	// Orientation is a TIFF's, which is above 1 if it is not stored upright.
	Orientation int
	// Findings tell what of the file is not used.
	Findings []message.Finding

	content io.Reader
	source  *source.Source
}

// Open takes a source that is a picture or a raster. It loads GDAL only if the file has a use for it.
func Open(path string, s *source.Source) (f *File, err error) {
	f = &File{Plain: s.Format == source.Picture, TIFF: isTIFF(s), content: s, source: s}
	if f.Plain && !f.TIFF {
		return f, f.readSideFiles(path)
	}
	at, open := s.File, func() (*gdal.Dataset, error) { return gdal.Open(path) }
	if s.Format == source.Raster { // which GDAL unpacks itself if need be, and is no TIFF
		at = io.NewSectionReader(bytes.NewReader(nil), 0, 0)
	} else if at == nil { // a pipe, or gzip
		file, err := io.ReadAll(io.LimitReader(s, maxFileBytes))
		if err != nil {
			return nil, err
		}
		f.content, at = bytes.NewReader(file), io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
		open = func() (*gdal.Dataset, error) { return gdal.OpenBytes(file) }
	}
	t := readTags(at)
	f.Plain, f.Geo, f.Orientation = isPlainTIFF(t, at), t.has(pixelScaleTag, tiePointTag, transformTag, noDataTag), int(t.first[orientationTag])
	if f.Plain && (!f.Geo && !t.saysMoreThanColors() || gdal.Load() != nil) {
		if t.has(noDataTag) {
			text := message.New("its no-data value would not be applied: give it with %s. %v", message.Name("Options.NoData"), gdal.Load())
			f.Findings = append(f.Findings, message.Finding{Check: "unapplied-no-data", Message: text})
		}
		f.notePages(t.pages)
		return f, f.readSideFiles(path)
	}
	if err := gdal.Load(); err != nil {
		return nil, fmt.Errorf("a raster of this kind is read through GDAL, and %w", err)
	}
	dataset, err := open()
	if err != nil {
		return nil, err
	}
	f.notePages(dataset.Pages)
	f.take(dataset)
	return f, nil
}

func (f *File) take(dataset *gdal.Dataset) {
	f.Raster, f.Place = raster.FromDataset(dataset), dataset.Place()
	f.Geo = f.Geo || f.Place != nil || hasMask(dataset)
}

// UseGDAL has a plain picture's pixels come through GDAL after all, and reports whether they can.
func (f *File) UseGDAL(path string) bool {
	if f.source.File == nil {
		return false
	}
	dataset, err := gdal.Open(path)
	if err == nil {
		f.take(dataset)
	}
	return err == nil
}

func hasMask(dataset *gdal.Dataset) bool {
	return slices.ContainsFunc(dataset.Bands, func(b gdal.Band) bool { return b.Mask != gdal.NoMask })
}

func isTIFF(s *source.Source) bool {
	head, _ := s.Peek(2)
	return string(head) == "II" || string(head) == "MM"
}

func isPlainTIFF(t tags, file *io.SectionReader) (plain bool) {
	defer func() { _ = recover() }() // a decoder's fault on damaged input
	if t.first == nil || !t.goReadsRightly() {
		return false
	}
	config, err := tiff.DecodeConfig(io.NewSectionReader(file, 0, file.Size()))
	return err == nil && picture.CheckSides(config.Width, config.Height) == nil
}

func (f *File) notePages(pages int) {
	if pages > 1 {
		text := message.New("it has %d pages, and only the first would be read; `gdal_translate GTIFF_DIR:2:FILE page2.tif` saves another", pages)
		f.Findings = append(f.Findings, message.Finding{Check: "other-pages", Message: text})
	}
}

// readSideFiles reads a plain picture's world file, mask or sidecar, if there is one and GDAL is there. Where those say
// which pixels have no data or what the bands are, the pixels come through GDAL too.
func (f *File) readSideFiles(path string) error {
	extension := filepath.Ext(path)
	if f.source.File == nil || len(extension) < 3 {
		return nil
	}
	stem, short := strings.TrimSuffix(path, extension), extension[:2]+extension[len(extension)-1:]
	names := []string{stem + short + "w", stem + short + "W", path + "w", stem + ".wld", path + gdal.SidecarSuffix, path + gdal.MaskSuffix}
	if !slices.ContainsFunc(names, exists) {
		return nil
	}
	dataset, err := gdal.Open(path)
	switch {
	case err != nil && exists(path+gdal.MaskSuffix):
		return fmt.Errorf("its mask, %s, would not be applied: %w", filepath.Base(path)+gdal.MaskSuffix, err)
	case dataset == nil: // the picture can do without its place
	case hasMask(dataset) || raster.FromDataset(dataset).DescribesBands():
		f.take(dataset)
	default:
		f.Place = dataset.Place()
		dataset.Close()
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Picture decodes the whole file, and turns it upright.
func (f *File) Picture() (*picture.Picture, error) {
	if f.Raster == nil {
		return Decode(f.content)
	}
	p, err := f.Raster.Picture()
	if err != nil {
		return nil, err
	}
	return p.Turned(f.Orientation), nil
}

// Close also closes the source.
func (f *File) Close() {
	defer f.source.Close()
	if f.Raster != nil {
		f.Raster.Close()
	}
}

// OpenPath opens a file, or standard input.
func OpenPath(path string, stdin io.Reader) (f *File, err error) {
	s, err := source.Open(path, stdin)
	if err != nil {
		return nil, err
	}
	err = ErrNoImage
	if IsImage(path, s) {
		f, err = Open(path, s)
	}
	if err != nil {
		s.Close()
	}
	return f, err
}

// ErrNoImage means that a file is neither a picture nor a raster.
var ErrNoImage = errors.New("it is not a picture: want PNG, JPEG, GIF, BMP, TIFF, WebP or a raster that GDAL reads")

// Read decodes a file, or standard input.
func Read(path string, stdin io.Reader) (*picture.Picture, error) {
	f, err := OpenPath(path, stdin)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Picture()
}

// Header is what a picture or a raster says of itself before its pixels.
type Header struct {
	gdal.Grid
	// Bands does not count alpha.
	Bands     int
	NeedsGDAL bool
}

// ReadHeader gives the zero value for anything but a regular file's picture or raster, and leaves any fault for reading to report.
func ReadHeader(path string) Header {
	if !source.CanReread(path) {
		return Header{}
	}
	f, err := OpenPath(path, nil)
	if err != nil {
		return Header{}
	}
	defer f.Close()
	if f.Raster != nil {
		return Header{gdal.Grid{Place: f.Place, Size: f.Raster.Size}, len(f.Raster.DataBands()), !f.Plain}
	}
	config, _, _ := image.DecodeConfig(f.content)
	h := Header{Grid: gdal.Grid{Place: f.Place, Size: image.Pt(config.Width, config.Height)}, Bands: 3}
	if config.ColorModel == color.GrayModel || config.ColorModel == color.Gray16Model {
		h.Bands = 1
	}
	return h
}
