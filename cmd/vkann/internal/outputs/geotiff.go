package outputs

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/internal/gdal"
)

// IsGeoTIFF goes by the name.
func IsGeoTIFF(path string) bool { return Extension(path) == ".tif" || Extension(path) == ".tiff" }

// GeoTIFF is the format of the raster at path. GDAL writes it, under [File.Temporary].
func GeoTIFF(path string) Format {
	return Format{what: "GeoTIFF", extension: Extension(path), seeks: true, couldEqual: func(path string) bool {
		old, err := gdal.Open(path)
		if err != nil {
			return false
		}
		defer old.Close()
		return old.Software == gdal.Software
	}}
}

// sideFormats are those of the files that GDAL reads with a raster, by what they add to its name.
var sideFormats = []struct {
	suffix string
	format Format
}{
	{gdal.SidecarSuffix, Format{what: "GDAL's sidecar", extension: ".xml", seeks: true, content: gdal.SidecarContent}},
	{gdal.OverviewsSuffix, Format{what: "overviews", seeks: true, derived: true}},
	{gdal.MaskSuffix, Format{what: "a mask", seeks: true, couldEqual: never}},
}

type sideClaim struct {
	*claim
	suffix string
}

// ClaimGeoTIFF claims a raster, and the side files that would describe it wrongly if they outlived the old one.
func (s *Set) ClaimGeoTIFF(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	raster, err := s.claim(path, GeoTIFF(path))
	if err != nil {
		return err
	}
	names := []string{path}
	if isLink(path) { // GDAL looks beside whichever name was opened
		names = append(names, raster.target)
	}
	for _, name := range names {
		for _, side := range sideFormats {
			if name != path && s.claims[atomicfile.Target(name+side.suffix)] != nil { // the side file is a link too
				continue
			}
			c, err := s.claim(name+side.suffix, side.format)
			if err != nil {
				return err
			}
			if c.mustMatch && raster.found != nothing && !raster.mustMatch { // someone has edited our legend
				return c.errNotOurs()
			}
			raster.sides = append(raster.sides, sideClaim{c, side.suffix})
		}
	}
	// A style of the user's own stays, and stops nothing.
	if style, err := s.check(stylePath(path), styleFormat); err == nil && !style.mustMatch && s.claims[style.target] == nil {
		s.claims[style.target], raster.sides = style, append(raster.sides, sideClaim{style, styleFormat.extension})
	}
	return nil
}

// styleFormat is that of the file in which QGIS looks for a raster's legend.
var styleFormat = Format{what: "a QGIS style", extension: ".qml", seeks: true}

func stylePath(raster string) string {
	return strings.TrimSuffix(raster, filepath.Ext(raster)) + styleFormat.extension
}

// OtherStyles lists the styles that were left beside new rasters, though they are not what those would have been given.
func (s *Set) OtherStyles() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.otherStyles)
}

func isLink(path string) bool {
	_, err := os.Readlink(filepath.Clean(path))
	return err == nil
}

// Temporary is the name that another writer may fill, in place of [File.Write].
func (f *File) Temporary() string { return f.file.Temporary() }

// FinishGeoTIFF follows GDAL's closing of a file, and makes its sidecar and any style outputs. Only now can the raster be compared
// with a file that it must match. That may be hours into the work, so one that differs is kept under another name.
func (s *Set) FinishGeoTIFF(f *File, style []byte) error {
	if err := f.Finish(); err != nil {
		return err
	}
	text, err := os.ReadFile(f.Temporary() + gdal.SidecarSuffix)
	f.dropTemporarySidecar()
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	texts, styleClaimed := map[string][]byte{gdal.SidecarSuffix: text, styleFormat.extension: style}, false
	for _, side := range f.claim.sides {
		styleClaimed = styleClaimed || side.suffix == styleFormat.extension
		if texts[side.suffix] != nil {
			if err := s.addSidecar(f, side.claim, texts[side.suffix]); err != nil {
				return err
			}
		}
	}
	if old, err := os.ReadFile(stylePath(f.claim.path)); err == nil && !styleClaimed && !bytes.Equal(old, style) {
		s.mu.Lock()
		s.otherStyles = append(s.otherStyles, stylePath(f.claim.path))
		s.mu.Unlock()
	}
	if f.differs() {
		return s.keepBeside(f, f.claim.errNotOurs())
	}
	return nil
}

func (s *Set) addSidecar(raster *File, c *claim, text []byte) error {
	sidecar, err := s.open(c, func(file *File) { raster.sidecars = append(raster.sidecars, file) })
	if err != nil {
		return err
	}
	if _, err := sidecar.file.Write(text); err != nil { // it is compared by its content, and not byte by byte
		return err
	}
	return sidecar.Finish()
}

func (f *File) dropTemporarySidecar() {
	if f.claim.sides != nil {
		_ = os.Remove(f.Temporary() + gdal.SidecarSuffix)
	}
}

// sidecarFor gives the new file in a side file's place, or nil.
func (f *File) sidecarFor(side sideClaim) *File {
	for _, sidecar := range f.sidecars {
		if sidecar.claim == side.claim {
			return sidecar
		}
	}
	return nil
}

// staleSides lists the side files that nothing replaces. Overviews stay if the raster is the same as before.
func (f *File) staleSides() (paths []string) {
	for _, side := range f.claim.sides {
		stillRight := side.format.derived && f.contents == f.claim.found
		if f.sidecarFor(side) == nil && !stillRight {
			paths = append(paths, side.path)
		}
	}
	return paths
}
