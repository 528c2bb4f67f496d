package imagefile

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/source"
)

// rasterStarts are the first bytes of common rasters, so that without GDAL the error can ask for it: JPEG 2000,
// HDF5, HDF4, netCDF, Erdas Imagine, NITF, GRIB and FITS.
var rasterStarts = []string{"\x00\x00\x00\x0cjP  ", "\xff\x4f\xff\x51", "\x89HDF", "\x0e\x03\x13\x01", "CDF\x01", "CDF\x02", "EHFA_HEADER", "NITF0", "GRIB\x00", "SIMPLE  ="}

var (
	// textRaster matches a VRT, Esri's and GRASS's ASCII grids, ER Mapper's and R's headers, and Netpbm.
	textRaster = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<VRTDataset|^\s*ncols\s+\d+\s+nrows\s|^north:.*\s+south:|^DatasetHeader Begin|^\[general\]\s+creator|^P[56]\s+(#.*\s+)*\d+\s+\d+\s+\d+\s`)
	tableName  = regexp.MustCompile(`(?i)\.(csv|tsv|txt|hdr)(\.gz)?$`)
)

// IsImage reports whether a source is a picture or a raster, and sets the format of a raster that passed for text or a workbook.
// GDAL is asked only about what cannot be a table, since it takes some tables for grids.
func IsImage(path string, s *source.Source) bool {
	if source.CanReread(path) && (s.Format == source.Text && isRaster(path, s) || s.Format == source.Workbook && isZippedRaster(path)) {
		s.Format = source.Raster
	}
	return s.Format == source.Picture || s.Format == source.Raster
}

func isRaster(path string, s *source.Source) bool {
	const headBytes = 1024
	head, _ := s.Peek(headBytes)
	for _, start := range rasterStarts {
		if bytes.HasPrefix(head, []byte(start)) {
			return true
		}
	}
	if textRaster.Match(head) {
		return true
	}
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	binary := bytes.ContainsAny(head, "\x00\x01\x02\x03\x04\x05\x06\x07\x08")
	switch {
	case tableName.MatchString(path):
		return false
	case hasRawHeader(path):
		return binary || gdal.Identifies(path)
	}
	return binary && !isUTF16 && gdal.Identifies(path)
}

// hasRawHeader is for ENVI and its like, whose samples have no signature.
func hasRawHeader(path string) bool {
	for _, stem := range []string{path, strings.TrimSuffix(path, filepath.Ext(path))} {
		for _, extension := range []string{".hdr", ".HDR"} {
			if exists(stem + extension) {
				return true
			}
		}
	}
	return false
}

// isZippedRaster is also true where only GDAL could tell and is not there, so that the error asks for it.
func isZippedRaster(path string) bool {
	return gdal.ZipMembers(path) != nil && (gdal.Load() != nil || gdal.Identifies(path))
}
