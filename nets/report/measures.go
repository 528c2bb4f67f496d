package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/report/internal/chart"
)

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// inputWasLearned reports whether the input seems to be the very data that the model was trained and tested on.
func (w *writer) inputWasLearned() bool {
	return w.test != nil && w.measures.Rows == w.test.TrainingRows+w.test.Measures.Rows
}

// choosePictured prefers the input to the model's own test, unless the model has learned most of that input.
func (w *writer) choosePictured() {
	switch {
	case w.test != nil && (w.Input == nil || w.inputWasLearned()):
		w.pictured, w.picturedRows = w.test.Measures, "These are the held-out rows."
	case w.Input != nil:
		w.pictured, w.picturedRows = w.measures, "These are the rows of "+w.inputName()+"."
	}
}

func (w *writer) addTest() {
	if w.test != nil {
		w.add(section{Title: "Held-out test", Scores: scoresOf(w.test.Measures),
			Guide: "The model was tested on " + w.test.Summary() + ". It never saw them in training, so this is how it should do on new rows of the same sort."})
	}
}

func (w *writer) addMeasures() {
	if w.Input == nil {
		return
	}
	m := w.measures
	s := section{Title: "Measures", Scores: scoresOf(m), Warnings: w.Input.Warnings, Guide: "The model was run on " + plural.Count(m.Rows, "row", "rows") + " of " + list(w.Input.names) + ". "}
	if flags := w.Input.grouped; w.flagsAnomalies() {
		s.Scores = append(s.Scores, score{"Anomalies", strconv.Itoa(flags[1]), percent(float64(flags[1])/float64(m.Rows)) + " of the rows have a density below the model's threshold."})
	}
	if w.inputWasLearned() {
		s.Guide += "That is as many as it was trained and tested on. If they are those rows, these figures flatter it: go by the held-out test."
	} else {
		s.Guide += "If it was trained on those same rows, expect it to do worse on new ones."
	}
	w.add(s)
}

func scoresOf(m metrics.Measures) (scores []score) {
	add := func(name, value, meaning string) { scores = append(scores, score{name, value, meaning}) }
	addIfSet := func(name string, value *float64, meaning string) {
		if value != nil {
			add(name, fmt.Sprintf("%.3f", *value), meaning)
		}
	}
	if m.Fit != nil {
		scores = fitScores(m)
	}
	addIfSet("Silhouette", m.Silhouette, "How well the groups stand apart: near 1 if they are clear, and near 0 if they run into each other.")
	addIfSet("Adjusted Rand index", m.AdjustedRand, "How well the groups match the labels: 0 is chance, and 1 is exactly.")
	if m.Accuracy != nil {
		add("Accuracy", percent(*m.Accuracy), fmt.Sprintf("of %s are right. The largest class alone is %s.", plural.Count(m.Labelled, "labelled row", "labelled rows"), percent(*m.MajorityShare)))
		add("Balanced accuracy", percent(*m.BalancedAccuracy), "of a class's rows are found, with every class counting alike.")
	}
	if m.MapAccuracy != nil {
		add("Adjusted accuracy", percent(m.AdjustedAccuracy), "of the map's area is right, to within "+percent(m.AdjustedAccuracy95)+" either way at 95% confidence.")
	}
	addIfSet("AUC", m.AUC, "How often a row of a class ranks above a row of another. 0.5 is chance.")
	if m.AveragePrecision != nil && m.Accuracy != nil {
		addIfSet("Average precision", m.AveragePrecision, fmt.Sprintf("For %s, over the whole ranking. Chance gives its share, %.3f.", shorten(m.Rarer, longestInLegend), 1-*m.MajorityShare))
	}
	addIfSet("Log loss", m.LogLoss, "How far the probabilities are from the truth. Lower is better.")
	addIfSet("Kappa", m.Kappa, "0 is no better than chance, and 1 is always right.")
	if m.MeanConfidence != nil {
		add("Mean confidence", percent(*m.MeanConfidence), "How sure it was. Far above the accuracy, it is too sure.")
	}
	if m.Resonance != nil {
		add("Mean match", fmt.Sprintf("%.3f", m.MeanMatch), "How well a row fits its category, from 0 to 1.")
		add("Unmatched", strconv.Itoa(m.Unmatched), "The rows that fit no category well enough.")
	}
	if m.MapErrors != nil {
		add("Quantization error", rounded(m.Quantization, 0), "The mean distance from a row to its unit, after scaling. Lower is closer.")
		add("Topographic error", percent(m.Topographic), "of rows have their two nearest units apart on the grid. Lower is a truer picture.")
	}
	if m.Inertia != nil {
		add("Inertia", rounded(*m.Inertia, 0), "The sum of squared distances from the centres, after scaling. Lower is tighter.")
	}
	if m.MeanLogDensity != nil {
		add("Mean log density", rounded(*m.MeanLogDensity, 0), "The higher, the more these rows are like the training rows.")
	}
	return scores
}

