package dataset

import (
	"errors"
	"fmt"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/dataset/internal/imagefile"
	"github.com/vkann/vkann/nets/dataset/internal/raster"
	"github.com/vkann/vkann/nets/dataset/internal/source"
	"github.com/vkann/vkann/nets/message"
)

// This file is about scenes that come as a file for each band.

// stackFiles makes the files one input if the options ask for that, or if the model was trained so and the first file lacks some of its bands.
func stackFiles(files []file, o Options) ([]file, error) {
	if !o.Stack && o.Model != nil && o.Model.Stacked && len(files) > 1 {
		bands := imagefile.ReadHeader(files[0].path).Bands
		o.Stack = bands > 0 && bands < o.Model.BandCount
	}
	if !o.Stack {
		return files, nil
	}
	stack := files[0]
	for _, f := range files {
		if !source.CanReread(f.path) {
			return nil, filename.Wrap(f.path, errors.New("the bands of a stack must be files, and not pipes"))
		}
		stack.stack = append(stack.stack, f.path)
	}
	return []file{stack}, nil
}

// checkBandFiles stops a training whose first inputs are not scenes, but bands of one.
func checkBandFiles(files []file, o Options, log *checks.Log) error {
	const enough = 64
	if len(files) < 2 || o.Model != nil || o.Pattern == nets.Image || log.Allows("band-files") {
		return nil
	}
	grids := make([]gdal.Grid, min(len(files), enough))
	for i := range grids {
		header := imagefile.ReadHeader(files[i].path)
		if !header.HasGrid() {
			return nil
		}
		if header.Bands != 1 {
			continue
		}
		grids[i] = header.Grid
		for j, earlier := range grids[:i] {
			if earlier.HasGrid() && header.SameExtent(earlier) {
				stack := message.Name("Options.Stack")
				text := message.New("it and %s each have one band, and cover the same ground, so they would be learned as two scenes; %s takes the inputs as the bands of one",
					filename.Display(files[j].path), stack)
				log.Add(files[i].path, message.Finding{Check: "band-files", Message: text, Options: []message.Option{stack}})
				return log.Refusal()
			}
		}
	}
	return nil
}

// openStack reads the input's files as one raster.
func (in *input) openStack() error {
	if err := gdal.Load(); err != nil {
		return fmt.Errorf("a stack is read through GDAL, and %w", err)
	}
	stack, grid, err := raster.Stack(in.stack)
	if err != nil {
		return err
	}
	in.image, in.closers, in.pixels = &imagefile.File{Raster: stack, Place: grid.Place, Geo: true}, append(in.closers, stack.Close), fromPicture
	return in.openBands(stack)
}
