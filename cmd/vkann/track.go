package main

import (
	"context"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/frames"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/vision"
)

// tracking is one run of `track`.
type tracking struct {
	*app
	modelPath, device, class, size, output, marked string
}

func (a *app) trackCommand() *cobra.Command {
	t := &tracking{app: a}
	cmd := &cobra.Command{
		Use:   "track --model MODEL FRAME...",
		Short: "Find an object in each frame",
		Long: `track prints frame,x,y,confidence for each frame, with x and y empty where the object is absent.
Frames are pictures, folders of them, or - with --size for raw RGB on standard input.`,
		Example: `  vkann track --model ball.bin frames/
  ffmpeg -i match.mp4 -f rawvideo -pix_fmt rgb24 - | vkann track --model ball.bin --size 640x480 -`,
		Args: needInputs,
		RunE: func(cmd *cobra.Command, inputs []string) error { return t.run(cmd.Context(), inputs) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addModelFlag(cmd, &t.modelPath)
	flags.StringVar(&t.class, "class", "", "the `LABEL` to follow, such as '#ffffff' (default: the rarest in training)")
	flags.StringVar(&t.size, "size", "", "read raw RGB frames of `WxH` from standard input")
	flags.StringVarP(&t.output, "output", "o", "", "write the rows to a CSV `FILE`")
	flags.StringVar(&t.marked, "marked", "", "write the frames with the object ringed: PNG into a `FOLDER`, or raw RGB to NAME.rgb or -")
	a.addForceFlag(cmd)
	addDeviceFlag(cmd, &t.device)
	return cmd
}

// frameSource lists the frames, which are raw if they have a size.
func (a *app) frameSource(inputs []string, size string, m nets.Predictor) (from frames.Source, err error) {
	from.Stdin, from.SixteenBit = a.stdin, m.Schema().SixteenBit
	if size == "" {
		from.Files, _, err = a.listInputs(inputs, dataset.Options{})
		return from, err
	}
	if !slices.Equal(inputs, []string{filename.Stdin}) {
		return from, usage.Errorf("--size is for raw frames on standard input: name - as the only input")
	}
	a.outputs.Protect(filename.Stdin)
	if from.Width, from.Height, err = usage.ParseSize("--size", size); err == nil {
		err = picture.CheckSize(image.Rect(0, 0, from.Width, from.Height))
	}
	return from, usage.Mark(err)
}

// target is the class to follow.
func (t *tracking) target(m nets.Predictor) (string, error) {
	colour := "#" + strings.ToLower(strings.TrimPrefix(t.class, "#")) // a shell takes # for a comment
	if !slices.Contains(m.Classes(), t.class) && slices.Contains(m.Classes(), colour) {
		return vision.Target(m, colour)
	}
	return vision.Target(m, t.class)
}

func (t *tracking) run(ctx context.Context, inputs []string) error {
	m, err := t.loadModel(t.modelPath)
	if err != nil {
		return err
	}
	target, err := t.target(m)
	if err != nil {
		return filename.Wrap(t.modelPath, err)
	}
	from, err := t.frameSource(inputs, t.size, m)
	if err != nil {
		return err
	}
	writer, err := results.NewTrackWriter(&t.outputs, t.stdout, t.output, t.marked, from.Files)
	if err != nil {
		return err
	}
	t.keepAnswersOf(inputs, false)
	return t.withDevice(t.device, answeringJob(m, from.Files, 1), func(device *nets.Device) error {
		tracker, err := vision.NewClassifier(device, m)
		if err != nil {
			return err
		}
		defer tracker.Close()
		count, found, start := 0, 0, time.Now()
		if err := from.Each(ctx, func(frame frames.Frame) error {
			spot, err := tracker.Locate(ctx, frame.Pixels, target)
			if err != nil {
				return filename.Wrap(frame.Name, err)
			}
			count++
			if spot.Found {
				found++
			}
			return writer.Write(frame, spot)
		}); err != nil {
			return err
		}
		t.console.Say("found %s in %d of %s, at %.1f frames a second",
			target, found, plural.Count(count, "frame", "frames"), float64(count)/time.Since(start).Seconds())
		return t.outputs.Commit()
	})
}
