package model

import (
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
)

// Threshold is a schema's threshold, with its class as an index. The zero value leaves the likeliest class as the answer.
type Threshold struct {
	class       int32
	probability float32
}

// ThresholdOf gives that of a model with this schema and these classes.
func ThresholdOf(schema nets.Schema, classes []string) Threshold {
	class := slices.Index(classes, schema.Positive)
	if len(classes) != 2 || class < 0 {
		return Threshold{}
	}
	return Threshold{int32(class), float32(schema.Threshold)}
}

// Choose gives the answer for one row, whose likeliest class is known.
func (t Threshold) Choose(likeliest int32, probabilityOf func(class int32) float32) int32 {
	switch {
	case t.probability == 0:
		return likeliest
	case probabilityOf(t.class) >= t.probability:
		return t.class
	}
	return 1 - t.class
}

// Apply decides every row's class again, from its probabilities.
func (t Threshold) Apply(p *nets.Prediction) {
	for row := 0; t.probability > 0 && row < len(p.Classes); row++ {
		probabilities := p.Probabilities.Row(row)
		class := t.Choose(p.Classes[row], func(class int32) float32 { return probabilities[class] })
		p.Classes[row], p.Scores[row] = class, min(1, probabilities[class])
	}
}

func checkThreshold(s nets.Schema, classes []string) error {
	if s.Threshold != 0 && (!(s.Threshold > 0 && s.Threshold <= 1) || len(classes) != 2 || !slices.Contains(classes, s.Positive)) {
		return invalid.Errorf("threshold %g for %.40q: want a probability above 0, for one of two classes", s.Threshold, s.Positive)
	}
	return nil
}

// RarerClass gives the rarer of two classes, or the later if they are level. It is empty for any other number of classes.
// Each of the labels stands for rowsPerLabel rows.
func RarerClass(labels []string, rowsPerLabel func(label string) int) string {
	var classes []string
	var rows [2]int
	for _, label := range labels {
		class := slices.Index(classes, label)
		switch {
		case label == "":
			continue
		case class < 0 && len(classes) == 2:
			return ""
		case class < 0:
			class, classes = len(classes), append(classes, label)
		}
		rows[class] += rowsPerLabel(label)
	}
	switch {
	case len(classes) < 2:
		return ""
	case rows[0] == rows[1]:
		return labelset.Sort(classes)[1]
	}
	return classes[slices.Index(rows[:], min(rows[0], rows[1]))]
}

// FixPositive sets the Positive of data in memory, so that models of its parts or samples agree on it.
func FixPositive(data *nets.Data) {
	if data.Schema.Positive == "" {
		data.Schema.Positive = RarerClass(data.Labels, InMemory{}.RowsPerLabel)
	}
}
