package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
)

type artKind struct {
	supervised bool
	config     art.Config
}

func (k *artKind) addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod) {
	k.config = art.DefaultConfig()
	c, flags := &k.config, cmd.Flags()
	c.Supervised = k.supervised
	flags.Float64Var(&c.Vigilance, "vigilance", c.Vigilance, "from 0 to 1; higher gives more and smaller categories")
	flags.Float64Var(&c.Alpha, "alpha", c.Alpha, "the choice parameter, above 0")
	flags.Float64Var(&c.Beta, "beta", c.Beta, "the learning rate; 1 is fast learning")
	flags.IntVar(&c.MaxCategories, "max-categories", 0, "create at most `N` categories; rows that need more are not learned")
	return c.Schedule, nets.MinMax
}

func (k *artKind) configure(t *training) error {
	if old, resuming := t.old.(trained.ART); resuming {
		asked := k.config
		k.config = old.Config()
		if t.given("alpha") && asked.Alpha != k.config.Alpha {
			return usagef("--resume keeps the alpha of %s, %g: leave out --alpha", t.resume, k.config.Alpha)
		}
		override(t, "vigilance", &k.config.Vigilance, asked.Vigilance)
		override(t, "beta", &k.config.Beta, asked.Beta)
		override(t, "max-categories", &k.config.MaxCategories, asked.MaxCategories)
	} else if err := t.needLabels(); k.supervised && err != nil {
		return err
	}
	if err := t.apply(&k.config.Schedule, &k.config.Scale); err != nil {
		return err
	}
	return asUsage(k.config.Check())
}

// The number of categories is not known beforehand.
func (k *artKind) work(rows, features, _ float64) float64 {
	return 4 * rows * float64(k.config.Epochs) * features * min(rows, 500)
}

func (k *artKind) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	learn := art.Train
	if old, resuming := t.old.(trained.ART); resuming {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	t.reportClamped(report.Clamped)
	if report.Unlearned > 0 {
		t.console.Warn("did not learn %s that needed more than --max-categories %d; a lower --vigilance needs fewer",
			console.Count(report.Unlearned, "pattern", "patterns"), k.config.MaxCategories)
	}
	return trained.ART{Model: model}, nil
}
