package main

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"
)

const photograph = "docs/images/coffee.png"

// jpegJob is the main job: a class map of 24 megapixels, with a Fuzzy ART model of 308 categories. It is compared with
// decoding the JPEG alone, which the command cannot avoid.
func jpegJob(own string) (commands, error) {
	input, model, wanted := filepath.Join(own, "coffee.jpg"), filepath.Join(own, "model.bin"), filepath.Join(own, "reference.png")
	if err := errors.Join(enlarge(photograph, input, 10), run("./vkann", "train", "fuzzyart", "--device", "cpu", "--vigilance", "0.915", "-o", model, photograph)); err != nil {
		return commands{}, err
	}
	if err := run("./vkann", "classify", "--device", "ref", "--model", model, "-o", wanted, input); err != nil {
		return commands{}, err
	}
	want, err := readPNG(wanted)
	return commands{
		own: []string{"classify", "--model", model, input, "-o"},
		step: func() error {
			file, err := os.ReadFile(input)
			if err == nil {
				_, err = jpeg.Decode(bytes.NewReader(file))
			}
			return err
		},
		check: func(path string) error {
			got, err := readPNG(path)
			if err == nil && (got.Rect != want.Rect || !bytes.Equal(got.Pix, want.Pix)) {
				return errors.New("the class map differs from the reference's")
			}
			return err
		},
	}, err
}

func readPNG(path string) (*image.RGBA, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if m, ok := decoded.(*image.RGBA); ok || err != nil {
		return m, err
	}
	m := image.NewRGBA(decoded.Bounds())
	draw.Draw(m, m.Rect, decoded, m.Rect.Min, draw.Src)
	return m, nil
}

func enlarge(from, to string, times int) error {
	small, err := readPNG(from)
	if err != nil {
		return err
	}
	large := image.NewRGBA(image.Rectangle{Max: small.Rect.Size().Mul(times)})
	draw.CatmullRom.Scale(large, large.Rect, small, small.Rect, draw.Src, nil)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, large, &jpeg.Options{Quality: 90}); err != nil {
		return err
	}
	return os.WriteFile(to, file.Bytes(), 0o644)
}
