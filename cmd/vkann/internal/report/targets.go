package report

import (
	"context"
	"fmt"
	"io"

	"github.com/vkann/vkann/cmd/vkann/internal/chart"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

func (w *writer) addTargets(context.Context) error {
	if w.Input == nil || w.Input.Measures.Fit == nil {
		return nil
	}
	m := w.Input.Measures
	s := section{Title: "Predicted against true", Layout: "maps", Guide: "A dot is a row. The nearer to the dashed line, the better its prediction."}
	each := table{Head: cells("target", "R²", "RMSE", "MAE")}
	for t, target := range m.Targets[:min(len(m.Targets), chart.MaxScatters)] {
		source, err := embedded(".png", func(to io.Writer, format chart.Format) error {
			return chart.WriteScatters(to, format, []chart.Scatter{results.Scatter(m, t)})
		})
		if err != nil {
			return err
		}
		s.Figures = append(s.Figures, figure{Source: source})
		each.Rows = append(each.Rows, cells(target.Name, fmt.Sprintf("%.3f", target.R2), trained.Number(target.RMSE, 0), trained.Number(target.MAE, 0)))
	}
	if len(m.Targets) > 1 {
		s.Tables = []table{each}
	}
	if len(m.Targets) > len(s.Figures) {
		s.LeftOut = []string{fmt.Sprintf("These are the first %d of %d targets; 'vkann eval' measures them all.", len(s.Figures), len(m.Targets))}
	}
	w.add(s)
	return nil
}
