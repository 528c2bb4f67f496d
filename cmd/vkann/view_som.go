package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/chart"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// watchedSOM is `train som`, with each checkpoint drawn in the window.
type watchedSOM struct {
	somKind
	view       *viewing
	projection *chart.Projection
}

func (v *viewing) somCommand() *cobra.Command {
	t, k := &training{app: v.app, watched: true}, &watchedSOM{view: v}
	cmd := t.command(k, "som", "Watch a map organise. It starts from random rows, and takes the flags of 'train som'",
		"  vkann view som sensors.csv\n  vkann view som --mode online --grid 20x20 -o map.bin image.png")
	cmd.Use = "som [flags] [-o MODEL] INPUT..."
	cmd.RunE = func(cmd *cobra.Command, inputs []string) error {
		return v.run(cmd.Context(), func(ctx context.Context) error { return t.run(ctx, k, inputs) })
	}
	return cmd
}

func (k *watchedSOM) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	const mostSlides = 200
	if t.checkpoint != "" {
		return nil, usagef("--checkpoint is for 'train som'")
	}
	if k.init == "" {
		k.config.Init = som.Random
	}
	share, shown := 0.0, -1.0
	k.config.Progress, k.config.CheckpointEvery = func(p nets.Progress) { share = float64(p.Done) / float64(p.Total) }, 0
	k.config.Checkpoint = func(m nets.Model) error {
		if share-shown < 1.0/mostSlides {
			return nil
		}
		shown = share
		return k.draw(ctx, fmt.Sprintf("%.0f%% trained", 100*share), trained.SOM{Model: m.(*som.Model)}, data.Matrix)
	}
	m, err := k.somKind.train(ctx, t, device, data)
	if err != nil {
		return nil, err
	}
	return m, k.draw(ctx, "trained", m.(trained.SOM), data.Matrix)
}

func (k *watchedSOM) draw(ctx context.Context, title string, m trained.SOM, x nets.Matrix) error {
	if k.projection == nil {
		const mostRows, mostValues = 2000, 1 << 18
		rows := model.NewPatterns(min(x.Rows, mostRows, max(3, mostValues/x.Cols)), x.Cols)
		if err := rows.Scale(ctx, new(model.ScalingOf(m)), x, func(i int) int { return i * x.Rows / rows.Rows }); err != nil {
			return err
		}
		k.projection = chart.NewProjection(rows.Unpadded())
	}
	picture, err := k.projection.Organising(ctx, m.Lattice(), m.Weights(), chart.Values("U-matrix: mean distance to neighbours", m.UMatrix()))
	if err != nil {
		return err
	}
	return k.view.show(ctx, title, picture)
}
