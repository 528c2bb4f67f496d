package results

import (
	"context"
	"image"
	"slices"

	"github.com/vkann/vkann/internal/frames"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

// Overlay passes on a copy of each frame with its class map laid over it.
func Overlay(ctx context.Context, from frames.Source, m trained.Model, device *nets.Device, use func(name string, picture image.Image) error) error {
	watcher, err := trained.NewWatcher(m, device, trained.Options{})
	if err != nil {
		return err
	}
	defer watcher.Close()
	colors := palette(m.Legend().Colors())
	return from.Each(ctx, func(frame frames.Frame) error {
		f, err := watcher.Eye.Frame(frame.NRGBA)
		if err != nil {
			return err
		}
		tinted := &image.RGBA{Pix: slices.Clone(frame.Pix), Stride: frame.Stride, Rect: frame.Rect}
		if err := watcher.Eye.EachStrip(ctx, f, func(first int, x nets.Matrix) error {
			p, err := watcher.Predict(ctx, x)
			for i, winner := range p.Winners {
				pixel, c := tinted.Pix[4*(first+i):], colors[winner-noData]
				pixel[0], pixel[1], pixel[2], pixel[3] = pixel[0]/2+c.R/2, pixel[1]/2+c.G/2, pixel[2]/2+c.B/2, 255
			}
			return err
		}); err != nil {
			return err
		}
		return use(frame.Name, tinted)
	})
}
