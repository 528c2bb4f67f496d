package raster

import (
	"image"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/internal/gdal"
)

// This file finds the pixels of a slab that have no data.

// markMasked follows GDAL's mask for some of a file's bands, whose planes start at first. It also gives signed bytes their sign.
func (s *slabOf[T]) markMasked(file *gdal.Dataset, bands []int, first int) error {
	sharedRead := false
	for i, index := range bands {
		band, plane := file.Bands[index], s.plane(first+i)
		for pixel := 0; band.SignedByte && pixel < len(plane); pixel++ {
			plane[pixel] = T(int8(uint8(plane[pixel])))
		}
		switch {
		case band.Mask == gdal.NoMask, band.Mask == gdal.SharedMask && sharedRead:
		case band.Mask == gdal.ValueMask && s.markValue(plane, band):
		default:
			sharedRead = sharedRead || band.Mask == gdal.SharedMask
			if err := s.markZeros(func() error { return file.ReadMask(index, s.area, s.valid) }); err != nil {
				return err
			}
		}
	}
	for index, band := range file.Bands { // GDAL's mask takes an alpha band only as the last of two or four
		if band.Role != gdal.Alpha || slices.ContainsFunc(s.Bands, func(used int) bool { return s.raster.origins[used] == origin{file, index} }) {
			continue
		}
		if err := s.markZeros(func() error { return gdal.Read(file, s.area, []int{index}, s.valid) }); err != nil {
			return err
		}
	}
	for pixel := 0; !s.area.In(file.Covered) && pixel < s.pixels(); pixel++ {
		if !s.area.Min.Add(image.Pt(pixel%s.area.Dx(), pixel/s.area.Dx())).In(file.Covered) {
			s.markAbsent(pixel)
		}
	}
	return nil
}

// markZeros has read fill s.valid.
func (s *slabOf[T]) markZeros(read func() error) error {
	s.valid = resized(s.valid, s.pixels())
	if err := read(); err != nil {
		return err
	}
	for pixel, v := range s.valid {
		if v == 0 {
			s.markAbsent(pixel)
		}
	}
	return nil
}

// markValue marks the pixels that equal a band's no-data value, which spares GDAL a second pass over the band. It reports false
// if some may be near enough for GDAL to take them too, so that its mask must decide.
func (s *slabOf[T]) markValue(plane []T, band gdal.Band) (complete bool) {
	const pastTolerance = 1e-5 // GDAL's is about 5e-7 of the value
	value := band.NoData
	if band.Type.Whole() {
		if sample := T(value); float64(sample) == value {
			s.markEqual(plane, sample)
		}
		return value == math.Trunc(value)
	}
	if !(math.Abs(value) < missing.FillSize) { // markUnusable takes those
		return true
	}
	exact, low, high := T(value), T(value-pastTolerance*math.Abs(value)), T(value+pastTolerance*math.Abs(value))
	for pixel, v := range plane {
		if v == exact {
			s.markAbsent(pixel)
		} else if v >= low && v <= high {
			return false
		}
	}
	return true
}

// markUnusable marks NaN, fill values and those of the plan's NoData.
func (s *slabOf[T]) markUnusable(plane []T, band gdal.Band) {
	floating := !band.Type.Whole()
	for pixel := 0; floating && pixel < len(plane); pixel++ {
		if !(math.Abs(float64(plane[pixel])) < missing.FillSize) {
			s.markAbsent(pixel)
		}
	}
	for _, value := range s.NoData {
		if sample := T(value); float64(sample) == value {
			s.markEqual(plane, sample)
		}
		if rounded := float64(float32(value)); floating && rounded != value {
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
