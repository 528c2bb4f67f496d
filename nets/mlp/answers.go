package mlp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// answers is what follows an example's features: its class and weight, or its targets.
type answers struct {
	classes []string
	counts  []int // the labelled rows of each class; a regression has one
	weights []float32
	targets []model.TargetScale
	// rowWeights has a mean of 1, or is nil.
	rowWeights []float64
}

func (m *Model) newAnswers(data model.Input, config Config) (a answers, err error) {
	if m.common.Regression() {
		a, err = m.targetAnswers(data, config)
	} else {
		a, err = m.classAnswers(data, config)
	}
	err = cmp.Or(err, model.CheckRowWeights(config.RowWeights, *data.Data))
	if err == nil && config.RowWeights != nil {
		a.rowWeights = slices.Clone(config.RowWeights)
		floats.Scale(1/stat.Mean(a.rowWeights, nil), a.rowWeights)
	}
	return a, err
}

// targetAnswers keeps a resumed model's scaling of each target, unless that target was constant so far.
func (m *Model) targetAnswers(data model.Input, config Config) (a answers, err error) {
	if a.targets, err = data.TargetScales(); err != nil {
		return a, err
	}
	if config.Balanced {
		return a, invalid.Errorf("balanced weights are for classes, and a regression has none")
	}
	if config.UnscaledTargets {
		a.targets = slices.Repeat([]model.TargetScale{{Deviation: 1}}, len(a.targets))
	}
	for t, scale := range m.targets {
		if scale.Deviation > 0 {
			a.targets[t] = scale
		}
	}
	a.counts, a.weights = []int{data.Labelled()}, []float32{1}
	return a, nil
}

func (m *Model) classAnswers(data model.Input, config Config) (answers, error) {
	a, labels, total := answers{classes: m.common.Classes, counts: make([]int, len(m.common.Classes))}, data.Labels(), 0
	for i, class := range labelset.Indices(a.classes, labels) {
		if class >= 0 {
			count := data.RowsPerLabel(labels[i])
			a.counts[class], total = a.counts[class]+count, total+count
		} else if labels[i] != "" {
			place := "a row"
			if i < data.Data.Rows { // a stream's labels are not in the order of its rows
				place = fmt.Sprint("row ", i+1)
			}
			return a, invalid.Errorf("%s has the label %.40q, and a resumed net cannot gain a class; train a new one", place, labels[i])
		}
	}
	if total == 0 {
		return a, model.ErrNoLabels
	}
	a.weights = slices.Repeat([]float32{1}, len(a.counts))
	present := len(slices.DeleteFunc(slices.Clone(a.counts), func(count int) bool { return count == 0 }))
	for class := 0; config.Balanced && class < len(a.counts); class++ {
		a.weights[class] = float32(float64(total) / (float64(present) * float64(a.counts[class])))
	}
	return a, nil
}

// rows counts those that can be learned from.
func (a answers) rows() (total int) {
	for _, count := range a.counts {
		total += count
	}
	return total
}

// classify lists the rows that can be learned from, and gives every row's class, which is 0 in a regression.
func (a answers) classify(data nets.Data) (rows []int, classes []int32) {
	if a.targets != nil {
		return model.Columns(data.Targets).Complete(), make([]int32, data.Rows)
	}
	classes = labelset.Indices(a.classes, data.Labels)
	for row, class := range classes {
		if class >= 0 {
			rows = append(rows, row)
		}
	}
	return rows, classes
}

// fill sets the answers of the examples that come from some rows.
func (a answers) fill(examples *scaler.Training, data nets.Data, rows []int, classes []int32) error {
	for i, row := range rows {
		answer := examples.Tail(i)
		answer[0], answer[1] = float32(classes[row]), a.weights[classes[row]]
		if a.rowWeights != nil {
			answer[1] *= float32(a.rowWeights[row])
		}
		for t, scale := range a.targets {
			answer[2+t] = scale.Apply(data.Targets[t][row])
			if math.Abs(float64(answer[2+t])) > kernel.MaxValue {
				return invalid.Errorf("row %d, target %d is %v: too far from those that the model has learned", row+1, t+1, data.Targets[t][row])
			}
		}
	}
	return nil
}
