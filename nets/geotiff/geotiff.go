// Package geotiff writes what a model makes of a raster's pixels as a tiled, compressed GeoTIFF, with the raster's size and place.
// It needs the system's GDAL, as package dataset does to read one.
package geotiff

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset"
)

// Class is one value of a class map.
type Class struct {
	Code  int
	Name  string
	Color color.NRGBA
}

// Codes gives each class its own number, if all are distinct whole numbers, and otherwise 1 + its index.
func Codes(classes []string) []int {
	codes, taken, own := make([]int, len(classes)), map[int]bool{}, true
	for i, class := range classes {
		value, err := strconv.ParseFloat(class, 64)
		codes[i] = int(value)
		own = own && err == nil && math.Abs(value) <= math.MaxInt32 && value == float64(codes[i]) && !taken[codes[i]]
		taken[codes[i]] = true
	}
	for i := 0; !own && i < len(codes); i++ {
		codes[i] = 1 + i
	}
	return codes
}

// Layout says what a file holds. It needs classes, or values, or both.
type Layout struct {
	// Classes says what each winner stands for, in the first band. The file has the smallest type that holds their codes.
	Classes []Class
	// Unmatched adds a class for a winner of −1, with the code 0 if that is free.
	Unmatched bool
	// Values names bands of float32, which follow. With any, the whole file is float32, and no data is NaN.
	Values []string
	// Float64 takes the place of float32, for values whose digits that would lose.
	Float64 bool
}

// Writer is a file that is being written. The names of its classes go into a second one, whose name adds ".aux.xml".
type Writer struct {
	layout  Layout
	bounds  image.Rectangle
	codes   []float64    // by winner + 1
	classes []gdal.Class // as the file has them
	write   func(batch dataset.Batch, winners []int32, values []float64) error
	close   func() error
	staged  stagedFile
}

// Create starts a file for the raster that a batch of pixels comes from. Any file at path stays as it is until [Writer.Close]
// has read the new one back, and its overviews, mask and sidecar then go with it. An empty file is written in place.
func Create(path string, from dataset.Batch, layout Layout) (*Writer, error) {
	if from.Width < 1 || from.Height < 1 || len(layout.Classes)+len(layout.Values) == 0 {
		return nil, invalid.Errorf("a GeoTIFF needs a batch of pixels, and classes or values")
	}
	if err := gdal.Load(); err != nil {
		return nil, fmt.Errorf("GeoTIFF is written through GDAL, and %w", err)
	}
	least, greatest, room := 0, 0, len(layout.Classes)+2
	for _, class := range layout.Classes {
		least, greatest = min(least, class.Code), max(greatest, class.Code)
	}
	w := &Writer{layout: layout, bounds: image.Rect(0, 0, from.Width, from.Height)}
	var err error
	w.staged, err = stage(path)
	if err != nil {
		return nil, err
	}
	path = w.staged.path
	switch {
	case least < math.MinInt32 || greatest > math.MaxInt32:
		err = invalid.Errorf("the classes' codes do not fit in 32 bits")
	case len(layout.Values) > 0 && max(-least, greatest) > 1<<24:
		err = invalid.Errorf("the classes' codes have more digits than float32 holds, so they need a file of their own")
	case len(layout.Values) > 0 && layout.Float64:
		err = start[float64](w, path, from, 1<<24)
	case len(layout.Values) > 0:
		err = start[float32](w, path, from, 1<<24)
	case least >= 0 && max(greatest+1, room) <= 1<<8:
		err = start[uint8](w, path, from, math.MaxUint8)
	case least >= 0 && max(greatest+1, room) <= 1<<16:
		err = start[uint16](w, path, from, math.MaxUint16)
	case least >= math.MinInt16 && max(greatest+1, room) <= 1<<15:
		err = start[int16](w, path, from, math.MaxInt16)
	default:
		err = start[int32](w, path, from, math.MaxInt32)
	}
	if err != nil {
		w.staged.discard()
		return nil, w.staged.wrap(err)
	}
	return w, nil
}

