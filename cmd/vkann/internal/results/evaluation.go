package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/cmd/vkann/internal/safetext"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets/validate"
)

// Evaluation gathers how well a model fits its input.
type Evaluation struct {
	model   trained.Model
	legend  trained.Legend
	classes []string
	inputs  []string

	rows, unmatched, apart int
	scoreSum, squareSum    float64
	pairs                  map[labelPair]int
	fitting                *fitting
}

type labelPair struct{ truth, answer string }

// NewEvaluation prepares to measure a model on inputs.
func NewEvaluation(m trained.Model, inputs []string) *Evaluation {
	return &Evaluation{model: m, legend: m.Legend(), classes: m.Classes(), inputs: inputs, pairs: map[labelPair]int{}, fitting: newFitting(m.Schema().Targets)}
}

// Add takes the next part.
func (e *Evaluation) Add(part Part) error {
	// Only a classifier is measured by its labels alone.
	labelled := len(e.classes) > 0 && part.Labels != nil
	if part.Rows > 0 && !labelled && (e.legend.ByClass || len(e.pairs) > 0) {
		cause := "it has no labels to compare with: name them with --label or --labels"
		if name := e.model.Schema().Label; name != "" {
			cause = fmt.Sprintf("it has no label column %q: name another with --label or --labels", name)
		}
		return filename.Wrap(e.inputs[part.File], errors.New(cause))
	}
	if labelled && len(e.pairs) == 0 && e.rows > 0 {
		return filename.Wrap(e.inputs[part.File], errors.New("it has labels, and the input before it has none"))
	}
	if part.Rows > 0 && part.Targets == nil && (e.legend.Scoring == trained.NoScore || e.fitting.rows > 0) {
		return filename.Wrap(e.inputs[part.File], fmt.Errorf("it has no values of %.40q to compare with: name their column with --target, or give --labels or --mask", e.model.Schema().Targets[0]))
	}
	e.fitting.add(part)
	e.rows, e.apart = e.rows+part.Rows, e.apart+part.Apart
	for i, winner := range part.Winners {
		score := float64(part.Scores[i])
		e.scoreSum, e.squareSum = e.scoreSum+score, e.squareSum+score*score
		if winner < 0 {
			e.unmatched++
		}
		if labelled && part.Labels[i] != "" { // a mask may leave pixels out
			e.pairs[labelPair{part.Labels[i], e.legend.Label(int(winner))}]++
		}
	}
	return nil
}

// Measures is the outcome. A row with no winner counts as wrong.
type Measures struct {
	Rows int `json:"rows"`
	*Resonance
	*MapErrors
	*Fit
	Inertia        *float64 `json:"inertia,omitempty"`
	MeanConfidence *float64 `json:"mean_confidence,omitempty"`
	MeanLogDensity *float64 `json:"mean_log_density,omitempty"`
	Accuracy       *float64 `json:"accuracy,omitempty"`
	// Labelled counts the rows that were judged.
	Labelled int `json:"labelled,omitempty"`
	// Kappa is Cohen's. It is 0 where chance alone would get every row right.
	Kappa   *float64 `json:"kappa,omitempty"`
	Classes []Class  `json:"classes,omitempty"`
	// Confusion counts the rows of each class by the class that they were given, both in the order of Classes.
	Confusion  [][]int               `json:"confusion,omitempty"`
	Importance *validate.Importances `json:"importance,omitempty"`
	// Unknown lists the input's labels that the model has never seen.
	Unknown []string `json:"-"`
	pairs   map[labelPair]int
}

// Resonance measures a net whose score is a match.
type Resonance struct {
	Unmatched int     `json:"unmatched"`
	MeanMatch float64 `json:"mean_match"` // over the rows with a winner
}

// MapErrors measures a map.
type MapErrors struct {
	Quantization float64 `json:"quantization_error"`
	Topographic  float64 `json:"topographic_error"`
}

