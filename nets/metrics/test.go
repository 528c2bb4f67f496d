package metrics

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
)

// Test is how a model did on rows that were held out of its training. The model keeps it, as [nets.Schema.Test].
type Test struct {
	Measures Measures `json:"measures"`
	// TrainingRows counts the other rows of the data, and Chosen says how the two were parted, such as "at random".
	TrainingRows int    `json:"training_rows"`
	Chosen       string `json:"chosen"`
}

// Summary says which rows were held out, such as "200 of 800 rows, held out at random".
func (t *Test) Summary() string {
	return fmt.Sprintf("%d of %s, held out %s", t.Measures.Rows, plural.Count(t.Measures.Rows+t.TrainingRows, "row", "rows"), t.Chosen)
}

// testRecord adds what the pictures of a test are drawn from.
type testRecord struct {
	Test
	Answers []Mistake `json:"answers,omitempty"` // the right ones too
	Curves  *Curves   `json:"curves,omitempty"`
	// Scatters has some true and predicted values of each target.
	Scatters [][]Point `json:"scatters,omitempty"`
}

// Record gives the test as JSON, for [nets.Schema.Test].
func (t *Test) Record() (string, error) {
	const mostPoints, leastPoints = 1000, 10
	m := t.Measures
	r := testRecord{Test: *t, Answers: m.answers(), Curves: m.Curves}
	r.Measures.Classes, r.Measures.Confusion = nil, nil // which follow from the answers
	for i := 0; m.Fit != nil && i < len(m.Targets); i++ {
		fit := m.Targets[i]
		points := make([]Point, min(len(fit.True), max(leastPoints, mostPoints/len(m.Targets))))
		for j := range points {
			row := parallel.Cut(len(fit.True), j, len(points))
			points[j] = Point{fit.True[row], fit.Predicted[row]}
		}
		r.Scatters = append(r.Scatters, points)
	}
	text, err := json.Marshal(r)
	return string(text), err
}

// TestOf reads a model's record. It returns nil if the model has none, or one that does not suit it.
func TestOf(model nets.Model) *Test {
	var r testRecord
	schema := model.Schema()
	if json.Unmarshal([]byte(schema.Test), &r) != nil || r.Measures.Rows < 1 || slices.ContainsFunc(r.Answers, func(a Mistake) bool { return a.Rows < 1 || a.Truth == "" }) {
		return nil
	}
	m := &r.Measures
	m.Curves, m.Accuracy = r.Curves, nil
	if len(r.Answers) > 0 {
		pairs := map[labelPair]int{}
		for _, a := range r.Answers {
			pairs[labelPair{a.Truth, a.Answer}] = a.Rows
		}
		m.measureClasses(model.Classes(), pairs)
		m.fillConfusion()
	}
	if m.Fit != nil && (len(m.Targets) != len(schema.Targets) || len(r.Scatters) != len(m.Targets) || slices.ContainsFunc(r.Scatters, func(p []Point) bool { return len(p) == 0 })) ||
		m.Curves != nil && (len(m.Curves.ROC) == 0 || m.AUC == nil || m.LogLoss == nil) {
		return nil
	}
	for i := 0; m.Fit != nil && i < len(m.Targets); i++ {
		fit := &m.Targets[i]
		for _, point := range r.Scatters[i] {
			fit.True, fit.Predicted = append(fit.True, point.X), append(fit.Predicted, point.Y)
		}
	}
	return &r.Test
}
