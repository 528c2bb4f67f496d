package checks

import (
	"errors"

	"github.com/vkann/vkann/nets/message"
)

// Array is the evidence of a training array's shape. Pixels means that it is read as one picture.
type Array struct {
	Shape  []int
	Pixels bool
}

// BandsFirst says how to mend an array in the order of rasterio and PyTorch. It is nil if the last axis can well be the bands.
func (a Array) BandsFirst() error {
	const fewBands = 4
	const onePicture = "looks like (bands, height, width), and bands must come last; save numpy.moveaxis(x, 0, -1)"
	switch s := a.Shape; {
	case s[len(s)-1] <= fewBands:
	case len(s) == 4 && s[1] <= fewBands:
		return errors.New("looks like (pictures, bands, height, width), and bands must come last; save numpy.moveaxis(x, 1, -1)")
	case len(s) != 3 || !a.Pixels:
	case s[1] > fewBands && (s[0] <= fewBands || 4*s[0] <= min(s[1], s[2])):
		return errors.New(onePicture)
	case s[1] == s[2] && s[0] != s[1]:
		return message.New("%s or, if it is many pictures, say %s", onePicture, message.Set("Options.Pattern", "image"))
	}
	return nil
}

func findBandsFirst(a Array) *Finding {
	if hint := a.BandsFirst(); hint != nil {
		return &Finding{Message: message.New("its shape %v %v", a.Shape, hint)}
	}
	return nil
}

// PaintedMask is the evidence of how many training pixels have each colour of a painted mask.
type PaintedMask map[string]int

func findManyColours(counts PaintedMask) *Finding {
	const many = 16
	if len(counts) <= many {
		return nil
	}
	return &Finding{Message: message.New("each of its %d colours would be a class; if its edges were smoothed, paint it again with a hard brush and save it as PNG", len(counts))}
}

// LabelRaster is the evidence of how many training pixels have each value of a label raster.
type LabelRaster map[string]int

func findMostlyZero(counts LabelRaster) *Finding {
	total := 0
	for _, count := range counts {
		total += count
	}
	if len(counts) <= 2 || 2*counts["0"] <= total {
		return nil
	}
	return &Finding{Message: message.New("most of it is 0, which would be learned as a class; if 0 means unlabelled, make it the no-data value, with gdal_translate -a_nodata 0")}
}
