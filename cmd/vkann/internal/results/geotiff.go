package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/nets/geotiff"
)

// rasterFile writes a GeoTIFF as the parts come.
type rasterFile struct {
	*geotiff.Writer
	files *outputs.Set
	file  *outputs.File
	path  string
	// bands gives a part's winners and values, either of which may be nil.
	bands func(Part) ([]int32, []float64)
}

func (s *pictureSink) newRasterFile(file *outputs.File, path string, first Part, layout geotiff.Layout, bands func(Part) ([]int32, []float64)) (sink, error) {
	writer, err := geotiff.Create(file.Temporary(), first.Batch, layout)
	r := &rasterFile{writer, s.Files, file, path, bands}
	if err != nil {
		return nil, r.wrap(err)
	}
	s.rasters = append(s.rasters, writer)
	return r, nil
}

func (r *rasterFile) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %s", r.path, strings.ReplaceAll(err.Error(), r.file.Temporary(), r.path))
}

func (r *rasterFile) write(part Part) error {
	winners, values := r.bands(part)
	return r.wrap(r.Write(part.Batch, winners, values))
}

func (r *rasterFile) finish() error {
	if err := r.Close(); err != nil {
		return r.wrap(err)
	}
	return r.files.FinishGeoTIFF(r.file, r.Style())
}

// newClassRaster has the classes' codes, and a band for each column that --scores and --density add to a table.
func (s *pictureSink) newClassRaster(file *outputs.File, path string, first Part) (sink, error) {
	if !s.hasWinners() {
		return s.newScoreRaster(file, path, first)
	}
	layout, classes := geotiff.LayoutOf(s.legend), 0
	for ; s.Scores && classes < len(layout.Classes); classes++ {
		layout.Values = append(layout.Values, "p:"+layout.Classes[classes].Name)
	}
	if s.Density {
		layout.Values = append(layout.Values, "log_density")
	}
	var values []float64
	written, err := s.newRasterFile(file, path, first, layout, func(part Part) ([]int32, []float64) {
		values = values[:0]
		for row := 0; layout.Values != nil && row < part.Rows; row++ {
			values = appendProbabilities(values, part, row, classes)
			if s.Density {
				values = append(values, part.LogDensities[row])
			}
		}
		return part.Winners, values
	})
	if err == nil {
		s.code = written.(*rasterFile).Code
	}
	return written, err
}

func appendProbabilities(values []float64, part Part, row, classes int) []float64 {
	if part.Probabilities.Rows > 0 {
		return appendWidened(values, part.Probabilities.Row(row))
	}
	values = append(values, slices.Repeat([]float64{0}, classes)...)
	if winner := int(part.Winners[row]); winner >= 0 && classes > 0 {
		values[len(values)-classes+winner] = 1
	}
	return values
}

func appendWidened(values []float64, more []float32) []float64 {
	values = slices.Grow(values, len(more))
	for _, v := range more {
		values = append(values, float64(v))
	}
	return values
}

// newScoreRaster holds each pixel's match, confidence, distance or log density.
func (s *pictureSink) newScoreRaster(file *outputs.File, path string, first Part) (sink, error) {
	var values []float64
	return s.newRasterFile(file, path, first, geotiff.Layout{Values: []string{s.legend.Score}}, func(part Part) ([]int32, []float64) {
		values = appendWidened(values[:0], part.Scores)
		return nil, values
	})
}
