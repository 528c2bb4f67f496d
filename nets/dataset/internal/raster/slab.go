package raster

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/gdal"
)

// slab holds some whole blocks of a raster, in the file's own type, and knows which of their pixels have no data.
type slab interface {
	read(area image.Rectangle) error
	// cut copies a part, with a margin in which the raster's edges are repeated.
	cut(part image.Rectangle, margin int) Window
	pixelBytes() int
}

type slabOf[T gdal.Sample] struct {
	raster *Raster
	bands  []int
	noData []float64 // besides each band's own

	area   image.Rectangle
	planes []T
	absent []bool // nil if all have data
	marks  []bool // its memory
	valid  []uint8
}

func (r *Raster) newSlab(bands []int, noData []float64) (slab, error) {
	if r.NoDataApplied {
		noData = nil
	}
	sample := r.Bands[bands[0]].Type
	for _, i := range bands {
		switch band := r.Bands[i]; {
		case band.Type.Complex():
			return nil, fmt.Errorf("band %d has complex numbers; save their amplitude, or their two parts as bands", i+1)
		case band.Type != r.Bands[bands[0]].Type:
			sample = gdal.Float64
		case band.SignedByte && sample == gdal.Byte:
			sample = gdal.Int16
		}
	}
	switch sample {
	case gdal.Byte:
		return &slabOf[uint8]{raster: r, bands: bands, noData: noData}, nil
	case gdal.UInt16:
		return &slabOf[uint16]{raster: r, bands: bands, noData: noData}, nil
	case gdal.Int16, gdal.Int8:
		return &slabOf[int16]{raster: r, bands: bands, noData: noData}, nil
	case gdal.Float32:
		return &slabOf[float32]{raster: r, bands: bands, noData: noData}, nil
	}
	return &slabOf[float64]{raster: r, bands: bands, noData: noData}, nil
}

func (s *slabOf[T]) pixelBytes() int { return len(s.bands)*int(unsafe.Sizeof(T(0))) + 1 }

func resized[T any](values []T, n int) []T {
	if n > cap(values) {
		return make([]T, n)
	}
	return values[:n]
}

func (s *slabOf[T]) pixels() int { return s.area.Dx() * s.area.Dy() }

func (s *slabOf[T]) plane(i int) []T { return s.planes[i*s.pixels():][:s.pixels()] }

func (s *slabOf[T]) markAbsent(pixel int) {
	if s.absent == nil {
		s.marks = resized(s.marks, s.pixels())
		clear(s.marks)
		s.absent = s.marks
	}
	s.absent[pixel] = true
}

func (s *slabOf[T]) read(area image.Rectangle) error {
	s.area, s.absent = area, nil
	s.planes = resized(s.planes, s.pixels()*len(s.bands))
	if s.raster.picture != nil {
		s.copyPicture()
	} else if err := s.readDataset(); err != nil {
		return fmt.Errorf("the raster is damaged or cut short in rows %d to %d: %w", area.Min.Y, area.Max.Y-1, err)
	}
	for i, band := range s.bands {
		s.findNoData(s.plane(i), s.raster.Bands[band])
	}
	return nil
}

func (s *slabOf[T]) copyPicture() {
	for pixel := range s.pixels() {
		c := s.raster.picture.At(s.area.Min.X+pixel%s.area.Dx(), s.area.Min.Y+pixel/s.area.Dx())
		for i, band := range s.bands {
			s.planes[i*s.pixels()+pixel] = T((uint32([3]uint16{c.R, c.G, c.B}[band]) + uint32(s.raster.levels/2)) / uint32(s.raster.levels))
		}
		if c.A == 0 {
			s.markAbsent(pixel)
		}
	}
}

