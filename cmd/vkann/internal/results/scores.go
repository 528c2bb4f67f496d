package results

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/validate"
)

// Evaluation is the outcome of `eval`.
type Evaluation struct {
	metrics.Measures
	LeftOut    *dataset.LeftOut      `json:"left_out,omitempty"`
	Importance *validate.Importances `json:"importance,omitempty"`
}

// Print writes it for a person.
func (e Evaluation) Print(w io.Writer) error {
	if err := e.Measures.Print(w); err != nil || e.Importance == nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\ncolumn\t%s in %s when shuffled\tspread\n", e.Importance.Change(), e.Importance.Measure.Words())
	for _, c := range e.Importance.Ranked() {
		fmt.Fprintf(table, "%s\t%.4f\t%.4f\n", safetext.Line(c.Column), c.Mean, c.Spread)
	}
	return table.Flush()
}

// Settings are one trial's.
type Settings validate.Combination

// MarshalJSON writes an object, in which a value that is a number stays one.
func (all Settings) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for _, s := range all {
		var number float64
		object[s.Name] = s.Value
		if json.Unmarshal([]byte(s.Value), &number) == nil {
			object[s.Name] = json.RawMessage(s.Value)
		}
	}
	return json.Marshal(object)
}

// Tuning is the outcome of `tune`.
type Tuning struct {
	Measure metrics.Measure `json:"measure"`
	Trials  []Trial         `json:"trials"`
	Best    int             `json:"best"`
	// Test is nil unless rows were held out for one.
	Test *metrics.Measures `json:"test,omitempty"`
}

// Trial has scores, or else an error.
type Trial struct {
	Settings Settings  `json:"settings"`
	Scores   []float64 `json:"scores"`
	Mean     *float64  `json:"mean"`
	Spread   *float64  `json:"spread"`
	Error    string    `json:"error,omitempty"`
}

// NewTuning joins each trial's settings to its outcome.
func NewTuning(grid []validate.Combination, report validate.Report, test *metrics.Measures) Tuning {
	t := Tuning{Measure: report.Measure, Best: report.Best, Test: test}
	for i, o := range report.Outcomes {
		trial := Trial{Settings: Settings(grid[i]), Scores: append([]float64{}, o.Scores...), Mean: &o.Mean, Spread: &o.Spread}
		if o.Err != nil {
			trial = Trial{Settings: Settings(grid[i]), Scores: []float64{}, Error: console.Spell(o.Err)}
		}
		t.Trials = append(t.Trials, trial)
	}
	return t
}

// Print writes a table for a person.
func (t Tuning) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range t.Trials[0].Settings {
		fmt.Fprintf(table, "%s\t", s.Name)
	}
	fmt.Fprintf(table, "%s\tspread\n", t.Measure.Words())
	for i, trial := range t.Trials {
		for _, s := range trial.Settings {
			fmt.Fprintf(table, "%s\t", safetext.Line(s.Value))
		}
		score, spread := "failed", "-"
		if trial.Mean != nil {
			score = fmt.Sprintf("%.4f", *trial.Mean)
		}
		if len(trial.Scores) > 1 {
			spread = fmt.Sprintf("%.4f", *trial.Spread)
		}
		if i == t.Best {
			spread += "  best"
		}
		fmt.Fprintf(table, "%s\t%s\n", score, spread)
	}
	if err := table.Flush(); err != nil || t.Test == nil {
		return err
	}
	fmt.Fprint(w, "\nThe best, on the rows held out for the test:\n")
	return t.Test.Print(w)
}
