package raster

import (
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets/message"
)

// mostLabels bounds the classes of a label raster.
const mostLabels = 1 << 12

// Labels returns a function that reads a window of the first band, and spells each pixel's value as its label. A pixel without data has none.
func (r *Raster) Labels() func(window image.Rectangle) ([]string, error) {
	slab, names := &slabOf[float64]{raster: r, bands: r.DataBands()[:1]}, map[float64]string{}
	return func(window image.Rectangle) ([]string, error) {
		if err := slab.read(window); err != nil {
			return nil, err
		}
		labels := make([]string, len(slab.planes))
		for i, v := range slab.planes {
			switch {
			case slab.absent != nil && slab.absent[i]:
				continue
			case i > 0 && v == slab.planes[i-1] && labels[i-1] != "":
				labels[i] = labels[i-1]
				continue
			case names[v] != "":
			case len(names) == mostLabels:
				return nil, message.New("it has more than %d values, and each would be a class; if it is a measurement, name it with %s", mostLabels, message.Set("Options.Targets", "NAME"))
			case v != float64(int64(v)) && v == float64(float32(v)):
				names[v] = strconv.FormatFloat(v, 'f', -1, 32)
			default:
				names[v] = strconv.FormatFloat(v+0, 'f', -1, 64) // −0 + 0 is 0
			}
			labels[i] = names[v]
		}
		return labels, nil
	}
}

// Targets returns a function that reads a window's values, with a column for each band and NaN for no data.
func (r *Raster) Targets() func(window image.Rectangle) ([][]float64, error) {
	slab := &slabOf[float64]{raster: r, bands: r.DataBands()}
	return func(window image.Rectangle) (columns [][]float64, _ error) {
		if err := slab.read(window); err != nil {
			return nil, err
		}
		for band := range slab.bands {
			column := slices.Clone(slab.plane(band))
			for pixel, absent := range slab.absent {
				if absent {
					column[pixel] = math.NaN()
				}
			}
			columns = append(columns, column)
		}
		return columns, nil
	}
}
