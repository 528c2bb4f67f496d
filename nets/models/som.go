package models

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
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
		textSetting("grid", &s.grid, orWant("WxH, such as 32x24", picture.ParseSize), "", "", "the map's size, `WxH` (default: chosen from the data; 10x10 for FCS files)").fixedBy("map"),
		choiceSetting("topology", &c.Topology, "rect hex", "rect or hex").fixedBy("map"),
		{Name: "toroidal", Type: Bool, Default: "false", Help: "join opposite edges", partOf: "map", set: assign(&c.Toroidal, orWant("true or false", strconv.ParseBool))},
		choiceSetting("mode", &c.Mode, "batch online", "batch or online"),
		choiceSetting("metric", &c.Metric, "euclidean manhattan cosine", "euclidean, manhattan or cosine").fixedBy("map"),
		choiceSetting("neighborhood", &c.Neighborhood, "gaussian box", "gaussian or box"),
		textSetting("radius", &c.Radius, parseDecay, "", "", "the neighborhood's radius, from `A:B` over the run (default: chosen from the grid)"),
		textSetting("rate", &c.Rate, parseDecay, "", "", "online training's rate, from `A:B` over the run (default 0.5:0.01)"),
		textSetting("init", &s.init, asText, "", "pca random", "pca, random, or a `FILE` with a unit a row, in scaled space (default: pca; random for a torus)"),
		textSetting("clusters", &c.Clusters, parseCount("auto", som.AutoClusters), "", "auto", "group the units into `K` clusters, or auto for the best silhouette"),
		choiceSetting("linkage", &c.Linkage, "ward average", "how units are merged into clusters: ward, by their hits, or average, by their weights alone (default: ward; average for FCS files)"),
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
	c.InitWeights, c.InitUnscaled = t.options.Start, t.options.Start.Values != nil
	switch err := t.useStart(s.init, "map", string(som.PCA), string(som.Random)); {
	case err != nil:
		return err
	case t.WeightsFile != "" && c.Width == 0:
		return model.Refuse("%s names a file of weights, which needs %s", message.Set("init", s.init), message.Name("grid"))
	case c.InitUnscaled && c.Width == 0:
		return model.Refuse("%s needs %s", message.Name("TrainOptions.Start"), message.Name("grid"))
	case c.Mode == som.Online && t.options.Shared:
		return model.Refuse("%s cannot split %s: the order of the rows matters, as each moves the map that the next one meets; give %s",
			message.Name("Options.Ranks"), online, message.Set("mode", "batch"))
	}
	if c.Mode == som.Batch {
		why := message.New("on batch training; it is for %s", online)
		t.warnIfGiven(why, "rate")
		if c.Shuffle { // the file's order is what a batch map takes in any case
			t.warnIfGiven(why, "order")
		}
	}
	if c.Clusters == 0 {
		t.warnIfGiven(message.New("on a map without clusters; give %s", message.Set("clusters", "K")), "linkage")
	}
	if t.options.Resume == nil && t.WeightsFile == "" {
		c.Init = som.Init(s.init)
	} else if c.Clusters != som.AutoClusters && (c.Mode == som.Batch || !c.Shuffle) {
		t.warnIfSeedGiven(message.New("on a map whose start is given, but for %s with %s", online, message.Set("order", "random")))
	}
	return c.Check()
}

// work guesses at a grid and a number of epochs that are left to be chosen.
func (s *somTraining) work(size DataSize) nets.Work {
	rows := float64(size.Rows)
	units, epochs := cmp.Or(float64(s.config.Width*s.config.Height), min(900, 5*math.Sqrt(rows))), float64(cmp.Or(s.config.Epochs, 40))
	if s.config.Mode == som.Batch {
		return size.batchEpochs(epochs, units)
	}
	// A GPU searches and moves the whole map for each row. The cores move only the winner's neighbourhood.
	search := 3 * epochs * units * size.values()
	return nets.Work{Operations: 2 * search, Skipped: search, Steps: epochs * rows, Bytes: 4 * epochs * size.values()}
}

func (s *somTraining) train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	if t.options.Partial && t.options.Resume != nil { // resuming would move the units to this part alone
		return learnRows(ctx, device, t.options.Resume, data)
	}
	if err := t.readStart(ctx, data, &s.config.InitWeights, &s.config); err != nil {
		return nil, err
	}
	m, report, err := s.learn(ctx, device, data, s.config)
	if err != nil {
		return nil, err
	}
	t.Report = report
	notes.saySilhouettes(report.Silhouettes)
	notes.say("quantization error %.4g, topographic error %.4g", report.QuantizationError, report.TopographicError)
	if p := m.Profiles(); p != nil && len(p.Rows) < s.config.Clusters {
		notes.warn("the map has %s, since further splits tie with each other", plural.Count(len(p.Rows), "cluster", "clusters"))
	} else if p != nil && slices.Contains(p.Rows, 0) {
		empty := len(slices.DeleteFunc(p.Rows, func(rows int) bool { return rows > 0 }))
		notes.warn("%s only units that won none of these rows", plural.Count(empty, "cluster has", "clusters have"))
	}
	return m, nil
}

