package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/parzen"
)

type parzenKind struct {
	config parzen.Config
	sigma  string
}

func (k *parzenKind) addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod) {
	k.config = parzen.DefaultConfig()
	cmd.Flags().StringVar(&k.sigma, "sigma", "auto", "the window's width `S` in scaled space, or auto to choose it by leaving one row out")
	return nets.Schedule{}, nets.Standard
}

func (k *parzenKind) configure(t *training) (err error) {
	if old, resuming := t.old.(trained.Parzen); resuming {
		k.config = old.Config()
	}
	if k.sigma != "auto" {
		if k.config.Sigma, err = strconv.ParseFloat(k.sigma, 64); err != nil || k.config.Sigma == 0 {
			return usagef("--sigma %q: want a number above 0, or auto", k.sigma)
		}
	} else if t.given("sigma") {
		k.config.Sigma = 0
	}
	k.config.Progress = t.showProgress
	return asUsage(errors.Join(t.apply(new(nets.Schedule), &k.config.Scale), k.config.Check()))
}

func (k *parzenKind) work(rows, features, _ float64) float64 {
	const widthsTried, leftOut = 14, 4000
	if k.config.Sigma != 0 {
		return 0
	}
	return 3 * widthsTried * min(rows, leftOut) * rows * features
}

func (k *parzenKind) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	learn := parzen.Train
	if old, resuming := t.old.(trained.Parzen); resuming {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	if report.Tried > 0 && len(model.Classes()) > 1 {
		t.console.Say("sigma %.4g is right for %.1f%% of %d rows, each left out in turn", model.Config().Sigma, 100*report.Accuracy, report.Tried)
	}
	return trained.Parzen{Model: model}, nil
}

type knnKind struct{ config knn.Config }

func (k *knnKind) addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod) {
	k.config = knn.DefaultConfig()
	cmd.Flags().IntVar(&k.config.K, "k", k.config.K, "the number of neighbours that vote")
	return nets.Schedule{}, nets.Standard
}

func (k *knnKind) configure(t *training) error {
	if old, resuming := t.old.(trained.KNN); resuming {
		asked := k.config
		k.config = old.Config()
		override(t, "k", &k.config.K, asked.K)
	}
	return asUsage(errors.Join(t.needLabels(), t.apply(new(nets.Schedule), &k.config.Scale), k.config.Check()))
}

func (*knnKind) work(_, _, _ float64) float64 { return 0 }

func (k *knnKind) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	learn := knn.Train
	if old, resuming := t.old.(trained.KNN); resuming {
		learn = old.Resume
	}
	model, _, err := learn(ctx, device, data, k.config)
	return trained.KNN{Model: model}, err
}
