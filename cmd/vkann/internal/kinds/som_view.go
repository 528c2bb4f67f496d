package kinds

import (
	"context"
	"fmt"
	"image"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/som"
)

// mapAnimation draws a map's checkpoints as it organises.
type mapAnimation struct {
	show       func(ctx context.Context, title string, picture image.Image) error
	projection *chart.Projection
}

func (*somTrainer) ViewHelp() Help {
	return Help{"Watch a map organise. It starts from random rows, and takes the flags of 'train som'",
		"  vkann view som sensors.csv\n  vkann view som --mode online --grid 20x20 -o map.bin image.png"}
}

func (k *somTrainer) Animate(show func(context.Context, string, image.Image) error) {
	k.animation = &mapAnimation{show: show}
}

func (a *mapAnimation) start(ctx context.Context, k *somTrainer, x nets.Matrix) {
	const mostSlides = 200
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
		return a.draw(ctx, fmt.Sprintf("%.0f%% trained", 100*share), m.(*som.Model), x)
	}
}

func (a *mapAnimation) draw(ctx context.Context, title string, m *som.Model, x nets.Matrix) error {
	if a.projection == nil {
		const mostRows, mostValues = 2000, 1 << 18
		rows := make([]int, min(x.Rows, mostRows, max(3, mostValues/x.Cols)))
		for i := range rows {
			rows[i] = parallel.Cut(x.Rows, i, len(rows))
		}
		a.projection = chart.NewProjection(m.Scaling().Apply(x.Select(rows)))
	}
	picture, err := a.projection.DrawMesh(ctx, somModel{m}.lattice(), m.Weights(), uMatrixPanel(m))
	if err != nil {
		return err
	}
	return a.show(ctx, title, picture)
}
