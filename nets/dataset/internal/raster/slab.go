package raster

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"unsafe"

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
	Plan

	area   image.Rectangle
	planes []T
	absent []bool // nil if all have data
	marks  []bool // its memory
	valid  []uint8
}

func (r *Raster) newSlab(plan Plan) (slab, error) {
	if r.NoDataApplied {
		plan.NoData = nil
	}
	var sample gdal.Type
	for i, index := range plan.Bands {
		band := r.Bands[index]
		if band.Type.Complex() {
			return nil, fmt.Errorf("band %d has complex numbers; save their amplitude, or their two parts as bands", index+1)
		}
		own := band.Type
		if band.SignedByte || own == gdal.Int8 {
			own = gdal.Int16
		}
		if i == 0 {
			sample = own
		}
		sample = holdingBoth(sample, own)
	}
	switch sample {
	case gdal.Byte:
		return &slabOf[uint8]{raster: r, Plan: plan}, nil
	case gdal.UInt16:
		return &slabOf[uint16]{raster: r, Plan: plan}, nil
	case gdal.Int16:
		return &slabOf[int16]{raster: r, Plan: plan}, nil
	case gdal.Float32:
		return &slabOf[float32]{raster: r, Plan: plan}, nil
	}
	return &slabOf[float64]{raster: r, Plan: plan}, nil
}

// holdingBoth is the smallest of a slab's types that loses no value of two others.
func holdingBoth(a, b gdal.Type) gdal.Type {
	narrow := []gdal.Type{gdal.Byte, gdal.UInt16, gdal.Int16, gdal.Float32}
	switch {
	case !slices.Contains(narrow, a) || !slices.Contains(narrow, b):
		return gdal.Float64
	case a == b || b == gdal.Byte:
		return a
	case a == gdal.Byte:
		return b
	}
	return gdal.Float32
}

func (s *slabOf[T]) pixelBytes() int { return len(s.Bands)*int(unsafe.Sizeof(T(0))) + 1 }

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
	s.planes = resized(s.planes, s.pixels()*len(s.Bands))
	if s.raster.picture != nil {
		s.copyPicture()
	} else if err := s.readFiles(); err != nil {
		return errDamaged(area, err)
	}
	for i, band := range s.Bands {
		s.markUnusable(s.plane(i), s.raster.Bands[band])
	}
	if s.Exclude == nil {
		return nil
	}
	return s.Exclude(area, s.markAbsent)
}

func errDamaged(area image.Rectangle, cause error) error {
	return fmt.Errorf("the raster is damaged or cut short in rows %d to %d: %w", area.Min.Y, area.Max.Y-1, cause)
}

func (s *slabOf[T]) copyPicture() {
	for pixel := range s.pixels() {
		c := s.raster.picture.At(s.area.Min.X+pixel%s.area.Dx(), s.area.Min.Y+pixel/s.area.Dx())
		for i, band := range s.Bands {
			s.planes[i*s.pixels()+pixel] = T((uint32([3]uint16{c.R, c.G, c.B}[band]) + uint32(s.raster.levels/2)) / uint32(s.raster.levels))
		}
		if c.A == 0 {
			s.markAbsent(pixel)
		}
	}
}

// readFiles reads each run of bands that come from one file at once.
func (s *slabOf[T]) readFiles() error {
	for first := 0; first < len(s.Bands); {
		file := s.raster.origins[s.Bands[first]].file
		var own []int
		for i := first; i < len(s.Bands) && s.raster.origins[s.Bands[i]].file == file; i++ {
			own = append(own, s.raster.origins[s.Bands[i]].band)
		}
		if err := gdal.Read(file, s.area, own, s.planes[first*s.pixels():]); err != nil {
			return err
		}
		if err := s.markMasked(file, own, first); err != nil {
			return err
		}
		first += len(own)
	}
	return nil
}

// at finds a pixel in a plane.
func (s *slabOf[T]) at(x, y int) int { return (y-s.area.Min.Y)*s.area.Dx() + x - s.area.Min.X }

func (s *slabOf[T]) cut(part image.Rectangle, margin int) Window {
	outer, bands := part.Inset(-margin), len(s.Bands)
	inner, rowValues := outer.Intersect(s.area), outer.Dx()*bands
	gap := float32(math.NaN()) // and not the file's no-data value, which the checks would take for a fill code and look into
	if margin > 0 {
		gap = Gap
	}
	w := Window{Rectangle: part, Values: make([]float32, outer.Dy()*rowValues)}
	_ = parallel.For(context.Background(), outer.Dy(), 2*rowValues, func(from, to int) { // fails only if cancelled
		for i := from; i < to; i++ {
			row, first := w.Values[i*rowValues:][:rowValues], s.at(inner.Min.X, max(inner.Min.Y, min(inner.Max.Y-1, outer.Min.Y+i)))
			left := (inner.Min.X - outer.Min.X) * bands
			s.interleave(row[left:][:inner.Dx()*bands], first, gap)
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

// interleave fills a run of pixels, from the one at first in the planes. Those without data get gap in every band.
func (s *slabOf[T]) interleave(run []float32, first int, gap float32) {
	bands := len(s.Bands)
	pixels := len(run) / bands
	for band := range bands {
		at, samples := band, s.plane(band)[first:][:pixels]
		if s.Conversions != nil {
			for i, c := 0, s.Conversions[band]; i < pixels; i++ {
				run[at+i*bands] = float32(float64(c.Gain*float64(samples[i])) + c.Shift)
			}
			continue
		}
		for _, v := range samples {
			run[at] = float32(v)
			at += bands
		}
	}
	for i := 0; s.absent != nil && i < pixels; i++ {
		for band := 0; s.absent[first+i] && band < bands; band++ {
			run[i*bands+band] = gap
		}
	}
}