func describeSOM(m *som.Model, d *Description) {
	c := m.Config()
	d.Summary, d.Parameters = fmt.Sprintf("%dx%d units", c.Width, c.Height), []any{c, m.LastRun()}
	if c.Clusters == som.AutoClusters {
		d.Parameters = append(d.Parameters, map[string]string{"clusters": "auto"})
	}
	d.Legend = numberedLegend(d.Kind, m.Len(), metrics.Distance, m.Label)
	d.Legend.OnLattice = true
	d.Legend.Colors = func() []color.NRGBA { return colors.Units(c.Width, c.Height) }
	d.Legend.Cells = func(unit int) []string {
		return []string{strconv.Itoa(unit), strconv.Itoa(unit % c.Width), strconv.Itoa(unit / c.Width)}
	}
	describeCodebook(m, d, "unit", "units")
	if m.Clusters() != nil {
		clusters := clusterLegend(m)
		d.Summary += " in " + plural.Count(clusters.Winners, "cluster", "clusters")
		d.Legend.Grouping = &Grouping{Column: d.Kind.Grouping, Legend: &clusters, Of: func(p nets.Prediction) []int32 { return p.Clusters }}
		d.Groups, d.measure = clusters.Groups, metrics.Silhouette
	}
	d.targetValues = m.Values
	d.details = func() map[string]any { return somDetails(m, d) }
	d.inspect = func(w inspection) { inspectSOM(w, m, d.Legend) }
}

// clusterLegend describes a map with its clusters in place of its units. A cluster has the label whose units have the most hits in it.
func clusterLegend(m *som.Model) Legend {
	type vote struct {
		cluster int32
		label   string
	}
	clusters, votes := m.Clusters(), map[vote]int{}
	hits := clusterHits(m)
	labels := make([]string, len(hits))
	for unit, unitHits := range m.Hits() {
		cluster, label := clusters[unit], m.Label(unit)
		votes[vote{cluster, label}] += unitHits
		if votes[vote{cluster, label}] > votes[vote{cluster, labels[cluster]}] {
			labels[cluster] = label
		}
	}
	legend := numberedLegend(kMeansKind(), len(hits), metrics.Distance, labelFrom(labels))
	legend.Groups = func() Groups {
		g := Groups{One: "cluster", Many: "clusters", Counted: "training rows", Counts: hits, Label: legend.Label, Centres: clusterWeights(m, hits)}
		g.Shown = notRowMeans(m, "the mean of its units' weights")
		return g.WithProfiles(m.Profiles(), g.Counted)
	}
	return legend
}

func clusterHits(m *som.Model) []int {
	clusters := m.Clusters()
	hits := make([]int, slices.Max(clusters)+1)
	for unit, unitHits := range m.Hits() {
		hits[clusters[unit]] += unitHits
	}
	return hits
}

// clusterWeights gives the mean of each cluster's units, with the scaling undone. They count by their hits, or alike if none has any.
func clusterWeights(m *som.Model, totals []int) nets.Matrix {
	units, clusters := m.Weights(), m.Clusters()
	means := mat.NewDense(len(totals), units.Cols, nil)
	sizes := make([]int, len(totals))
	for _, cluster := range clusters {
		sizes[cluster]++
	}
	for unit, hits := range m.Hits() {
		cluster := int(clusters[unit])
		mean, share := means.RawRowView(cluster), 1/float64(sizes[cluster])
		if totals[cluster] > 0 {
			share = float64(hits) / float64(totals[cluster])
		}
		for j, w := range units.Row(unit) {
			mean[j] += share * float64(w)
		}
	}
	weights := nets.FromGonum(means)
	weights.Remainders = nil
	return m.Scaling().Invert(weights)
}

func somDetails(m *som.Model, d *Description) map[string]any {
	details := codebookDetails(m, d.Legend, m.Config())
	details["last_run"], details["umatrix"] = m.LastRun(), m.UMatrix()
	if values := m.Values(); values != nil {
		details["values"] = values
	}
	if d.Groups != nil {
		details["clusters"], details["cluster_hits"] = m.Clusters(), clusterHits(m)
		d.Groups().addMeans(details)
	}
	return details
}

func inspectSOM(w inspection, m *som.Model, units Legend) {
	c, run := m.Config(), m.LastRun()
	shape := map[bool]string{false: "flat", true: "toroidal"}[c.Toroidal]
	fmt.Fprintf(w, "settings\t%s, %s, %s distance, %s neighborhood\n", c.Topology, shape, c.Metric, c.Neighborhood)
	fmt.Fprintf(w, "trained\t%s, epochs %d, radius %g:%g", c.Mode, run.Epochs, run.Radius.From, run.Radius.To)
	if c.Mode == som.Online {
		fmt.Fprintf(w, ", rate %g:%g", run.Rate.From, run.Rate.To)
	}
	if units.Grouping == nil {
		listGroups(w, m, units, "hits", m.Values())
		return
	}
	// A list of a thousand units would bury the clusters.
	fmt.Fprintf(w, "\nclusters\tby %s linkage; %s has the units", cmp.Or(c.Linkage, som.Ward), w.detailsName)
	listGroups(w, m, *units.Grouping.Legend, "rows", nil)
}
