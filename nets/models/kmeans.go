package models

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

func kMeansKind() Kind {
	return Kind{
		Name: "kmeans", Title: "k-means", Purpose: "Find a number of clusters by k-means",
		Method: "k-means splits the rows into a given number of clusters. Each has a centre, which is the mean of its rows, " +
			"and a row belongs to the cluster whose centre is nearest.",
		Labels: NameClusters, Scale: nets.Standard, KeepsGaps: true, WeighsRows: true, Measure: metrics.Silhouette, Winner: []string{"cluster"}, Score: "distance",
		newTraining: newKMeansTraining, describe: describeWith(describeKMeans), classifier: classifierFrom((*kmeans.Model).NewClassifier),
	}
}

type kMeansTraining struct {
	config kmeans.Config
	learn  func(context.Context, *nets.Device, nets.Data, kmeans.Config) (*kmeans.Model, kmeans.Report, error)
	init   string
	auto   int // what that word stands for: a resumed model's number has been chosen
}

func newKMeansTraining(resumed nets.Predictor) training {
	k := &kMeansTraining{config: kmeans.DefaultConfig(), learn: kmeans.Train, auto: kmeans.AutoClusters}
	if old, resuming := resumed.(*kmeans.Model); resuming {
		k.config, k.learn = old.Config(), old.Resume
		k.config.Restarts, k.auto = 1, old.Len()
	}
	return k
}

func (k *kMeansTraining) settings() []Setting {
	return []Setting{
		textSetting("clusters", &k.config.Clusters, parseCount("auto", k.auto), "", "auto", "the number `K` of clusters, or auto for the best silhouette").fixedBy("centres"),
		textSetting("init", &k.init, asText, "kmeans++", "kmeans++ random", "kmeans++, random rows, or a `FILE` with a centre a row, in scaled space"),
		floatSetting("tolerance", &k.config.Tolerance, Range{Max: math.MaxFloat32}, "also stop once the centres' squared moves add up to this `SHARE` of the features' mean variance"),
		intSetting("restarts", &k.config.Restarts, 1, 10_000, "start `N` times, and keep the lowest inertia").fixedBy("centres"),
	}
}

func (k *kMeansTraining) shared() (*nets.Schedule, *nets.Scale) {
	return &k.config.Schedule, &k.config.Scale
}

func (k *kMeansTraining) complete(t *Trainer) error {
	resuming := t.options.Resume != nil
	k.config.RandomStart, k.config.RowWeights = k.init == "random", t.options.RowWeights
	k.config.InitWeights, k.config.InitUnscaled = t.options.Start, t.options.Start.Values != nil
	switch err := t.useStart(k.init, "centres", "kmeans++", "k-means++", "random"); { // scikit-learn spells it with a hyphen
	case err != nil:
		return err
	case !resuming && !t.isGiven("clusters"):
		return model.Refuse("kmeans needs %s, or %s to choose their number", message.Set("clusters", "K"), message.Set("clusters", "auto"))
	case t.WeightsFile != "" && k.config.Clusters == kmeans.AutoClusters:
		return model.Refuse("the centres of %s fix the number of clusters: give it in place of %s", t.WeightsFile, message.Set("clusters", "auto"))
	case t.WeightsFile != "" && k.config.Restarts > 1:
		return model.Refuse("%s from the centres of %s would all end alike: leave out %[1]s or %[3]s", message.Name("restarts"), t.WeightsFile, message.Name("init"))
	}
	if k.config.Shuffle {
		t.warnIfGiven("on k-means, whose steps take all rows at once", "order")
		k.config.Shuffle = false
	}
	if resuming || t.WeightsFile != "" {
		t.warnIfSeedGiven("on k-means whose start is given")
	}
	return k.config.Check()
}

func (k *kMeansTraining) work(size DataSize) nets.Work {
	const usualSteps = 40
	clusters := k.config.Clusters
	if clusters == kmeans.AutoClusters { // whose trials are too small to gain from a GPU
		clusters = kmeans.DefaultConfig().Clusters
	}
	work := size.batchEpochs(float64(k.config.Restarts*min(usualSteps, k.config.Epochs)), float64(clusters))
	work.Skipped = work.Operations / 2 // the cores pass over rows whose bounds show that they stay
	return work
}

func (k *kMeansTraining) train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	if err := t.readStart(ctx, data, &k.config.InitWeights, &k.config); err != nil {
		return nil, err
	}
	m, report, err := k.learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	t.Report = report
	notes.saySilhouettes(report.Silhouettes)
	notes.say("inertia %.6g after %s", report.Inertia, plural.Count(report.Steps, "step", "steps"))
	if !report.Converged && !t.isGiven("epochs") {
		notes.warn("rows were still moving at the last step; %s allows more", message.Name("epochs"))
	}
	empty := len(slices.DeleteFunc(m.Hits(), func(hits int) bool { return hits > 0 }))
	if empty > 0 && report.Converged {
		notes.warn("%s no rows, since the data has fewer distinct rows than %s", plural.Count(empty, "cluster has", "clusters have"), message.Name("clusters"))
	}
	return m, nil
}

func describeKMeans(m *kmeans.Model, d *Description) {
	d.Summary, d.Parameters = plural.Count(m.Len(), "cluster", "clusters"), []any{m.Config()}
	d.Legend = numberedLegend(d.Kind, m.Len(), metrics.Distance, m.Label)
	describeCodebook(m, d, "cluster", "clusters")
	centres := d.Legend.Groups
	d.Groups = func() Groups {
		g := centres()
		g.Shown = notRowMeans(m, "its centre")
		return g.WithProfiles(m.Profiles(), g.Counted)
	}
	d.Legend.Groups = d.Groups
	d.details = func() map[string]any {
		details := codebookDetails(m, d.Legend, m.Config())
		d.Groups().addMeans(details)
		return details
	}
	d.inspect = func(w inspection) {
		fmt.Fprintf(w, "settings\trestarts %d, at most %d steps", m.Config().Restarts, m.Config().Epochs)
		listGroups(w, m, d.Legend, "rows", nil)
	}
}
