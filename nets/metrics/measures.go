package metrics

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vkann/vkann/internal/base/safetext"
)

// Measures says how well a model fits some rows. A measure that does not suit the model or the data is nil.
type Measures struct {
	Rows int `json:"rows"`
	*Resonance
	*MapErrors
	*Fit
	// Inertia is the sum of the rows' squared distances from their centres.
	Inertia        *float64 `json:"inertia,omitempty"`
	MeanConfidence *float64 `json:"mean_confidence,omitempty"`
	MeanLogDensity *float64 `json:"mean_log_density,omitempty"`
	// Accuracy counts a row with no winner as wrong.
	Accuracy *float64 `json:"accuracy,omitempty"`
	// Labelled counts the rows that had a label, or all the targets.
	Labelled int `json:"labelled,omitempty"`
	// Kappa is Cohen's. It is 0 where chance alone would get every row right.
	Kappa *float64 `json:"kappa,omitempty"`
	// BalancedAccuracy is the mean recall of the classes that have rows. MajorityShare is the accuracy of always giving the commonest.
	BalancedAccuracy *float64 `json:"balanced_accuracy,omitempty"`
	MajorityShare    *float64 `json:"majority_share,omitempty"`
	// Rarer is the one of two classes that has fewer of these rows, or the later if they are level.
	Rarer string `json:"rarer,omitempty"`
	// F1 is that of the rarer of two classes. Of more, it is the mean over those that have rows or were given.
	F1 *float64 `json:"f1,omitempty"`
	// AUC is the area under the ROC curve: the mean of each class against the rest. AveragePrecision is that of the rarer of two.
	// LogLoss is the mean of −ln(the true class's probability). All three are for up to [MostRankedClasses].
	AUC              *float64 `json:"auc,omitempty"`
	AveragePrecision *float64 `json:"average_precision,omitempty"`
	LogLoss          *float64 `json:"log_loss,omitempty"`
	Curves           *Curves  `json:"-"`
	// Silhouette is the mean over the rows, or over a sample of 10,000, or of 3,000 if they have more than 256 features.
	// AdjustedRand compares the clusters with the labels: 1 if they are the same, and about 0 for chance.
	Silhouette   *float64 `json:"silhouette,omitempty"`
	AdjustedRand *float64 `json:"adjusted_rand,omitempty"`

	*MapAccuracy

	Classes []Class `json:"classes,omitempty"`
	// Confusion[i][j] counts the rows of Classes[i] that were given Classes[j]. It is nil for more than 1,024 classes.
	Confusion [][]int `json:"confusion,omitempty"`
	// Unknown lists the input's labels that the model has never seen.
	Unknown []string `json:"-"`

	pairs map[labelPair]int
}

// Resonance measures Fuzzy ART and ARTMAP.
type Resonance struct {
	Unmatched int     `json:"unmatched"`  // the rows that no category resonates with
	MeanMatch float64 `json:"mean_match"` // over the other rows
}

// MapErrors measures a map.
type MapErrors struct {
	Quantization float64 `json:"quantization_error"` // the mean distance from a row to its unit
	Topographic  float64 `json:"topographic_error"`  // the share of rows whose best two units are not adjacent
}

// Class measures the answers for one class. A ratio with a denominator of 0 is 0.
type Class struct {
	Label     string  `json:"label"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	IoU       float64 `json:"iou"` // intersection over union
	*ClassArea
}

// Mistake counts the rows of one class that were given another. Answer is empty where they were given none.
type Mistake struct {
	Truth  string `json:"truth"`
	Answer string `json:"answer"`
	Rows   int    `json:"rows"`
}

// Mistakes lists them all, the commonest first, however many classes there are.
func (m Measures) Mistakes() []Mistake {
	return slices.DeleteFunc(m.answers(), func(a Mistake) bool { return a.Truth == a.Answer })
}

// answers is Mistakes with the right answers among them.
func (m Measures) answers() (all []Mistake) {
	for pair, rows := range m.pairs {
		all = append(all, Mistake{pair.truth, pair.answer, rows})
	}
	slices.SortFunc(all, func(a, b Mistake) int {
		return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.Truth, b.Truth), cmp.Compare(a.Answer, b.Answer))
	})
	return all
}

// Given counts the rows of a class that were given an answer.
func (m Measures) Given(truth, answer string) int { return m.pairs[labelPair{truth, answer}] }

// Labels names the classes, with any control characters spelled out for printing.
func (m Measures) Labels() (labels []string) {
	for _, c := range m.Classes {
		labels = append(labels, safetext.Line(c.Label))
	}
	return labels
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
	printIfSet(table, "silhouette", m.Silhouette, "")
	printIfSet(table, "adjusted rand", m.AdjustedRand, "")
	if m.Fit != nil {
		m.printFit(table)
	}
	if m.Accuracy != nil {
		m.printClasses(table)
	}
	return table.Flush()
}

func printIfSet(table io.Writer, name string, value *float64, remark string) {
	if value != nil {
		fmt.Fprintf(table, "%s\t%.4f%s\n", name, *value, remark)
	}
}

func (m Measures) printFit(table io.Writer) {
	fmt.Fprintf(table, "r2\t%.4f\nrmse\t%.6g\nmae\t%.6g\nlabelled\t%d\n", m.R2, m.RMSE, m.MAE, m.Labelled)
	if len(m.Targets) > 1 {
		fmt.Fprint(table, "\ntarget\tr2\trmse\tmae\n")
		for _, t := range m.Targets {
			fmt.Fprintf(table, "%s\t%.4f\t%.6g\t%.6g\n", safetext.Line(t.Name), t.R2, t.RMSE, t.MAE)
		}
	}
}

func (m Measures) printClasses(table io.Writer) {
	const widestMatrix = 64
	fmt.Fprintf(table, "accuracy\t%.4f\nlabelled\t%d\nkappa\t%.4f\n", *m.Accuracy, m.Labelled, *m.Kappa)
	printIfSet(table, "majority share", m.MajorityShare, "")
	printIfSet(table, "balanced accuracy", m.BalancedAccuracy, "")
	printIfSet(table, "auc", m.AUC, "")
	printIfSet(table, "average precision", m.AveragePrecision, " of "+safetext.Line(m.Rarer))
	printIfSet(table, "log loss", m.LogLoss, "")
	if m.MapAccuracy != nil {
		fmt.Fprintf(table, "adjusted accuracy\t%.4f ± %.4f\n", m.AdjustedAccuracy, m.AdjustedAccuracy95)
	}
	fmt.Fprint(table, "\nclass\trows\tprecision\trecall\tf1\tiou\n")
	for _, c := range m.Classes {
		fmt.Fprintf(table, "%s\t%d\t%.4f\t%.4f\t%.4f\t%.4f\n", safetext.Line(c.Label), c.Rows, c.Precision, c.Recall, c.F1, c.IoU)
	}
	if m.MapAccuracy != nil {
		m.printAreas(table)
	}
	if len(m.Classes) > widestMatrix {
		return
	}
	fmt.Fprintf(table, "\ntrue \\ predicted\t%s\n", strings.Join(m.Labels(), "\t"))
	for i, label := range m.Labels() {
		cells := []string{label}
		for _, count := range m.Confusion[i] {
			cells = append(cells, strconv.Itoa(count))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
}
