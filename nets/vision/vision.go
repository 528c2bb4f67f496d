// Package vision turns an image.Image into data for any net. Rows of pixels run from left
// to right and then down, on a scale of 0 to 255, and alpha is ignored.
//
// A [Classifier] applies a trained model to picture after picture.
package vision

import (
	"context"
	"fmt"
	"image"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
)

var pixelScale = nets.Scale{Method: nets.Range, High: 255}

// Pixels gives a row of red, green and blue for each pixel.
func Pixels(m image.Image) (nets.Data, error) {
	if err := picture.CheckSize(m); err != nil {
		return nets.Data{}, err
	}
	p := picture.FromImage(m)
	values, _ := p.Rows(0, p.Height, 3)
	return nets.Data{Matrix: nets.Matrix{Rows: p.Width * p.Height, Cols: 3, Values: values}, Schema: imaging.Schema(nets.Pixel), Scale: pixelScale}, nil
}

// Windows gives a row of seven features for each pixel, as [nets.Window] defines them.
func Windows(ctx context.Context, device *nets.Device, m image.Image) (nets.Data, error) {
	backend, err := model.Backend(device)
	if err != nil {
		return nets.Data{}, err
	}
	extractor, err := imaging.Open(backend, imaging.Schema(nets.Window), nil)
	if err != nil {
		return nets.Data{}, err
	}
	defer extractor.Close()
	data := nets.Data{Schema: imaging.Schema(nets.Window)}
	frame, err := extractor.Frame(m)
	if err == nil {
		data.Matrix, err = extractor.Features(ctx, frame, 0, frame.Height)
	}
	return data, err
}

// Whole gives a row for each picture, resampled to a size. A pixel has red, green and blue or, if grey, only its luma.
func Whole(width, height int, grey bool, pictures ...image.Image) (nets.Data, error) {
	bands := map[bool]int{false: 3, true: 1}[grey]
	if err := picture.CheckSize(image.Rectangle{Max: image.Pt(width, height)}); err != nil {
		return nets.Data{}, err
	}
	data := nets.Data{Schema: nets.Schema{Pattern: nets.Image, Width: width, Height: height, Resize: true}, Scale: pixelScale}
	data.Rows, data.Cols = len(pictures), width*height*bands
	for i, m := range pictures {
		if err := picture.CheckSize(m); err != nil {
			return nets.Data{}, fmt.Errorf("picture %d: %w", i+1, err)
		}
		values, _ := picture.FromImage(m).Resized(width, height).Rows(0, height, bands)
		data.Values = append(data.Values, values...)
	}
	return data, nil
}

// Labels gives each pixel of a painted picture its colour, as #rrggbb, for a label. A transparent pixel has none.
func Labels(mask image.Image) ([]string, error) {
	if err := picture.CheckSize(mask); err != nil {
		return nil, err
	}
	return picture.FromImage(mask).Labels()
}
