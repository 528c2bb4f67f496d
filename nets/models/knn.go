package models

import (
	"context"
	"fmt"
	"math"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

func knnKind() Kind {
	return Kind{
		Name: "knn", Title: "k nearest neighbours", Purpose: "Predict a class or a number from the nearest rows, or only find them",
		Method: "This model keeps its training rows. For a new row it finds the k that are most alike, and answers as they do.",
		Labels: LearnIfGiven, Scale: nets.Standard, Regresses: true, GivesProbabilities: true, KeepsRows: true, Serial: holdsEveryRow,
		newTraining: newKNNTraining, describe: describeWith(describeKNN),
		classifier: classifierFrom((*knn.Model).NewClassifier), learner: learnerFrom((*knn.Model).NewLearner),
	}
}

type knnTraining struct {
	config   knn.Config
	learn    func(context.Context, *nets.Device, nets.Data, knn.Config) (*knn.Model, knn.Report, error)
	schedule nets.Schedule // takes the settings that k-NN ignores
}

func newKNNTraining(resumed nets.Predictor) training {
	if old, resuming := resumed.(*knn.Model); resuming {
		return &knnTraining{config: old.Config(), learn: old.Resume}
	}
	return &knnTraining{config: knn.DefaultConfig(), learn: knn.Train}
}

func (k *knnTraining) settings() []Setting {
	return []Setting{
		intSetting("k", &k.config.K, 1, math.Inf(1), "the number of neighbours that vote; all the rows at the last one's distance share its vote"),
		choiceSetting("metric", &k.config.Metric, "euclidean manhattan cosine", "euclidean, manhattan or cosine"),
		choiceSetting("weights", &k.config.Weights, "uniform distance", "uniform, or distance for votes that count by 1/distance"),
	}
}

func (k *knnTraining) shared() (*nets.Schedule, *nets.Scale) { return &k.schedule, &k.config.Scale }

func (k *knnTraining) complete(*Trainer) error { return k.config.Check() }

func (*knnTraining) work(DataSize) nets.Work { return nets.Work{} }

func (k *knnTraining) train(ctx context.Context, _ *Trainer, device *nets.Device, data nets.Data, _ *Notes) (nets.Predictor, error) {
	m, _, err := k.learn(ctx, device, data, k.config)
	return m, err
}

func describeKNN(m *knn.Model, d *Description) {
	describeStoredRows(m, m.Config(), d)
	d.treeCost = func() float64 { return descentCost(len(m.Schema().Means), m.Config().K) }
	rows := plural.Count(m.Len(), "row", "rows")
	d.Summary = fmt.Sprintf("%s with k %d", rows, m.Config().K)
	if !Supervised(m) {
		d.Summary = rows + " without labels"
	}
	if metric := m.Config().Metric; metric != knn.Euclidean {
		d.Summary += fmt.Sprintf(" (%s)", metric)
	}
	if m.Config().Weights == knn.Distance && Supervised(m) {
		d.Summary += ", weighted by distance"
	}
	d.spareResults += 2 * m.Config().K
}
