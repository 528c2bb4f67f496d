package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/input/source"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/som"
)

type somKind struct {
	config                   som.Config
	grid, rate, radius, init string
	initFile                 string
}

func (k *somKind) addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod) {
	k.config = som.DefaultConfig()
	c, flags := &k.config, cmd.Flags()
	flags.StringVar(&k.grid, "grid", "", "the map's size, `WxH` (default: chosen from the data)")
	flags.StringVar((*string)(&c.Topology), "topology", string(c.Topology), "rect or hex")
	flags.BoolVar(&c.Toroidal, "toroidal", false, "join opposite edges")
	flags.StringVar((*string)(&c.Mode), "mode", string(c.Mode), "batch or online")
	flags.StringVar((*string)(&c.Metric), "metric", string(c.Metric), "euclidean, manhattan or cosine")
	flags.StringVar((*string)(&c.Neighborhood), "neighborhood", string(c.Neighborhood), "gaussian or box")
	flags.StringVar(&k.radius, "radius", "", "the neighborhood's radius, from `A:B` over the run (default: chosen from the grid)")
	flags.StringVar(&k.rate, "rate", "", "online training's rate, from `A:B` over the run (default 0.5:0.01)")
	flags.StringVar(&k.init, "init", "", "pca, random, or a `FILE` with a unit a row, in scaled space (default: pca; random for a torus)")
	return c.Schedule, nets.Standard
}

func (k *somKind) configure(t *training) error {
	c := &k.config
	if t.given("grid") {
		var err error
		if c.Width, c.Height, err = parseSize("--grid", k.grid); err != nil {
			return asUsage(err)
		}
	}
	if old, resuming := t.old.(trained.SOM); resuming {
		if err := k.resume(t, old.Config()); err != nil {
			return err
		}
	}
	if c.Init = som.Init(k.init); c.Init != "" && c.Init != som.PCA && c.Init != som.Random {
		if c.Init, k.initFile = "", k.init; c.Width == 0 {
			return usagef("--init %s names a file of weights, which needs --grid", k.init)
		}
		t.outputs.Protect(k.initFile)
	}
	if err := errors.Join(setDecay(&c.Radius, "--radius", k.radius), setDecay(&c.Rate, "--rate", k.rate), t.apply(&c.Schedule, &c.Scale)); err != nil {
		return err
	}
	if t.given("rate") && c.Mode == som.Batch {
		t.console.Warn("batch training has no rate; --rate is for --mode online")
	}
	return asUsage(c.Check())
}

// resume starts from the old model's settings, and keeps the flags that may change.
func (k *somKind) resume(t *training, old som.Config) error {
	asked := k.config
	k.config = old
	override(t, "mode", &k.config.Mode, asked.Mode)
	override(t, "neighborhood", &k.config.Neighborhood, asked.Neighborhood)
	return t.keeps("map", map[string]bool{
		"grid": asked.Width != old.Width || asked.Height != old.Height, "topology": asked.Topology != old.Topology,
		"toroidal": asked.Toroidal != old.Toroidal, "metric": asked.Metric != old.Metric, "init": true,
	})
}

// setDecay takes A:B, or one number for both.
func setDecay(decay **som.Decay, flag, value string) error {
	if value == "" {
		return nil
	}
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += ":" + value
	}
	from, to, err := parsePair(flag, value)
	*decay = &som.Decay{From: from, To: to}
	return err
}

func (k *somKind) work(rows, features, _ float64) float64 {
	units, epochs := cmp.Or(float64(k.config.Width*k.config.Height), min(900, 5*math.Sqrt(rows))), float64(cmp.Or(k.config.Epochs, 40))
	return 3 * rows * epochs * units * features
}

func (k *somKind) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	learn := som.Train
	if old, resuming := t.old.(trained.SOM); resuming {
		learn = old.Resume
	}
	if k.initFile != "" {
		features := nets.Schema{Columns: data.Schema.Columns, Means: make([]float32, data.Cols)}
		start, _, err := dataset.Load(ctx, []string{k.initFile}, dataset.Options{Model: &features, Stdin: t.stdin})
		if err != nil {
			return nil, err
		}
		k.config.InitWeights = start.Matrix
		if err := k.config.Check(); err != nil {
			return nil, source.Named(k.initFile, err)
		}
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	t.console.Say("quantization error %.4g, topographic error %.4g", report.QuantizationError, report.TopographicError)
	return trained.SOM{Model: model}, nil
}
