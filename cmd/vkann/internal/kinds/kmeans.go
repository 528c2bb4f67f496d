package kinds

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/kmeans"
)

var kMeans = Kind{
	Name: "kmeans", KeepsGaps: true, Labels: NameClusters, Scale: nets.Standard, Schedule: new(kmeans.DefaultConfig().Schedule),
	Tuning: "--try clusters=2/3/4/5/6",
	Help: Help{"Find a number of clusters by k-means",
		"  vkann train kmeans --clusters 5 --restarts 10 -o groups.bin customers.csv\n  vkann train kmeans --clusters 16 -o palette.bin image.png"},
	NewTrainer: newKMeansTrainer, Adapt: adapter(func(m *kmeans.Model) trained.Model { return kMeansModel{m} }),
}

const kMeansPlusPlus = "kmeans++"

type kMeansTrainer struct {
	resumable[kmeans.Model]
	config kmeans.Config
	init   string
}

func newKMeansTrainer(flags *pflag.FlagSet) Trainer {
	k := &kMeansTrainer{config: kmeans.DefaultConfig()}
	flags.IntVar(&k.config.Clusters, "clusters", 0, "the number `K` of clusters")
	flags.StringVar(&k.init, "init", kMeansPlusPlus, "kmeans++, or a `FILE` with a centre a row, in scaled space")
	flags.IntVar(&k.config.Restarts, "restarts", k.config.Restarts, "start `N` times, and keep the lowest inertia")
	return k
}

func (k *kMeansTrainer) Configure(r *Run) error {
	if k.init == "k-means++" { // as scikit-learn spells it
		k.init = kMeansPlusPlus
	}
	switch asked, fromFile := k.config, k.init != kMeansPlusPlus; {
	case k.old != nil:
		k.config, k.init = k.old.Config(), kMeansPlusPlus
		k.config.Restarts = 1
		if err := r.keeps("centres", map[string]bool{
			"clusters": asked.Clusters != k.config.Clusters, "init": !r.repeatsCommand(), "restarts": asked.Restarts != 1,
		}); err != nil {
			return err
		}
	case !r.Given("clusters"):
		return usage.Errorf("kmeans needs --clusters K; 'vkann tune kmeans --try clusters=2/3/4' compares some")
	case fromFile && asked.Restarts > 1:
		return usage.Errorf("--restarts from the centres of %s would all end alike: leave out --restarts or --init", k.init)
	case fromFile:
		r.Outputs.Protect(k.init)
	}
	if err := r.apply(&k.config.Schedule, &k.config.Scale); err != nil {
		return err
	}
	if k.config.Shuffle {
		r.Unused("on k-means, whose steps take all rows at once", "order")
		k.config.Shuffle = false
	}
	if k.old != nil || k.init != kMeansPlusPlus {
		r.unusedSeed("on k-means whose start is given")
	}
	return usage.Mark(k.config.Check())
}

func (k *kMeansTrainer) Work(rows, features, _ float64) float64 {
	const usualSteps = 40
	return 3 * rows * features * float64(k.config.Clusters) * float64(k.config.Restarts*min(usualSteps, k.config.Epochs))
}

func (k *kMeansTrainer) Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (_ nets.Predictor, err error) {
	learn := kmeans.Train
	if k.old != nil {
		learn = k.old.Resume
	}
	if k.init != kMeansPlusPlus {
		if k.config.InitWeights, err = r.loadWeights(ctx, k.init, data); err != nil {
			return nil, err
		}
		if err := k.config.Check(); err != nil {
			return nil, filename.Wrap(k.init, err)
		}
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	r.Console.Say("inertia %.6g after %s", report.Inertia, console.Count(report.Steps, "step", "steps"))
	if !report.Converged && !r.Given("epochs") {
		r.Console.Warn("rows were still moving at the last step; --epochs allows more")
	}
	if empty := len(slices.DeleteFunc(model.Hits(), func(hits int) bool { return hits > 0 })); empty > 0 && report.Converged {
		r.Console.Warn("%s no rows, since the data has fewer distinct rows than --clusters", console.Count(empty, "cluster has", "clusters have"))
	}
	return model, nil
}

type kMeansModel struct{ *kmeans.Model }

func (m kMeansModel) Summary() string { return console.Count(m.Len(), "cluster", "clusters") }

func (m kMeansModel) RowWork() float64 { return 3 * float64(m.Len()*len(m.Schema().Means)) }

func (m kMeansModel) Legend() trained.Legend { return trained.ClusterLegend(m.Len(), m.Label) }

func (m kMeansModel) Export(unscaled bool) ([]string, nets.Matrix) { return exportWeights(m, unscaled) }

type kMeansPredictor struct{ *kmeans.Classifier }

func (m kMeansModel) NewPredictor(device *nets.Device, _ trained.Options) (trained.Predictor, error) {
	classifier, err := m.NewClassifier(device)
	return kMeansPredictor{classifier}, err
}

func (p kMeansPredictor) Predict(ctx context.Context, x nets.Matrix) (trained.Prediction, error) {
	result, err := p.Classify(ctx, x)
	return trained.Prediction{Winners: result.Clusters, Scores: result.Scores}, err
}

func (m kMeansModel) Details() map[string]any { return codebookDetails(m, m.Config()) }

func (m kMeansModel) Describe(w io.Writer) {
	fmt.Fprintf(w, "settings\trestarts %d, at most %d steps", m.Config().Restarts, m.Config().Epochs)
	trained.DescribeCodebook(w, m, "rows")
}
