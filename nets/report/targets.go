package report

import (
	"fmt"
	"io"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// fitScores leaves out the mean errors of several targets, whose units differ.
func fitScores(m metrics.Measures) []score {
	const meaning = "1 is exact, and 0 is no better than always giving the mean. It is from "
	r2 := score{"R²", fmt.Sprintf("%.3f", m.R2), meaning + plural.Count(m.Labelled, "row", "rows") + "."}
	if len(m.Targets) > 1 {
		r2.Name = fmt.Sprintf("Mean R² of %d targets", len(m.Targets))
		return []score{r2}
	}
	return []score{r2,
		{"MAE", rounded(m.MAE, 0), "The mean size of an error, in the target's own units."},
		{"RMSE", rounded(m.RMSE, 0), "The same, but large errors count for more."}}
}

func (w *writer) addTargets() error {
	if w.Input == nil || w.measures.Fit == nil {
		return nil
	}
	m := w.measures
	s := section{Title: "Predicted against true", Layout: "maps", Guide: "Each dot is a row. On the dashed line the prediction is exact; above it, too high, and below it, too low. " +
		"A bend in the cloud shows values that the model gets wrong in one direction."}
	for target := range min(len(m.Targets), chart.MaxScatters) {
		panel := scatterOf(m, target)
		f, format := figure{Title: name(panel.Title)}, chart.Format(".svg")
		panel.Title = ""
		if len(panel.True) > mostShapesInSVG {
			format = ".png"
		}
		var err error
		if f.Source, err = embedded(format, func(to io.Writer, format chart.Format) error {
			return chart.WriteScatters(to, format, []chart.Scatter{panel})
		}); err != nil {
			return err
		}
		s.Figures = append(s.Figures, f)
	}
	if all := len(m.Targets); all > 1 {
		t := table{Title: "Each target, with its errors in its own units", Head: cells("target", "R²", "MAE", "RMSE")}
		for _, fit := range m.Targets[:min(all, mostTableRows)] {
			t.Rows = append(t.Rows, cells(fit.Name, fmt.Sprintf("%.3f", fit.R2), rounded(fit.MAE, 0), rounded(fit.RMSE, 0)))
		}
		s.Tables = []table{t}
		if len(s.Figures) < all {
			s.LeftOut = []string{fmt.Sprintf("Of %d targets, the first %d are drawn and %d listed; 'vkann eval' lists them all.", all, len(s.Figures), len(t.Rows))}
		}
	}
	w.add(s)
	return nil
}

// scatterOf makes one target's panel, for measures that have a Fit.
func scatterOf(m metrics.Measures, target int) chart.Scatter {
	t, rows := m.Targets[target], fmt.Sprint(m.Labelled, " rows")
	if len(t.True) < m.Labelled {
		rows = fmt.Sprintf("%d of %s drawn", len(t.True), rows)
	}
	return chart.Scatter{Title: t.Name, Subtitle: fmt.Sprintf("R² %.3f, RMSE %.4g; %s", t.R2, t.RMSE, rows), True: t.True, Predicted: t.Predicted}
}
