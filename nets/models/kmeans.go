package models

import (
	"context"
	"fmt"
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
		Labels: NameClusters, Scale: nets.Standard, KeepsGaps: true, Measure: metrics.Silhouette, Winner: []string{"cluster"}, Score: "distance",
		newTraining: newKMeansTraining, describe: describeWith(describeKMeans), classifier: classifierFrom((*kmeans.Model).NewClassifier),
	}
}

type kMeansTraining struct {
	config kmeans.Config
	learn  func(context.Context, *nets.Device, nets.Data, kmeans.Config) (*kmeans.Model, kmeans.Report, error)
	init   string
}

func newKMeansTraining(resumed nets.Predictor) training {
	k := &kMeansTraining{config: kmeans.DefaultConfig(), learn: kmeans.Train}
	if old, resuming := resumed.(*kmeans.Model); resuming {
		k.config, k.learn = old.Config(), old.Resume
		k.config.Restarts = 1
	}
	return k
}

func (k *kMeansTraining) settings() []Setting {
	return []Setting{
		intSetting("clusters", &k.config.Clusters, 1, 1<<16, "the number `K` of clusters").withoutDefault().fixedBy("centres"),
		textSetting("init", &k.init, asText, "kmeans++", "kmeans++", "kmeans++, or a `FILE` with a centre a row, in scaled space"),
		intSetting("restarts", &k.config.Restarts, 1, 10_000, "start `N` times, and keep the lowest inertia").fixedBy("centres"),
	}
}

func (k *kMeansTraining) shared() (*nets.Schedule, *nets.Scale) {
	return &k.config.Schedule, &k.config.Scale
}

func (k *kMeansTraining) complete(t *Trainer) error {
	resuming := t.options.Resume != nil
	switch err := t.useStart(k.init, "centres", "kmeans++", "k-means++"); { // scikit-learn spells it with a hyphen
	case err != nil:
		return err
	case !resuming && !t.isGiven("clusters"):
		return model.Refuse("kmeans needs %s; tuning with %s compares some", message.Set("clusters", "K"), message.Set("Grid", "clusters=2/3/4"))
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

func (k *kMeansTraining) cost(rows, features, _ float64) float64 {
	const usualSteps = 40
	return 3 * rows * features * float64(k.config.Clusters) * float64(k.config.Restarts*min(usualSteps, k.config.Epochs))
}

func (k *kMeansTraining) train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	if err := t.readStart(ctx, data, &k.config.InitWeights, &k.config); err != nil {
		return nil, err
	}
	m, report, err := k.learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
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
	d.Groups = d.Legend.Groups
	d.details = func() map[string]any { return codebookDetails(m, d.Legend, m.Config()) }
	d.inspect = func(w inspection) {
		fmt.Fprintf(w, "settings\trestarts %d, at most %d steps", m.Config().Restarts, m.Config().Epochs)
		listGroups(w, m, d.Legend, "rows", nil)
	}
}
