package gdal

import (
	"fmt"
	"image"
	"math"
	"unsafe"
)

// Canvas is one band of whole numbers in GDAL's memory. They start as 0, which is no data.
type Canvas struct{ handle handle }

// NewCanvas takes a byte for each pixel if the greatest value allows, and otherwise two or four.
func NewCanvas(size image.Point, greatest int) (*Canvas, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	sample, canvas := Int32, &Canvas{}
	if greatest <= math.MaxUint8 {
		sample = Byte
	} else if greatest <= math.MaxUint16 {
		sample = UInt16
	}
	return canvas, writing.do(func() error {
		canvas.handle = c.GDALCreate(c.GDALGetDriverByName("MEM"), "", int32(size.X), int32(size.Y), 1, sample, 0)
		if canvas.handle == 0 {
			return fmt.Errorf("a map of %dx%d pixels does not fit in memory: %w", size.X, size.Y, lastError())
		}
		return check(c.GDALSetRasterNoDataValue(c.GDALGetRasterBand(canvas.handle, 1), 0))
	})
}

// Write sets a window's pixels.
func (canvas *Canvas) Write(window image.Rectangle, values []int32) error {
	return writing.do(func() error { return transfer(canvas.handle, writeFlag, window, values) })
}

// Read gives a window's pixels.
func (canvas *Canvas) Read(window image.Rectangle) ([]int32, error) {
	values := make([]int32, window.Dx()*window.Dy())
	return values, writing.do(func() error { return transfer(canvas.handle, readFlag, window, values) })
}

// transfer reads or writes a window of a dataset's first band.
func transfer(dataset handle, flag int32, window image.Rectangle, values []int32) error {
	x, y, width, height := sides(window)
	values = values[:window.Dx()*window.Dy()]
	return check(c.GDALRasterIO(c.GDALGetRasterBand(dataset, 1), flag, x, y, width, height, unsafe.Pointer(&values[0]), width, height, Int32, 0, 0))
}

// Sieve gives each patch of fewer pixels the value of its largest neighbour, as gdal_sieve.py does. Pixels that share a side are connected.
func (canvas *Canvas) Sieve(leastPixels int) error {
	const bySides = 4
	return writing.do(func() error {
		band := c.GDALGetRasterBand(canvas.handle, 1)
		return check(c.GDALSieveFilter(band, c.GDALGetMaskBand(band), band, int32(min(leastPixels, math.MaxInt32)), bySides, 0, 0, 0))
	})
}

// Close may be repeated, and called on nil.
func (canvas *Canvas) Close() {
	if canvas == nil || canvas.handle == 0 {
		return
	}
	_ = writing.do(func() error {
		c.GDALClose(canvas.handle)
		canvas.handle = 0
		return nil
	})
}