// describe gives no data the highest code that is free, and returns each winner's code, from that of −1 on.
func describe(layout Layout, from dataset.Batch, highest int) (file gdal.Layout, codes []float64) {
	file = gdal.Layout{Size: image.Pt(from.Width, from.Height), Place: (*gdal.Place)(from.Place), NoData: math.NaN(), Bands: layout.Values}
	if len(layout.Classes) == 0 {
		return file, nil
	}
	taken := map[int]bool{}
	for _, class := range layout.Classes {
		file.Classes, codes, taken[class.Code] = append(file.Classes, gdal.Class(class)), append(codes, float64(class.Code)), true
	}
	free := func(code int) int {
		for taken[code] {
			code = highest
			highest--
		}
		taken[code] = true
		return code
	}
	if noData := free(highest); len(layout.Values) == 0 {
		file.NoData = float64(noData)
	}
	none := file.NoData
	if layout.Unmatched {
		none = float64(free(0))
		file.Classes = slices.Insert(file.Classes, 0, gdal.Class{Code: int(none), Name: "unmatched"})
	}
	file.Bands = slices.Insert(slices.Clone(layout.Values), 0, "class")
	return file, slices.Insert(codes, 0, none)
}

func start[T gdal.Sample](w *Writer, path string, from dataset.Batch, highest int) error {
	var layout gdal.Layout
	layout, w.codes = describe(w.layout, from, highest)
	w.classes = layout.Classes
	file, err := gdal.Create[T](path, layout)
	if err != nil {
		return err
	}
	var codes, pixels []T
	for _, code := range w.codes {
		codes = append(codes, T(code))
	}
	w.close = file.Close
	w.write = func(batch dataset.Batch, winners []int32, values []float64) error {
		count, bands := batch.Window.Dx()*batch.Window.Dy(), len(layout.Bands)
		pixels = slices.Grow(pixels[:0], count*bands)[:count*bands]
		for row, winner := range winners {
			if winner < -1 || int(winner) >= len(codes)-1 {
				return invalid.Errorf("winner %d is not one of %d classes", winner, len(codes)-1)
			}
			pixels[row*bands] = codes[winner+1]
		}
		for row, each := 0, len(w.layout.Values); row*each < len(values); row++ {
			for i, v := range values[row*each:][:each] {
				pixels[(row+1)*bands-each+i] = T(v)
			}
		}
		spread(pixels, bands, batch, T(layout.NoData))
		return file.Write(batch.Window, pixels)
	}
	return nil
}

// spread moves the batch's rows from the front to their places among the absent ones.
func spread[T any](pixels []T, bands int, batch dataset.Batch, noData T) {
	row := batch.Rows
	for pixel, absent := range slices.Backward(batch.Absent) {
		if !absent {
			row--
		}
		for band := range bands {
			if absent {
				pixels[pixel*bands+band] = noData
			} else {
				pixels[pixel*bands+band] = pixels[row*bands+band]
			}
		}
	}
}

// Code is the value that a winner's pixels have. It takes −1 for a layout with Unmatched.
func (w *Writer) Code(winner int) int { return int(w.codes[winner+1]) }

// Write takes a winner for each of a batch's rows, if the file has classes, and each row's values, if it has those.
// Batches may come in any order, each once.
func (w *Writer) Write(batch dataset.Batch, winners []int32, values []float64) error {
	present := batch.Window.Dx() * batch.Window.Dy()
	fits := batch.Window.In(w.bounds) && (batch.Absent == nil || len(batch.Absent) == present)
	for _, absent := range batch.Absent {
		if absent {
			present--
		}
	}
	switch {
	case w.close == nil:
		return errors.New("the GeoTIFF is closed")
	case !fits || present != batch.Rows:
		return invalid.Errorf("the batch is not a window of this raster")
	case len(winners) != batch.Rows*min(1, len(w.layout.Classes)) || len(values) != batch.Rows*len(w.layout.Values):
		return invalid.Errorf("%d winners and %d values do not fit %d rows and this layout", len(winners), len(values), batch.Rows)
	}
	return w.staged.wrap(w.write(batch, winners, values))
}

// Close finishes the file and puts it in its place, or reports that part of it was not written. Closing again does nothing.
func (w *Writer) Close() error {
	if w.close == nil {
		return nil
	}
	defer w.staged.discard()
	err := w.close()
	w.close = nil
	if err != nil {
		return w.staged.wrap(err)
	}
	return w.staged.commit()
}
