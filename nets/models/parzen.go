package models

import (
	"context"
	"fmt"
	"image/color"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/parzen"
)

func parzenKind() Kind {
	return Kind{
		Name: "parzen", Title: "Parzen windows", Purpose: "Learn classes, numbers or a density with Parzen windows",
		Method: "This model keeps its training rows, and lays a bell curve of width sigma around each. Their sum is the density, which says " +
			"how usual a new row is. Where the rows have answers, the nearer ones count for more in the new row's.",
		Labels: LearnIfGiven, Scale: nets.Standard, Regresses: true, GivesProbabilities: true, GivesDensity: true, WeighsRows: true, KeepsRows: true, Serial: holdsEveryRow,
		Measure: metrics.MeanLogDensity, Score: "log_density", Grouping: "anomaly",
		newTraining: newParzenTraining, describe: describeWith(describeParzen),
		classifier: classifierFrom((*parzen.Model).NewClassifier), learner: learnerFrom((*parzen.Model).NewLearner),
	}
}

type parzenTraining struct {
	config   parzen.Config
	learn    func(context.Context, *nets.Device, nets.Data, parzen.Config) (*parzen.Model, parzen.Report, error)
	schedule nets.Schedule // takes the settings that Parzen ignores
}

func newParzenTraining(resumed nets.Predictor) training {
	if old, resuming := resumed.(*parzen.Model); resuming {
		return &parzenTraining{config: old.Config(), learn: old.Resume}
	}
	return &parzenTraining{config: parzen.DefaultConfig(), learn: parzen.Train}
}

func (p *parzenTraining) settings() []Setting {
	return []Setting{
		textSetting("sigma", &p.config.Sigma, parseSigma, "auto", "auto", "the window's width `S` in scaled space, or auto to choose it by leaving one row out"),
		floatSetting("contamination", &p.config.Contamination, Range{Max: 0.5}, "flag as anomalies this `SHARE` of rows like the training rows: those of the lowest density, with a training row's own window left out"),
	}
}

func parseSigma(text string) (float64, error) {
	sigma, err := parseFloat(text)
	if text != "auto" && (err != nil || sigma == 0) {
		return 0, wanted("a number above 0, or auto")
	}
	return sigma, nil
}

func (p *parzenTraining) shared() (*nets.Schedule, *nets.Scale) { return &p.schedule, &p.config.Scale }

func (p *parzenTraining) complete(t *Trainer) error {
	p.config.Progress, p.config.RowWeights = t.options.Progress, t.options.RowWeights
	return p.config.Check()
}

// work counts the rows that are left out in turn, to choose sigma and the threshold.
func (p *parzenTraining) work(size DataSize) nets.Work {
	const widthsTried, leftOut, leftOutForThreshold = 14, 4000, 50_000
	rows, queries := float64(size.Rows), 0.0
	if p.config.Sigma == 0 {
		queries = widthsTried * min(rows, leftOut)
	}
	if p.config.Contamination > 0 {
		queries += min(rows, leftOutForThreshold)
	}
	return nets.Work{Operations: 3 * queries * size.values(), Bytes: 4 * size.values()}
}

func (p *parzenTraining) train(ctx context.Context, _ *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	m, report, err := p.learn(ctx, device, data, p.config)
	if err != nil {
		return nil, err
	}
	sigma := m.Config().Sigma
	if report.Tried > 0 && len(m.Classes()) > 1 {
		notes.say("sigma %.4g is right for %.1f%% of %d rows, each left out in turn", sigma, 100*report.Accuracy, report.Tried)
	}
	if report.Tried > 0 && m.Schema().Targets != nil {
		notes.say("sigma %.4g gives an r2 of %.4f on %d rows, each left out in turn", sigma, report.R2, report.Tried)
	}
	return m, nil
}

func describeParzen(m *parzen.Model, d *Description) {
	describeStoredRows(m, m.Config(), d)
	d.treeCost = func() float64 { return windowsCost(m, d.RowCost) }
	d.Summary = fmt.Sprintf("%s with sigma %.4g", plural.Count(m.Len(), "window", "windows"), m.Config().Sigma)
	if Supervised(m) {
		d.measure = ""
	} else {
		d.Legend = numberedLegend(d.Kind, 1, metrics.LogDensity, labelFrom(nil))
		d.Legend.Cells = func(int) []string { return nil }
	}
	if m.Config().Contamination > 0 {
		describeAnomalies(m, d)
	}
}

func describeAnomalies(m *parzen.Model, d *Description) {
	d.Legend.Grouping = &Grouping{Column: d.Kind.Grouping, Of: func(p nets.Prediction) []int32 {
		flags := make([]int32, len(p.Anomalies))
		for i, isAnomaly := range p.Anomalies {
			if isAnomaly {
				flags[i] = 1
			}
		}
		return flags
	}}
	if !Supervised(m) {
		flags := numberedLegend(d.Kind, 2, metrics.LogDensity, labelFrom(nil))
		flags.Columns = []string{d.Kind.Grouping}
		flags.Colors = func() []color.NRGBA {
			return []color.NRGBA{{R: 225, G: 225, B: 225, A: 255}, {R: 215, G: 25, B: 28, A: 255}}
		}
		d.Legend.Grouping.Legend = &flags
	}
	d.Parameters = append(d.Parameters, map[string]float32{"anomaly below a log density of": float32(m.Threshold())})
	d.details = func() map[string]any {
		details := storedRowsDetails(m, m.Config())
		details["threshold"] = m.Threshold()
		return details
	}
	d.inspect = func(w inspection) {
		fmt.Fprintf(w, "anomaly\ta log density below %.6g, for a contamination of %g\n", m.Threshold(), m.Config().Contamination)
		inspectStoredRows(w, m)
	}
}
