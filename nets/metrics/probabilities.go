package metrics

import (
	"cmp"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
)

// MostRankedClasses bounds the classes of a model whose probabilities are measured, since each row has one for every class.
const MostRankedClasses = 256

// Curves are the pictures of a classifier's probabilities.
type Curves struct {
	// ROC has a curve for the rarer of two classes. Of more classes, it has the ten with the lowest AUC against the rest.
	ROC []ROC `json:"roc"`
	// Calibration has how often a thing was so, against the probability that it was given. That thing is the rarer
	// of two classes or, of more, that the answer is right.
	Calibration []Point `json:"calibration"`
}

// ROC has one class's true positive rate against its false positive rate.
type ROC struct {
	Class  string  `json:"class"`
	AUC    float64 `json:"auc"`
	Points []Point `json:"points"`
}

// Point is one of a curve's.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// probabilitySums gathers the measures of a classifier's probabilities.
type probabilitySums struct {
	classes  []string
	rowsOf   []int
	rankings []ranking // of each class against the rest
	answers  ranking   // of the right answers against the wrong, by their probability
	rows     int
	loss     float64
}

func newProbabilitySums(classes []string) *probabilitySums {
	empty := newRanking(len(classes) + 1)
	return &probabilitySums{classes: classes, rowsOf: make([]int, len(classes)), rankings: slices.Repeat([]ranking{empty}, len(classes)), answers: empty}
}

// add passes over rows without a label. A label that is none of the classes was given a probability of 0.
func (s *probabilitySums) add(labels []string, p nets.Prediction) {
	const leastProbability = 0x1p-52 // scikit-learn's, which keeps the loss finite
	for row, truth := range labelset.Indices(s.classes, labels) {
		if labels[row] == "" {
			continue
		}
		probabilities, given := p.Probabilities.Row(row), 0.0
		for class, probability := range probabilities {
			s.rankings[class].add(probability, int32(class) == truth)
		}
		if len(s.classes) > 2 {
			s.answers.add(probabilities[p.Classes[row]], p.Classes[row] == truth)
		}
		if truth >= 0 {
			given = float64(probabilities[truth])
			s.rowsOf[truth]++
		}
		s.rows++
		s.loss -= math.Log(max(leastProbability, min(1, given)))
	}
}

// measure leaves the AUC out unless some class has rows both in it and outside it.
func (s *probabilitySums) measure(m *Measures) {
	const mostCurves = 10
	if s.rows == 0 {
		return
	}
	m.LogLoss = new(s.loss / float64(s.rows))
	var curves Curves
	rarer, isBinary := rarerOfTwo(s.rowsOf)
	auc := 0.0
	for class, rows := range s.rowsOf {
		if rows == 0 || rows == s.rows || isBinary && class != rarer {
			continue
		}
		all := s.rankings[class].levels()
		area, averagePrecision := all.areas()
		auc, curves.ROC = auc+area, append(curves.ROC, ROC{s.classes[class], area, all.roc()})
		if isBinary {
			m.AveragePrecision, curves.Calibration = &averagePrecision, all.calibration()
		}
	}
	if curves.ROC == nil {
		return
	}
	m.AUC, m.Curves = new(auc/float64(len(curves.ROC))), &curves
	slices.SortStableFunc(curves.ROC, func(a, b ROC) int { return cmp.Compare(a.AUC, b.AUC) })
	curves.ROC = curves.ROC[:min(len(curves.ROC), mostCurves)]
	if !isBinary {
		curves.Calibration = s.answers.levels().calibration()
	}
}

// rarerOfTwo takes each class's rows. If the two are level, it gives the later.
func rarerOfTwo(rows []int) (class int, isBinary bool) {
	if len(rows) == 2 && rows[0] >= rows[1] {
		return 1, true
	}
	return 0, len(rows) == 2
}
