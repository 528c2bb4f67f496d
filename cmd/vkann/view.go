package main

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/input/source"
	"github.com/vkann/vkann/internal/live"
	"github.com/vkann/vkann/internal/results"
	"github.com/vkann/vkann/internal/safetext"
	"github.com/vkann/vkann/internal/sight"
	"github.com/vkann/vkann/internal/window"
	"github.com/vkann/vkann/nets"
)

// viewing is one run of `view`.
type viewing struct {
	*app
	closeAtEnd bool
	fps        float64
	slides     chan live.Slide
	due        time.Time // of the next slide
}

func (a *app) viewCommand() *cobra.Command {
	v := &viewing{app: a}
	var modelPath, device, size string
	cmd := &cobra.Command{
		Use:     "view --model MODEL FRAME... | view som [flags] INPUT...",
		Short:   "Show a class map over pictures, or a map as it organises, in a window",
		Long:    "view needs a build with -tags glfw. Escape or Q closes its window.",
		Example: "  vkann view --model fa.bin image.png\n  vkann view --model ball.bin frames/\n  vkann view som --grid 20x15 sensors.csv",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			return v.run(cmd.Context(), func(ctx context.Context) error { return v.overlay(ctx, modelPath, device, size, inputs) })
		},
	}
	addModelFlag(cmd, &modelPath)
	addDeviceFlag(cmd, &device)
	cmd.Flags().StringVar(&size, "size", "", "read raw RGB frames of `WxH` from standard input")
	cmd.PersistentFlags().Float64Var(&v.fps, "fps", 15, "show at most `N` pictures a second")
	cmd.PersistentFlags().BoolVar(&v.closeAtEnd, "close", false, "close the window after the last picture")
	cmd.AddCommand(v.somCommand())
	return cmd
}

// run does the work beside the window, and stops it when that is closed.
func (v *viewing) run(ctx context.Context, work func(context.Context) error) error {
	switch {
	case window.ErrAbsent != nil:
		return window.ErrAbsent
	case !(v.fps >= 0.001):
		return usagef("--fps %g: want a number above 0", v.fps)
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	watching, dismiss := context.WithCancel(ctx)
	defer dismiss()
	v.slides = make(chan live.Slide)
	closed := make(chan error, 1)
	v.onMain <- func() {
		closed <- window.Run(watching, v.slides, !v.closeAtEnd)
		stop()
	}
	err := work(working)
	if close(v.slides); err != nil && working.Err() == nil {
		dismiss()
		return cmp.Or(err, <-closed)
	}
	if err != nil && ctx.Err() == nil {
		defer v.console.Say("stopped before the end")
	}
	return <-closed
}

func (v *viewing) show(ctx context.Context, title string, picture image.Image) error {
	select {
	case <-time.After(time.Until(v.due)):
		v.due = time.Now().Add(time.Duration(float64(time.Second) / v.fps))
	case <-ctx.Done():
	}
	select {
	case v.slides <- live.Slide{Picture: picture, Title: "vkann: " + safetext.Line(title)}:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (v *viewing) overlay(ctx context.Context, modelPath, device, size string, inputs []string) error {
	m, err := v.loadModel(modelPath)
	if err := errors.Join(err, asUsage(needInputs(nil, inputs))); err != nil {
		return err
	}
	if err := sight.Check(m.Schema()); err != nil {
		return source.Named(modelPath, err)
	}
	from, err := v.film(inputs, size)
	if err != nil {
		return err
	}
	return v.withDevice(device, trackingWork(from, m), func(device *nets.Device) error {
		return results.Overlay(ctx, from, m, device, func(name string, picture image.Image) error { return v.show(ctx, name, picture) })
	})
}
