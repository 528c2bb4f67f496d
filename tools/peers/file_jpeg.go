package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"
)

const photograph = "docs/images/coffee.png"

// jpegJob is the main job: a class map of 24 megapixels, with a Fuzzy ART model of 308 categories.
func jpegJob(own string, o options) (commands, error) {
	input, model, wanted := filepath.Join(own, "coffee.jpg"), filepath.Join(own, "model.bin"), filepath.Join(own, "reference.png")
	train := func(vkann, model string) error {
		return run(vkann, "train", "fuzzyart", "--device", "cpu", "--vigilance", "0.915", "-o", model, photograph)
	}
	if err := errors.Join(enlarge(photograph, input, 10), train("./vkann", model)); err != nil {
		return commands{}, err
	}
	if err := run("./vkann", "classify", "--device", "ref", "--model", model, "-o", wanted, input); err != nil {
		return commands{}, err
	}
	want, err := readPNG(wanted)
	return commands{
		own: []string{"classify", "--model", model, input, "-o"},
		peer: func() ([]string, error) {
			baseline, err := findBaseline(o.baseline)
			if err != nil {
				return nil, err
			}
			itsModel := filepath.Join(own, "baseline.bin")
			return []string{baseline, "classify", "--device", "cpu", "--model", itsModel, input, "-o"}, train(baseline, itsModel)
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

// findBaseline takes a program's path, or builds vkann as it was at a git revision.
func findBaseline(name string) (string, error) {
	if name == "" {
		return "", fmt.Errorf("%w: -baseline names one", errMissing)
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return filepath.Abs(name)
	}
	source, err := os.MkdirTemp("", "vkann-baseline")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(source) }()
	archive := filepath.Join(source, "source.tar")
	built, err := filepath.Abs(filepath.Join(folder, "baseline"))
	for _, step := range [][]string{
		{"git", "archive", "--output", archive, name}, {"tar", "-x", "-f", archive, "-C", source}, {"go", "build", "-C", source, "-trimpath", "-o", built, "./cmd/vkann"},
	} {
		if err == nil {
			_, err = output([]string{"CGO_ENABLED=0"}, step...)
		}
	}
	return built, err
}