// Class is one class's share of the outcome. A ratio of nothing is 0.
type Class struct {
	Label     string  `json:"label"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	IoU       float64 `json:"iou"` // intersection over union
}

// The most classes for which there is a confusion matrix, and for which it is printed.
const mostConfused, mostPrinted = 1024, 64

func ratio(part float64, whole int) float64 { return part / float64(max(1, whole)) }

// Measures follows the last part.
func (e *Evaluation) Measures() (Measures, error) {
	if e.rows == 0 {
		return Measures{}, filename.Wrap(e.inputs[0], errors.New("no data is left: every row is skipped or transparent"))
	}
	m, meanScore := Measures{Rows: e.rows}, ratio(e.scoreSum, e.rows-e.unmatched)
	switch e.legend.Scoring {
	case trained.Match:
		m.Resonance = &Resonance{e.unmatched, meanScore}
	case trained.Probability:
		m.MeanConfidence = &meanScore
	case trained.Distance:
		if e.legend.OnLattice {
			m.MapErrors = &MapErrors{meanScore, ratio(float64(e.apart), e.rows)}
		} else {
			m.Inertia = &e.squareSum
		}
	case trained.LogDensity:
		m.MeanLogDensity = &meanScore
	}
	m.Fit, m.Labelled = e.fitting.fit(), e.fitting.rows
	if len(e.pairs) == 0 {
		return m, nil
	}
	e.mergeAliases()
	m.pairs = e.pairs
	truths, answers, right, total := map[string]int{}, map[string]int{}, 0.0, 0
	for pair, count := range e.pairs {
		truths[pair.truth] += count
		answers[pair.answer] += count
		total += count
	}
	chance := 0.0
	labels := labelset.Sort(e.classes, slices.Collect(maps.Keys(truths)))
	for i, known := range labelset.Indices(e.classes, labels) {
		label := labels[i]
		hits := float64(e.pairs[labelPair{label, label}])
		right += hits
		rows, given := truths[label], answers[label]
		chance += ratio(float64(rows), total) * ratio(float64(given), total)
		m.Classes = append(m.Classes, Class{label, rows, ratio(hits, given), ratio(hits, rows), ratio(2*hits, rows+given), ratio(hits, rows+given-int(hits))})
		if len(labels) <= mostConfused {
			row := make([]int, len(labels))
			for j, answer := range labels {
				row[j] = e.pairs[labelPair{label, answer}]
			}
			m.Confusion = append(m.Confusion, row)
		}
		if known < 0 {
			m.Unknown = append(m.Unknown, label)
		}
	}
	m.Accuracy, m.Labelled, m.Kappa = new(ratio(right, total)), total, new(0.0)
	if chance < 1 {
		*m.Kappa = (*m.Accuracy - chance) / (1 - chance)
	}
	return m, nil
}

// mergeAliases counts a label such as 0.0 for the class 0.
func (e *Evaluation) mergeAliases() {
	var truths []string
	for pair := range e.pairs {
		truths = append(truths, pair.truth)
	}
	aliases, merged := labelset.Aliases(e.classes, truths), map[labelPair]int{}
	for pair, count := range e.pairs {
		merged[labelPair{cmp.Or(aliases[pair.truth], pair.truth), pair.answer}] += count
	}
	e.pairs = merged
}

// Print writes the measures for a person.
func (m Measures) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "rows\t%d\n", m.Rows)
	switch {
	case m.MapErrors != nil:
		fmt.Fprintf(table, "quantization error\t%.6g\ntopographic error\t%.4f\n", m.Quantization, m.Topographic)
	case m.Inertia != nil:
		fmt.Fprintf(table, "inertia\t%.6g\n", *m.Inertia)
	case m.Resonance != nil:
		fmt.Fprintf(table, "unmatched\t%d\nmean match\t%.4f\n", m.Unmatched, m.MeanMatch)
	case m.MeanConfidence != nil:
		fmt.Fprintf(table, "mean confidence\t%.4f\n", *m.MeanConfidence)
	case m.MeanLogDensity != nil:
		fmt.Fprintf(table, "mean log density\t%.6g\n", *m.MeanLogDensity)
	}
	m.printFit(table)
	if m.Accuracy != nil {
		fmt.Fprintf(table, "accuracy\t%.4f\nlabelled\t%d\nkappa\t%.4f\n\nclass\trows\tprecision\trecall\tf1\tiou\n", *m.Accuracy, m.Labelled, *m.Kappa)
	}
	for _, c := range m.Classes {
		fmt.Fprintf(table, "%s\t%d\t%.4f\t%.4f\t%.4f\t%.4f\n", safetext.Line(c.Label), c.Rows, c.Precision, c.Recall, c.F1, c.IoU)
	}
	if m.Classes != nil && len(m.Classes) <= mostPrinted {
		fmt.Fprintf(table, "\ntrue \\ predicted\t%s\n", strings.Join(m.Labels(), "\t"))
		for i, label := range m.Labels() {
			cells := []string{label}
			for _, count := range m.Confusion[i] {
				cells = append(cells, strconv.Itoa(count))
			}
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
	}
	printImportance(table, m.Importance)
	return table.Flush()
}

// Labels names the classes, safely for printing.
func (m Measures) Labels() (labels []string) {
	for _, c := range m.Classes {
		labels = append(labels, safetext.Line(c.Label))
	}
	return labels
}
