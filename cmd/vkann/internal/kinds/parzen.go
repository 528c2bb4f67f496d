package kinds

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/colors"
	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/parzen"
)

var parzenWindows = Kind{
	Name: "parzen", Serial: OnlyKeepsRows, Regresses: true, Labels: LearnIfGiven, Scale: nets.Standard,
	Tuning: "--label class --try sigma=0.1/0.3/1",
	Help: Help{"Learn classes, numbers or a density with Parzen windows",
		"  vkann train parzen --label Species -o iris.bin iris.csv\n  vkann train parzen --contamination 0.01 -o normal.bin sensors.csv"},
	NewTrainer: newParzenTrainer, Adapt: adapter(func(m *parzen.Model) trained.Model { return parzenModel{storedRows{m, m.Config()}, m} }),
}

type parzenTrainer struct {
	resumable[parzen.Model]
	config        parzen.Config
	sigma         string
	contamination float64
}

func newParzenTrainer(flags *pflag.FlagSet) Trainer {
	k := &parzenTrainer{config: parzen.DefaultConfig()}
	flags.StringVar(&k.sigma, "sigma", "auto", "the window's width `S` in scaled space, or auto to choose it by leaving one row out")
	flags.Float64Var(&k.contamination, "contamination", 0, "flag as anomalies this `SHARE` of rows like the training rows: those of the lowest density")
	return k
}

func (k *parzenTrainer) Configure(r *Run) (err error) {
	if old := k.old; old != nil {
		k.config = old.Config()
	}
	if k.sigma != "auto" {
		if k.config.Sigma, err = strconv.ParseFloat(k.sigma, 64); err != nil || k.config.Sigma == 0 {
			return usage.Errorf("--sigma %q: want a number above 0, or auto", k.sigma)
		}
	} else if r.Given("sigma") {
		k.config.Sigma = 0
	}
	override(r, "contamination", &k.config.Contamination, k.contamination)
	k.config.Progress = r.showProgress
	return usage.Mark(errors.Join(r.apply(new(nets.Schedule), &k.config.Scale), k.config.Check()))
}

func (k *parzenTrainer) Work(rows, features, _ float64) float64 {
	const widthsTried, leftOut, leftOutForThreshold = 14, 4000, 50_000
	queries := 0.0
	if k.config.Sigma == 0 {
		queries = widthsTried * min(rows, leftOut)
	}
	if k.config.Contamination > 0 {
		queries += min(rows, leftOutForThreshold)
	}
	return 3 * queries * rows * features
}

func (k *parzenTrainer) Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	learn := parzen.Train
	if old := k.old; old != nil {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	if report.Tried > 0 && len(model.Classes()) > 1 {
		r.Console.Say("sigma %.4g is right for %.1f%% of %d rows, each left out in turn", model.Config().Sigma, 100*report.Accuracy, report.Tried)
	}
	if report.Tried > 0 && trained.IsRegression(model) {
		r.Console.Say("sigma %.4g gives an r2 of %.4f on %d rows, each left out in turn", model.Config().Sigma, report.R2, report.Tried)
	}
	warnIfOwnRowsPass(r.Console, model)
	return model, nil
}

type parzenModel struct {
	storedRows
	model *parzen.Model
}

func (m parzenModel) supervised() bool { return len(m.Classes()) > 0 || trained.IsRegression(m) }

func (parzenModel) EstimatesDensity() {}

func (m parzenModel) Summary() string {
	return fmt.Sprintf("%s with sigma %.4g", console.Count(m.Len(), "window", "windows"), m.model.Config().Sigma)
}

func (m parzenModel) Legend() trained.Legend {
	legend := trained.Legend{
		Winners: 1, Score: "log_density", Scoring: trained.LogDensity, Label: func(int) string { return "" },
		Cells: func(int) []string { return nil }, Colors: func() []color.NRGBA { return colors.Classes(1) },
	}
	if m.supervised() {
		legend = trained.SupervisedLegend(m)
	}
	legend.Grouping = m.anomalies()
	return legend
}

func (m parzenModel) Details() map[string]any {
	details := m.storedRows.Details()
	if m.flagsAnomalies() {
		details["threshold"] = m.model.Threshold()
	}
	return details
}

func (m parzenModel) Describe(w io.Writer) {
	if m.flagsAnomalies() {
		fmt.Fprintf(w, "anomaly\ta log density below %.6g, for a contamination of %g\n", m.model.Threshold(), m.model.Config().Contamination)
	}
	m.storedRows.Describe(w)
}

func (m parzenModel) StartLearning(device *nets.Device) (*trained.Learner, error) {
	return trained.NewLearner[*parzen.Model](m, device, m.model.NewLearner)
}

func (m parzenModel) NewPredictor(device *nets.Device, options trained.Options) (trained.Predictor, error) {
	options.Densities = options.Densities || m.flagsAnomalies()
	c, err := m.model.NewClassifier(device)
	if trained.IsRegression(m) {
		return trained.NewRegressionPredictor(options, len(m.Schema().Targets)+4, func(ctx context.Context, x nets.Matrix) ([][]float64, []float64, error) {
			result, err := c.Classify(ctx, x)
			return result.Values, result.LogDensities, err
		}, c.Close), err
	}
	return trained.NewClassPredictor(options, len(m.Classes())+4, func(ctx context.Context, x nets.Matrix) (nets.Prediction, []float64, error) {
		result, err := c.Classify(ctx, x)
		return result, result.LogDensities, err
	}, c.Close), err
}
