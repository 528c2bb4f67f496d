package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// The small cases each take a few milliseconds, and use only the kernel that they name. A name holds all of its case's parameters.

// smallLength takes several workgroups of a reduction.
const smallLength = 9001

// SmallSum checks Sum.
func SmallSum() Case {
	return Case{"sum", func(t trial) error { return checkSum(t, make([]float32, smallLength)) }}
}

// SmallExtremes checks Min and Max.
func SmallExtremes() Case {
	return Case{"least and greatest", func(t trial) error { return checkExtremes(t, make([]float32, smallLength)) }}
}

// easyAndHard has vectors that any search tells apart, a tight cluster that a product in low precision cannot, and so many copies
// of one vector that only an exact ranking can order them.
func easyAndHard(r *rand.Rand, p place) float32 {
	switch p.row % 4 {
	case 0:
		return normal(r, p)
	case 1:
		return 100 + normal(r, p)/1000
	}
	return -3
}

// SmallSearch checks an index.
func SmallSearch(rows, features, queries, k int, metric kernel.Metric) Case {
	c := nearestCase{rows: rows, features: features, queries: queries, k: k, values: easyAndHard}
	name := fmt.Sprintf("%d nearest of %dx%d by metric %d", k, rows, features, metric)
	return Case{name, func(t trial) error { return c.checkBy(t, metric, 0) }}
}

// SmallMap makes the cases of a map.
type SmallMap struct {
	kernel.SOMConfig
	Gaps bool
}

func (m SmallMap) check(what string, rows int, copies bool, check func(somCase, somPair) error) Case {
	c := somCase{lattice: m.Lattice, features: m.Features, metric: m.Metric, rows: rows, copies: copies, radius: float64(max(m.Width, m.Height)) / 4}
	if m.Gaps {
		c.gaps = 0.3
	}
	name := fmt.Sprintf("%s of a map %+v of %d features by metric %d, gaps %t", what, m.Lattice, m.Features, m.Metric, m.Gaps)
	return Case{name, c.with(func(p somPair) error { return check(c, p) })}
}

// Search checks the best two units.
func (m SmallMap) Search(rows int) Case { return m.check("search", rows, true, somCase.checkSearch) }

// Batch checks an epoch. Its radius is small, so that each wrong winner shows.
func (m SmallMap) Batch(rows int) Case {
	return m.check("epoch", rows, true, func(c somCase, p somPair) error {
		return p.checkWeights(c.batchTolerance(), func(s kernel.SOM) error {
			return s.Batch(p.ctx, kernel.OnHost(p.patterns), []float64{1}, func() error { return nil })
		})
	})
}

// Online checks a few steps, which move every unit.
func (m SmallMap) Online() Case {
	return m.check("steps", 3, false, func(c somCase, p somPair) error {
		return p.checkWeights(2e-5, func(s kernel.SOM) error {
			return s.Online(p.ctx, kernel.OnHost(p.patterns), slices.Repeat([]kernel.SOMStep{{Rate: 0.3, Radius: c.radius}}, c.rows))
		})
	})
}

// SmallParzen checks shares or, for a regression, means. With far, most queries are far from every row.
func SmallParzen(features, queries int, regression, far bool) Case {
	c := parzenCase{features: features, queries: queries, counts: []int{70, 33}, values: wholeNumbers(5, 0), rate: 0.25 / float32(features)}
	if far {
		c.values = farQueries(c.values, 1e8)
	}
	targets := 0
	if regression {
		targets = 3
	}
	return Case{fmt.Sprintf("windows of %d features and %d targets, far %t", features, targets, far), func(t trial) error { return c.check(t, targets) }}
}

// SmallARTClassifier checks the matches of a number of patterns.
func SmallARTClassifier(features, rows int) Case {
	c := artCase{features: features, levels: 8, scatter: 1, centres: 9, vigilance: 0.7, rows: []int{rows}, categories: 20}
	return Case{fmt.Sprintf("categories of %d features", features), c.checkClassify}
}

// SmallARTLearner checks learning, with match tracking.
func SmallARTLearner(features int) Case {
	c := artCase{features: features, levels: 8, scatter: 1, centres: 9, vigilance: 0.7, classes: 2}
	return Case{fmt.Sprintf("learning categories of %d features", features), func(t trial) error {
		d := c.newData(t)
		patterns, labels := d.patterns(60)
		open := func(b kernel.Backend) (kernel.ARTLearner, error) { return b.NewARTLearner(d.config, kernel.Boxes{}) }
		got, want, err := withKernel(t, open, func(learner kernel.ARTLearner) ([]int32, error) {
			winners := make([]int32, len(labels))
			err := learner.Learn(t.ctx, kernel.OnHost(patterns), labels, winners)
			boxes, boxesErr := learner.Boxes()
			return slices.Concat(winners, boxes.Low, boxes.High, boxes.Labels), errors.Join(err, boxesErr)
		})
		return errors.Join(err, same("winners and boxes", got, want))
	}}
}

// SmallPrediction checks the vote of some nets.
func SmallPrediction(l kernel.Layers, nets, rows int) Case {
	return Case{fmt.Sprintf("votes of %d nets %+v", nets, l), func(t trial) error { return t.predict(l, nets, rows) }}
}

// tame gives training two batches, and rates at which rounding errors stay small.
func tame(c kernel.MLPTraining) kernel.MLPTraining {
	c.Rows, c.Rate, c.L2 = 2*c.Batch, 0.003, 0.01
	if c.Momentum != 0 {
		c.Momentum = 0.5
	}
	return c
}

