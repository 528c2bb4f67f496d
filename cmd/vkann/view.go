package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/cmd/vkann/internal/window"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report"
	"github.com/vkann/vkann/nets/som"
	"github.com/vkann/vkann/nets/vision"
)

// viewing is one run of `view`.
type viewing struct {
	*app
	closeAtEnd bool
	fps        float64
	slides     chan window.Slide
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
	cmd.AddCommand(v.mapCommand())
	return cmd
}

// mapCommand is `view som`.
func (v *viewing) mapCommand() *cobra.Command {
	kind, _ := models.KindNamed("som") // it is in the table
	t := v.newTraining(kind)
	t.watcher = &mapWatcher{show: v.show}
	t.cmd.Use, t.cmd.Short = "som [flags] [-o MODEL] INPUT...", "Watch a map organise. It starts from random rows, and takes the flags of 'train som'"
	t.cmd.Example = examples("view som", "sensors.csv", "--mode online --grid 20x20 -o map.bin image.png")
	t.cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		return v.run(cmd.Context(), func(ctx context.Context) error { return t.run(ctx, inputs) })
	}
	return t.cmd
}

// mapWatcher shows a map as it is trained.
type mapWatcher struct {
	animation report.MapAnimation
	show      func(ctx context.Context, title string, picture image.Image) error
}

// watch has training draw its checkpoints. A map from the principal components is ordered from the start, so it starts at random.
func (w *mapWatcher) watch(ctx context.Context, settings models.Settings, options *models.TrainOptions) {
	const mostSlides = 200
	if settings["init"] == nil && options.Resume == nil {
		settings["init"] = som.Random
	}
	share, shown := 0.0, -1.0
	options.Progress = func(p nets.Progress) { share = float64(p.Done) / float64(p.Total) }
	options.CheckpointEvery = 0
	options.Checkpoint = func(m nets.Model) error {
		if share-shown < 1.0/mostSlides {
			return nil
		}
		shown = share
		return w.draw(ctx, fmt.Sprintf("%.0f%% trained", 100*share), m)
	}
}

func (w *mapWatcher) draw(ctx context.Context, title string, m nets.Model) error {
	picture, err := w.animation.Draw(ctx, m.(*som.Model))
	if err != nil {
		return err
	}
	return w.show(ctx, title, picture)
}

// run does the work beside the window, and stops it when that is closed.
func (v *viewing) run(ctx context.Context, work func(context.Context) error) error {
	switch {
	case window.ErrAbsent != nil:
		return window.ErrAbsent
	case !(v.fps >= 0.001):
		return usage.Errorf("--fps %g: want a number above 0", v.fps)
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	showing, closeWindow := context.WithCancel(ctx)
	defer closeWindow()
	v.slides = make(chan window.Slide)
	closed := make(chan error, 1)
	v.onMain <- func() {
		closed <- window.Run(showing, v.slides, !v.closeAtEnd)
		stop()
	}
	err := work(working)
	close(v.slides)
	if err != nil && working.Err() == nil {
		closeWindow()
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
	case v.slides <- window.Slide{Picture: picture, Title: "vkann: " + safetext.Line(title)}:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (v *viewing) overlay(ctx context.Context, modelPath, device, size string, inputs []string) error {
	m, err := v.loadModel(modelPath)
	if err := errors.Join(err, usage.Mark(needInputs(nil, inputs))); err != nil {
		return err
	}
	legend := models.Describe(m).Legend
	if legend.Scoring == metrics.NoScore {
		return usage.Errorf("view shows classes, and %s is a regression; 'vkann predict' writes its values", modelPath)
	}
	from, err := v.frameSource(inputs, size, m)
	if err != nil {
		return err
	}
	return v.withDevice(device, answeringJob(m, from.Files, 1), func(device *nets.Device) error {
		classifier, err := vision.NewClassifier(device, m)
		if err != nil {
			return filename.Wrap(modelPath, err)
		}
		defer classifier.Close()
		return results.Overlay(ctx, from, legend, classifier, func(name string, picture image.Image) error { return v.show(ctx, name, picture) })
	})
}
