package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
)

var errWindowsNeedAPicture = errors.New("window features come from a picture file or a raster, and this is not one")

// windowInput gives a picture's window features in strips.
type windowInput struct {
	strips
	extractor *imaging.Extractor
	frame     kernel.Frame
}

func (r *Reader) windowExtractor() (*imaging.Extractor, error) {
	if r.extractor == nil {
		backend, err := model.Backend(r.options.Device)
		if err != nil {
			return nil, fmt.Errorf("window features need Options.Device: %w", err)
		}
		extractor, err := imaging.Open(backend, imaging.Schema(nets.Window), nil)
		if err != nil {
			return nil, err
		}
		r.extractor = extractor
	}
	return r.extractor, nil
}

func (r *Reader) openWindows(p *picture.Picture, shared strips) (_ input, err error) {
	in := &windowInput{strips: shared}
	if in.extractor, err = r.windowExtractor(); err != nil {
		return nil, err
	}
	if in.frame, err = r.extractor.Frame(p.Bytes(nil)); err != nil {
		return nil, err
	}
	return in, r.acceptWhole(imaging.Schema(nets.Window), kernel.WindowFeatures, "window features")
}

func (in *windowInput) next(ctx context.Context) (Batch, error) {
	batch, from := in.advance()
	if from == in.done {
		return Batch{}, io.EOF
	}
	batch.Values, batch.Absent = make([]float32, (in.done-from)*in.width*kernel.WindowFeatures), picture.Transparent(in.frame.Rows(from, in.done))
	return batch, in.extractor.Windows(ctx, in.frame, from, in.done, batch.Values)
}