// SmallTraining checks a trainer. It sets the rows and the rates itself.
func SmallTraining(c kernel.MLPTraining) Case {
	c = tame(c)
	return Case{fmt.Sprintf("training %+v", c), func(t trial) error { return t.trainARound(c) }}
}

// SmallStepper is SmallTraining for a stepper.
func SmallStepper(c kernel.MLPTraining) Case {
	c = tame(c)
	return Case{fmt.Sprintf("steps %+v", c), func(t trial) error { return t.stepInParts(c) }}
}

// trainARound learns an epoch, measures some rows, and keeps every net. A trainer that takes whole rounds is given one.
func (t trial) trainARound(c kernel.MLPTraining) error {
	const heldOut = 5
	examples, start := t.examples(c, c.Rows+heldOut)
	var order []int32
	for _, row := range t.random.Perm(c.Rows) {
		order = append(order, int32(row))
	}
	open := func(b kernel.Backend) (kernel.MLPTrainer, error) {
		return b.NewMLPTrainer(c, kernel.OnHost(examples), start)
	}
	got, want, err := withKernel(t, open, func(trainer kernel.MLPTrainer) (_ []float32, err error) {
		losses := []kernel.MLPLosses{{Training: make([]float64, c.Nets), Validation: make([]float64, c.Nets)}}
		err = trainer.Keep(t.ctx, make([]bool, c.Nets)) // so that no choice is left over in the device's memory
		if err != nil {
			return nil, err
		}
		if whole, takesRounds := trainer.(kernel.MLPRoundTrainer); takesRounds {
			losses, err = whole.LearnRounds(t.ctx, kernel.MLPRounds{
				Count: 1, Epochs: 1, Order: func(int) []int32 { return order }, HeldOut: heldOut, Patience: 1, MaxLoss: math.MaxFloat32,
				Standings: slices.Repeat([]kernel.MLPStanding{{Best: math.MaxFloat32, RoundsLeft: 1}}, c.Nets),
			})
		} else {
			err = errors.Join(trainer.Learn(t.ctx, 1, order, losses[0].Training), trainer.Measure(t.ctx, c.Rows, heldOut, losses[0].Validation),
				trainer.Keep(t.ctx, slices.Repeat([]bool{true}, c.Nets)))
		}
		outcome, keptErr := trainer.Kept()
		state, stateErr := trainer.State()
		for _, loss := range slices.Concat(losses[0].Training, losses[0].Validation) {
			outcome = append(outcome, float32(loss))
		}
		return slices.Concat(outcome, state.A, state.B), errors.Join(err, keptErr, stateErr)
	})
	return errors.Join(err, allNear("weights, losses and the optimizer's state", got, want, 3e-5))
}

// SmallWindows checks a picture's window features.
func SmallWindows() Case {
	return Case{"window features", func(t trial) error { return t.windows(131, 35) }}
}

// SmallBandWindows checks a raster's.
func SmallBandWindows() Case {
	return Case{"window features of bands", func(t trial) error { return t.bandWindows(67, 3, 2) }}
}

// SmallPixelNets checks nets that classify and track pixels.
func SmallPixelNets(l kernel.Layers, nets int) Case {
	return Case{fmt.Sprintf("%d pixel nets %+v", nets, l), func(t trial) error { return t.pixelNets(l, nets) }}
}

// SmallLocate checks finding a spot in the first rows, and one in the last.
func SmallLocate() Case {
	return Case{"locating a spot", func(t trial) error {
		return errors.Join(disc{131, 70, 9, 1, 4, 2}.locate(t), disc{131, 70, 120, 68, 4, 2}.locate(t))
	}}
}

const smallMatrixRows, smallMatrixCols = 1100, 70

func smallMatrixCase(name string, values func(trial) []float32, check func(trial, matrixPair) error) Case {
	return Case{name, func(t trial) error {
		return t.withMatrix(values(t), smallMatrixCols, func(m matrixPair) error { return check(t, m) })
	}}
}

func smallMatrix(t trial) []float32 { return t.uniform(smallMatrixRows*smallMatrixCols, 3) }

// SmallFiniteCheck checks the search for a value that is not finite.
func SmallFiniteCheck() Case {
	endingInNaN := func(t trial) []float32 { return append(smallMatrix(t)[1:], float32(math.NaN())) }
	return smallMatrixCase("finding a NaN", endingInNaN, func(t trial, m matrixPair) error {
		return agreeOn("the first that is not finite", m, func(m kernel.Matrix) (int, error) { return m.FirstNotFinite(t.ctx) })
	})
}

// SmallSummary checks the statistics of a matrix's columns.
func SmallSummary() Case {
	return smallMatrixCase("summary of a matrix", smallMatrix, func(t trial, m matrixPair) error {
		_, err := t.summaries(m)
		return err
	})
}

// SmallScaling checks making patterns from a matrix.
func SmallScaling(unit, onGrid bool) Case {
	return smallMatrixCase(fmt.Sprintf("scaling a matrix, unit %t, grid %t", unit, onGrid), smallMatrix, func(t trial, m matrixPair) error {
		s := kernel.Scaled{
			Count: m.rows, Offset: make([]float64, m.cols), Span: slices.Repeat([]float64{1.7}, m.cols), Gain: 1, Unit: unit, Stride: kernel.Stride(m.cols),
		}
		if onGrid {
			s.Grid = 255 << 16
		}
		return t.scaled(m, s)
	})
}
