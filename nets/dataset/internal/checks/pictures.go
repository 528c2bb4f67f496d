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

// LabelRaster is the evidence of a label raster's values, under the pixels that have data.
type LabelRaster struct {
	Counts map[string]int
	// Pixels counts the unlabelled ones too. OfScene means that it or its input has a place on Earth.
	Pixels  int
	OfScene bool
}

// findMostlyZero passes a picture's mask of two values, which is an object and its background.
func findMostlyZero(r LabelRaster) *Finding {
	if 2*r.Counts["0"] <= r.Pixels || len(r.Counts) <= 2 && !r.OfScene {
		return nil
	}
	cure := message.Set("Options.Unlabelled", "0")
	return &Finding{Message: message.New("most of it is 0, which would be taken as a class; if 0 means unlabelled, say %s", cure), Options: []message.Option{cure}}
}
