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

// Codes reads a window of a raster's one band, and says which pixels have no data or nil. Both last until the next call.
type Codes func(window image.Rectangle) (values []float64, absent []bool, _ error)

// Codes takes more values that are no data.
func (r *Raster) Codes(noData []float64) Codes {
	slab := &slabOf[float64]{raster: r, Plan: Plan{Bands: r.DataBands()[:1], NoData: noData}}
	return func(window image.Rectangle) ([]float64, []bool, error) {
		err := slab.read(window)
		return slab.planes, slab.absent, err
	}
}

// Labels returns a function that spells each pixel's value as its label. A pixel without data has none.
func (read Codes) Labels() func(window image.Rectangle) ([]string, error) {
	names := map[float64]string{}
	return func(window image.Rectangle) ([]string, error) {
		values, absent, err := read(window)
		if err != nil {
			return nil, err
		}
		labels := make([]string, len(values))
		for i, v := range values {
			switch {
			case absent != nil && absent[i]:
				continue
			case i > 0 && v == values[i-1] && labels[i-1] != "":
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
	slab := &slabOf[float64]{raster: r, Plan: Plan{Bands: r.DataBands()}}
	return func(window image.Rectangle) (columns [][]float64, _ error) {
		if err := slab.read(window); err != nil {
			return nil, err
		}
		for band := range slab.Bands {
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