func (s *slabOf[T]) readDataset() error {
	d := s.raster.dataset
	if err := gdal.Read(d, s.area, s.bands, s.planes); err != nil {
		return err
	}
	markZeros := func(read func() error) error {
		s.valid = resized(s.valid, s.pixels())
		err := read()
		for pixel, v := range s.valid {
			if v == 0 {
				s.markAbsent(pixel)
			}
		}
		return err
	}
	for i, band := range d.Bands {
		if band.Role == gdal.Alpha && !slices.Contains(s.bands, i) {
			if err := markZeros(func() error { return gdal.Read(d, s.area, []int{i}, s.valid) }); err != nil {
				return err
			}
		}
	}
	if d.Masked {
		return markZeros(func() error { return d.ReadMask(s.area, s.valid) })
	}
	return nil
}

// findNoData also gives signed bytes their sign. NaN and fill values need no flag.
func (s *slabOf[T]) findNoData(plane []T, band gdal.Band) {
	for pixel := 0; band.SignedByte && pixel < len(plane); pixel++ {
		plane[pixel] = T(int8(uint8(plane[pixel])))
	}
	half := 0.5
	floating := T(half) != 0
	for pixel := 0; floating && pixel < len(plane); pixel++ {
		if !(math.Abs(float64(plane[pixel])) < missing.FillSize) {
			s.markAbsent(pixel)
		}
	}
	for _, value := range missing.Union(band.NoData, s.noData) {
		if sample := T(value); float64(sample) == value {
			s.markEqual(plane, sample)
		}
		if rounded := float64(float32(value)); floating && rounded != value && (band.Type == gdal.Float32 || band.Type == gdal.Float64) {
			s.markEqual(plane, T(rounded))
		}
	}
}

func (s *slabOf[T]) markEqual(plane []T, value T) {
	for pixel := 0; pixel < len(plane); pixel++ {
		for len(plane)-pixel > 8 { // most pixels have data
			if v := (*[8]T)(plane[pixel:]); v[0] == value || v[1] == value || v[2] == value || v[3] == value || v[4] == value || v[5] == value || v[6] == value || v[7] == value {
				break
			}
			pixel += 8
		}
		if plane[pixel] == value {
			s.markAbsent(pixel)
		}
	}
}

// at finds a pixel in a plane.
func (s *slabOf[T]) at(x, y int) int { return (y-s.area.Min.Y)*s.area.Dx() + x - s.area.Min.X }

func (s *slabOf[T]) cut(part image.Rectangle, margin int) Window {
	outer, bands := part.Inset(-margin), len(s.bands)
	inner, rowValues := outer.Intersect(s.area), outer.Dx()*bands
	w := Window{Rectangle: part, Values: make([]float32, outer.Dy()*rowValues)}
	_ = parallel.For(context.Background(), outer.Dy(), 2*rowValues, func(from, to int) { // fails only if cancelled
		for i := from; i < to; i++ {
			row, first := w.Values[i*rowValues:][:rowValues], s.at(inner.Min.X, max(inner.Min.Y, min(inner.Max.Y-1, outer.Min.Y+i)))
			left := (inner.Min.X - outer.Min.X) * bands
			s.interleave(row[left:][:inner.Dx()*bands], first, margin > 0)
			for j := left - 1; j >= 0; j-- {
				row[j] = row[j+bands]
			}
			for j := left + inner.Dx()*bands; j < rowValues; j++ {
				row[j] = row[j-bands]
			}
		}
	})
	for y := part.Min.Y; s.absent != nil && y < part.Max.Y; y++ {
		w.Absent = append(w.Absent, s.absent[s.at(part.Min.X, y):][:part.Dx()]...)
	}
	if !slices.Contains(w.Absent, true) {
		w.Absent = nil
	}
	return w
}

// interleave fills a run of pixels, from the one at first in the planes.
func (s *slabOf[T]) interleave(run []float32, first int, withGaps bool) {
	bands := len(s.bands)
	pixels := len(run) / bands
	for band := range bands {
		at := band
		for _, v := range s.plane(band)[first:][:pixels] {
			run[at] = float32(v)
			at += bands
		}
	}
	for i := 0; withGaps && s.absent != nil && i < pixels; i++ {
		for band := 0; s.absent[first+i] && band < bands; band++ {
			run[i*bands+band] = Gap
		}
	}
}
