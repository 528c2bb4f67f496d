package geotiff_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/geotiff"
)

// writeMap classifies a scene a window at a time.
func writeMap(ctx context.Context, device *nets.Device, model nets.Predictor, classes []geotiff.Class, scene, path string) error {
	reader, err := dataset.Open([]string{scene}, dataset.Options{Model: new(model.Schema()), Device: device, AnyOrder: true})
	if err != nil {
		return err
	}
	defer reader.Close()
	batch, err := reader.Next(ctx)
	if err != nil {
		return err
	}
	file, err := geotiff.Create(path, batch, geotiff.Layout{Classes: classes})
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // after a failure
	for ; err == nil; batch, err = reader.Next(ctx) {
		p, err := model.Predict(ctx, device, batch.Matrix)
		if err != nil {
			return err
		}
		if err := file.Write(batch, p.Winners, nil); err != nil {
			return err
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return file.Close()
}

// This needs GDAL, and a model that was trained on the scene's bands.
func Example() {
	device, model := expect.Must(nets.Open("cpu")), expect.Must(art.Load(os.Stdin))
	defer device.Close()
	classes := []geotiff.Class{{Code: 11, Name: "town"}, {Code: 311, Name: "forest"}}
	fmt.Println(writeMap(context.Background(), device, model, classes, "scene.tif", "map.tif"))
}

func TestAMapHasTheCodesOfItsClasses(t *testing.T) {
	expect.Needs(t, "gdal_translate")
	const scene = "../../testdata/pictures/stripes-fax.tif"
	ctx, device, path := t.Context(), expect.Must(nets.Open("cpu")), filepath.Join(t.TempDir(), "map.tif")
	defer device.Close()
	data, _, _ := dataset.Load(ctx, []string{scene}, dataset.Options{})
	model, _, _ := art.Train(ctx, device, data, art.DefaultConfig())
	expect.Must(0, writeMap(ctx, device, model, []geotiff.Class{{Code: 11, Name: "dark"}, {Code: 311, Name: "light"}}, scene, path))
	codes, _, _ := dataset.Load(ctx, []string{path}, dataset.Options{AllBands: true})
	expect.Equal(t, codes.Values[6:10], []float32{11, 11, 311, 311})
}

func ExampleCodes() {
	fmt.Println(geotiff.Codes([]string{"-1", "0", "311"}), geotiff.Codes([]string{"07", "7"}), geotiff.Codes([]string{"1.5", "2", "wood"}))
	// Output: [-1 0 311] [1 2] [1 2 3]
}
