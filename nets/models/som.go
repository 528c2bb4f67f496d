package models

import (
	"cmp"
	"context"
	"image"
	"math"
	"strconv"

	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/som"
)

func somKind() Kind {
	return Kind{
		Name: "som", Title: "Self-organizing map", Purpose: "Train a self-organizing map",
		Method: "A self-organizing map is a grid of units, each of which is a typical row. Training puts similar units next to each other, " +
			"so the grid is a flat picture of the data. A row belongs to the unit that is most like it.",
		Labels: NameClusters, Scale: nets.Standard, Regresses: true, KeepsGaps: true, Measure: metrics.QuantizationError,
		Winner: []string{"unit", "x", "y"}, Score: "distance", Grouping: "cluster",
		newTraining: newSOMTraining, describe: describeWith(describeSOM),
		classifier: classifierFrom((*som.Model).NewClassifier), learner: learnerFrom((*som.Model).NewLearner),
	}
}

type somTraining struct {
	config som.Config
	learn  func(context.Context, *nets.Device, nets.Data, som.Config) (*som.Model, som.Report, error)
	grid   image.Point
	init   string
}

func newSOMTraining(resumed nets.Predictor) training {
	s := &somTraining{config: som.DefaultConfig(), learn: som.Train}
	if old, resuming := resumed.(*som.Model); resuming {
		s.config, s.learn = old.Config(), old.Resume
		s.grid = image.Pt(s.config.Width, s.config.Height)
	}
	return s
}

func (s *somTraining) settings() []Setting {
	c := &s.config
	return []Setting{
		textSetting("grid", &s.grid, orWant("WxH, such as 32x24", picture.ParseSize), "", "", "the map's size, `WxH` (default: chosen from the data)").fixedBy("map"),
		choiceSetting("topology", &c.Topology, "rect hex", "rect or hex").fixedBy("map"),
		{Name: "toroidal", Type: Bool, Default: "false", Help: "join opposite edges", partOf: "map", set: assign(&c.Toroidal, orWant("true or false", strconv.ParseBool))},
		choiceSetting("mode", &c.Mode, "batch online", "batch or online"),
		choiceSetting("metric", &c.Metric, "euclidean manhattan cosine", "euclidean, manhattan or cosine").fixedBy("map"),
		choiceSetting("neighborhood", &c.Neighborhood, "gaussian box", "gaussian or box"),
		textSetting("radius", &c.Radius, parseDecay, "", "", "the neighborhood's radius, from `A:B` over the run (default: chosen from the grid)"),
		textSetting("rate", &c.Rate, parseDecay, "", "", "online training's rate, from `A:B` over the run (default 0.5:0.01)"),
		textSetting("init", &s.init, asText, "", "pca random", "pca, random, or a `FILE` with a unit a row, in scaled space (default: pca; random for a torus)"),
		textSetting("clusters", &c.Clusters, parseCount("auto", som.AutoClusters), "", "auto", "group the units into `K` clusters, or auto for the best silhouette"),
	}
}

// parseDecay takes A:B, or one number for both.
func parseDecay(text string) (*som.Decay, error) {
	if _, err := parseFloat(text); err == nil {
		text += ":" + text
	}
	from, to, err := parsePair(text)
	return &som.Decay{From: from, To: to}, err
}

func (s *somTraining) shared() (*nets.Schedule, *nets.Scale) {
	return &s.config.Schedule, &s.config.Scale
}

func (s *somTraining) complete(t *Trainer) error {
	c, online := &s.config, message.Set("mode", "online")
	c.Width, c.Height = s.grid.X, s.grid.Y
	switch err := t.useStart(s.init, "map", string(som.PCA), string(som.Random)); {
	case err != nil:
		return err
	case t.WeightsFile != "" && c.Width == 0:
		return refuse("%s names a file of weights, which needs %s", message.Set("init", s.init), message.Name("grid"))
	case c.Mode == som.Online && t.options.Shared:
		return refuse("%s cannot split %s: the order of the rows matters, as each moves the map that the next one meets; give %s",
			message.Name("Options.Ranks"), online, message.Set("mode", "batch"))
	}
	if c.Mode == som.Batch {
		why := message.New("on batch training; it is for %s", online)
		t.warnIfGiven(why, "rate")
		if c.Shuffle { // the file's order is what a batch map takes in any case
			t.warnIfGiven(why, "order")
		}
	}
	if t.options.Resume == nil && t.WeightsFile == "" {
		c.Init = som.Init(s.init)
	} else if c.Clusters != som.AutoClusters && (c.Mode == som.Batch || !c.Shuffle) {
		t.warnIfSeedGiven(message.New("on a map whose start is given, but for %s with %s", online, message.Set("order", "random")))
	}
	return c.Check()
}

// cost guesses at a grid and a number of epochs that are left to be chosen.
func (s *somTraining) cost(rows, features, _ float64) float64 {
	units, epochs := cmp.Or(float64(s.config.Width*s.config.Height), min(900, 5*math.Sqrt(rows))), float64(cmp.Or(s.config.Epochs, 40))
	return 3 * rows * epochs * units * features
}

func (s *somTraining) train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	if err := t.readStart(ctx, data, &s.config.InitWeights, &s.config); err != nil {
		return nil, err
	}
	m, report, err := s.learn(ctx, device, data, s.config)
	if err == nil {
		notes.say("quantization error %.4g, topographic error %.4g", report.QuantizationError, report.TopographicError)
	}
	return m, err
}