// Limits on the classes.
const mostConfused, mostMistakes = 25, 10

func (w *writer) addClasses() error {
	m := w.pictured
	if m.Accuracy == nil {
		return nil
	}
	mistakes := m.Mistakes()
	s := section{Title: "Confusion matrix", Guide: "A row is a true class, and a column the class that the model gave. " +
		"The diagonal counts the right answers, and every other cell one kind of mistake. " + w.picturedRows}
	labels := confusedClasses(m.Classes, mistakes)
	counts, short := make([][]int, len(labels)), make([]string, len(labels))
	for i, truth := range labels {
		short[i] = shorten(truth, 21)
		for _, answer := range labels {
			counts[i] = append(counts[i], m.Given(truth, answer))
		}
	}
	source, err := embedded(".svg", func(to io.Writer, format chart.Format) error {
		return chart.WriteConfusion(to, format, percent(*m.Accuracy)+" right", short, counts)
	})
	s.Layout, s.Figures = "square", []figure{{Source: source}}
	if len(labels) > 12 { // which a phone cannot show at once
		s.Layout = "wide"
	}
	if len(labels) < len(m.Classes) {
		s.LeftOut = []string{fmt.Sprintf("The matrix has %d of the %d classes: those in the commonest mistakes, and then the largest.", len(labels), len(m.Classes))}
	}
	if m.Resonance != nil && m.Unmatched > 0 {
		s.LeftOut = append(s.LeftOut, "Rows that were given no class count as wrong, and are not in the matrix.")
	}
	if len(labels) > 3 && mistakes != nil {
		t := table{Title: "The commonest mistakes", Class: "pairs", Head: cells("true class", "given", "rows")}
		for _, mistake := range mistakes[:min(len(mistakes), mostMistakes)] {
			t.Rows = append(t.Rows, cells(mistake.Truth, cmp.Or(mistake.Answer, "(no class)"), strconv.Itoa(mistake.Rows)))
		}
		s.Tables = []table{t}
	}
	w.add(s)
	w.add(eachClass(m.Classes))
	return err
}

// confusedClasses chooses the classes of the matrix, and keeps their order.
func confusedClasses(classes []metrics.Class, mistakes []metrics.Mistake) (labels []string) {
	rank, ranks := map[string]int{}, make([]int, len(classes))
	for i, mistake := range slices.Backward(mistakes) {
		rank[mistake.Truth], rank[mistake.Answer] = 1<<30-i, 1<<30-i
	}
	for i, class := range classes {
		ranks[i] = cmp.Or(rank[class.Label], class.Rows-1<<30)
	}
	for _, i := range slices.Sorted(slices.Values(greatest(ranks, mostConfused))) {
		labels = append(labels, classes[i].Label)
	}
	return labels
}

func eachClass(classes []metrics.Class) section {
	s := section{Title: "Each class", Guide: "Precision is the share of the rows given a class that truly have it, and recall the share of a class's rows that were found. " +
		"F1 and IoU (intersection over union) are high only when both are."}
	if all := len(classes); all > mostTableRows {
		classes = slices.DeleteFunc(slices.Clone(classes), func(c metrics.Class) bool { return c.Rows == 0 })
		slices.SortStableFunc(classes, func(a, b metrics.Class) int { return cmp.Or(cmp.Compare(a.F1, b.F1), b.Rows-a.Rows) })
		classes = classes[:min(len(classes), mostTableRows)]
		s.LeftOut = []string{fmt.Sprintf("These are the %d of %d classes that have rows and the lowest F1; 'vkann eval' lists them all.", len(classes), all)}
	}
	t := table{Head: cells("class", "rows", "precision", "recall", "F1", "IoU")}
	for _, c := range classes {
		t.Rows = append(t.Rows, cells(c.Label, strconv.Itoa(c.Rows), percent(c.Precision), percent(c.Recall), percent(c.F1), percent(c.IoU)))
	}
	s.Tables = []table{t}
	return s
}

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
	m := w.pictured
	if m.Fit == nil {
		return nil
	}
	s := section{Title: "Predicted against true", Layout: "maps", Guide: "Each dot is a row. On the dashed line the prediction is exact; above it, too high, and below it, too low. " +
		"A bend in the cloud shows values that the model gets wrong in one direction. " + w.picturedRows}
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
