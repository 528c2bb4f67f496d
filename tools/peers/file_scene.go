package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
)

// sceneJob makes the class map of a compressed GeoTIFF of 4,000 × 4,000 × 7, with an MLP of the default size. The peer has the same weights.
func sceneJob(own string) (commands, error) {
	in := func(name string) string { return filepath.Join(own, name) }
	for _, step := range [][]string{
		{"go", "run", "./tools/scene", own, "4000"},
		{"./vkann", "train", "mlp", "--device", "cpu", "--epochs", "200", "--mask", in("areas.geojson"), "--mask-field", "class", "-o", in("model.bin"), in("scene.tif")},
		{"./vkann", "export", "--model", in("model.bin"), "--unscaled", "-o", in("weights.npy")},
	} {
		if err := run(step...); err != nil {
			return commands{}, err
		}
	}
	want, err := referenceCodes(in("model.bin"), in("scene.tif"))
	return commands{
		own: []string{"classify", "--model", in("model.bin"), in("scene.tif"), "-o"},
		peer: func() ([]string, error) {
			command, err := python("scene.py")()
			return append(command, in("weights.npy"), in("scene.tif")), err
		},
		check: func(path string) error { return checkCodes(path, want) },
	}, err
}

// somePixels returns every 101st of the pixels that have data in a raster.
func somePixels(path string) (x nets.Matrix, _ error) {
	const step = 101
	reader, err := dataset.Open([]string{path}, dataset.Options{AllBands: true})
	if err != nil {
		return x, err
	}
	defer reader.Close()
	for row := 0; ; {
		batch, err := reader.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return x, nil
		} else if err != nil {
			return x, err
		}
		for ; row < batch.Rows; row += step {
			x.Rows, x.Cols, x.Values = x.Rows+1, batch.Cols, append(x.Values, batch.Row(row)...)
		}
		row -= batch.Rows
	}
}

func referenceCodes(modelFile, scene string) ([]int32, error) {
	model, modelErr := models.LoadFile(modelFile)
	x, sceneErr := somePixels(scene)
	reference, err := nets.Open("ref")
	if err := errors.Join(modelErr, sceneErr, err); err != nil {
		return nil, err
	}
	defer reference.Close()
	p, err := model.Predict(context.Background(), reference, x)
	for i := range p.Winners {
		p.Winners[i]++
	}
	return p.Winners, err
}

// checkCodes allows for the few pixels that float32 decides otherwise.
func checkCodes(path string, want []int32) error {
	got, err := somePixels(path)
	if err != nil || len(got.Values) != len(want) {
		return errors.Join(err, fmt.Errorf("%s does not have data where the scene has", path))
	}
	wrong := 0
	for i, code := range want {
		if got.Values[i] != float32(code) {
			wrong++
		}
	}
	if wrong > len(want)/10_000 {
		return fmt.Errorf("%d of %d classes differ from the reference's", wrong, len(want))
	}
	return nil
}
