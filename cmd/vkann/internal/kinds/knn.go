package kinds

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/knn"
)

var nearestNeighbors = Kind{
	Name: "knn", Serial: OnlyKeepsRows, Regresses: true, Labels: LearnIfGiven, Scale: nets.Standard,
	Tuning: "--label class --try k=1/5/15",
	Help: Help{"Predict a class or a number from the nearest rows, or only find them",
		"  vkann train knn --label Species --k 3 -o iris.bin iris.csv\n  vkann train knn --scale none -o index.bin vectors.npy"},
	NewTrainer: newKNNTrainer, Adapt: adapter(func(m *knn.Model) trained.Model { return knnModel{storedRows{m, m.Config()}, m} }),
}

type knnTrainer struct {
	resumable[knn.Model]
	config knn.Config
}

func newKNNTrainer(flags *pflag.FlagSet) Trainer {
	k := &knnTrainer{config: knn.DefaultConfig()}
	flags.IntVar(&k.config.K, "k", k.config.K, "the number of neighbours that vote")
	return k
}

func (k *knnTrainer) Configure(r *Run) error {
	if old := k.old; old != nil {
		asked := k.config
		k.config = old.Config()
		override(r, "k", &k.config.K, asked.K)
	}
	return usage.Mark(errors.Join(r.apply(new(nets.Schedule), &k.config.Scale), k.config.Check()))
}

func (*knnTrainer) Work(_, _, _ float64) float64 { return 0 }

func (k *knnTrainer) Train(ctx context.Context, _ *Run, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	learn := knn.Train
	if old := k.old; old != nil {
		learn = old.Resume
	}
	model, _, err := learn(ctx, device, data, k.config)
	return model, err
}

type knnModel struct {
	storedRows
	model *knn.Model
}

func (m knnModel) DefaultK() int { return m.model.Config().K }

func (m knnModel) NewSearch(device *nets.Device) (trained.Search, error) {
	return m.model.NewClassifier(device)
}

func (m knnModel) Summary() string {
	if len(m.Classes()) == 0 && !trained.IsRegression(m) {
		return console.Count(m.Len(), "row", "rows") + " without labels"
	}
	return fmt.Sprintf("%s with k %d", console.Count(m.Len(), "row", "rows"), m.model.Config().K)
}

func (m knnModel) Legend() trained.Legend { return trained.SupervisedLegend(m) }

func (m knnModel) StartLearning(device *nets.Device) (*trained.Learner, error) {
	return trained.NewLearner[*knn.Model](m, device, m.model.NewLearner)
}

func (m knnModel) NewPredictor(device *nets.Device, options trained.Options) (trained.Predictor, error) {
	c, err := m.model.NewClassifier(device)
	if trained.IsRegression(m) {
		return trained.NewRegressionPredictor(options, 2*m.model.Config().K, func(ctx context.Context, x nets.Matrix) ([][]float64, []float64, error) {
			result, err := c.Classify(ctx, x)
			return result.Values, nil, err
		}, c.Close), err
	}
	return trained.NewClassPredictor(options, len(m.Classes())+2*m.model.Config().K, func(ctx context.Context, x nets.Matrix) (nets.Prediction, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result, nil, err
	}, c.Close), err
}
