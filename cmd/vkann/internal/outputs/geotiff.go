package outputs

import (
	"errors"
	"io"
	"os"

	"github.com/vkann/vkann/internal/gdal"
)

// IsGeoTIFF goes by the name.
func IsGeoTIFF(path string) bool { return Extension(path) == ".tif" || Extension(path) == ".tiff" }

// GeoTIFF is the format of the raster at path. GDAL writes it, under [File.Temporary].
func GeoTIFF(path string) Format {
	return Format{what: "GeoTIFF", extension: Extension(path), seeks: true, recognize: func(*io.SectionReader) origin {
		old, err := gdal.Open(path)
		if err != nil {
			return foreign
		}
		defer old.Close()
		return earlierIf(old.Software == gdal.Software)
	}}
}

// ClaimSidecar claims the file in which GDAL keeps a claimed raster's class names. One that is there describes the
// raster that is being replaced, with what QGIS has added. Without that raster, it must be as we wrote it.
func (s *Set) ClaimSidecar(raster string) error {
	pattern := `^<PAMDataset( />|>\s*<PAMRasterBand band="1">\s*<Description>class<)`
	if info, err := os.Stat(raster); err == nil && info.Size() > 0 {
		pattern = `^<PAMDataset`
	}
	return s.Claim(raster+gdal.SidecarSuffix, Format{what: "GDAL's sidecar", extension: ".xml", seeks: true, recognize: startingWith(pattern)})
}

// Temporary is the name that another writer may fill, in place of [File.Write].
func (f *File) Temporary() string { return f.file.Temporary() }

// FinishGeoTIFF follows GDAL's closing of a file. The sidecar becomes an output, and an old one does not outlive its raster.
func (s *Set) FinishGeoTIFF(f *File) error {
	text, err := os.ReadFile(f.Temporary() + gdal.SidecarSuffix)
	f.dropSidecar()
	if os.IsNotExist(err) {
		if _, err := os.Stat(f.path + gdal.SidecarSuffix); err != nil {
			return f.Finish()
		}
		text, err = []byte("<PAMDataset />\n"), nil
	}
	if err != nil {
		return err
	}
	sidecar, err := s.Create(f.path + gdal.SidecarSuffix)
	if err != nil {
		return err
	}
	_, err = sidecar.Write(text)
	return errors.Join(err, sidecar.Finish(), f.Finish())
}

func (f *File) dropSidecar() {
	if f.format.what == "GeoTIFF" {
		_ = os.Remove(f.Temporary() + gdal.SidecarSuffix)
	}
}
