package report

import (
	"fmt"
	"io"

	"gonum.org/v1/plot/plotter"

	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

// This file draws a classifier's probabilities. Its functions take measures that have Curves.

func (w *writer) addProbabilities() error {
	if w.pictured.Curves == nil {
		return nil
	}
	s := section{Title: "Probabilities", Layout: "maps", Guide: "The model gives each class a probability, so rows can be ranked by it. " + w.picturedRows}
	for _, picture := range []struct {
		chart.Shares
		guide string
	}{
		{rocOf(w.pictured), "Going down the ranking, the curve rises with each row that has the class, and moves right with each that has not. " +
			"The nearer it comes to the top left, the better; chance follows the dashed line."},
		{calibrationOf(w.pictured), "Each dot is a run of rows with like probabilities. On the dashed line, a probability can be taken at its word; below it, it is too high."},
	} {
		f := figure{Title: picture.Title, Guide: picture.guide}
		picture.Title = ""
		var err error
		f.Source, err = embedded(".svg", func(to io.Writer, format chart.Format) error { return chart.WriteShares(to, format, picture.Shares) })
		if err != nil {
			return err
		}
		s.Figures = append(s.Figures, f)
	}
	w.add(s)
	return nil
}

func rocOf(m metrics.Measures) chart.Shares {
	s := chart.Shares{Title: "ROC curve", X: "false positive rate", Y: "true positive rate"}
	withRows := 0
	for _, class := range m.Classes {
		withRows += min(1, class.Rows)
	}
	switch curves := m.Curves.ROC; {
	case m.AveragePrecision != nil:
		s.Subtitle = fmt.Sprintf("AUC %.3f for %s; %d rows", *m.AUC, shorten(curves[0].Class, longestInLegend), m.Labelled)
	case len(curves) < withRows:
		s.Subtitle = fmt.Sprintf("mean AUC %.3f; the %d lowest of %d classes, each against the rest", *m.AUC, len(curves), withRows)
	default:
		s.Subtitle = fmt.Sprintf("mean AUC %.3f; each class against the rest; %d rows", *m.AUC, m.Labelled)
	}
	for _, roc := range m.Curves.ROC {
		curve := chart.Curve{Points: pointsOf(roc.Points)}
		if m.AveragePrecision == nil {
			curve.Name = fmt.Sprintf("%s  %.3f", shorten(roc.Class, longestInLegend), roc.AUC)
		}
		s.Curves = append(s.Curves, curve)
	}
	return s
}

const longestInLegend = 24

func calibrationOf(m metrics.Measures) chart.Shares {
	s := chart.Shares{
		Title: "Calibration", Subtitle: fmt.Sprintf("log loss %.3f; %d rows", *m.LogLoss, m.Labelled),
		X: "probability of the answer", Y: "share of answers that are right", Curves: []chart.Curve{{Points: pointsOf(m.Curves.Calibration)}}, Dots: true,
	}
	if m.AveragePrecision != nil {
		class := shorten(m.Curves.ROC[0].Class, longestInLegend)
		s.X, s.Y = "probability of "+class, "share of rows that are "+class
	}
	return s
}

func pointsOf(points []metrics.Point) plotter.XYs {
	xys := make(plotter.XYs, len(points))
	for i, point := range points {
		xys[i] = plotter.XY(point)
	}
	return xys
}
