package conformance

import (
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
)

// A small case takes its sizes from a user's job. A sound back end that failed it three times would never be trusted again.
func TestSmallCasesOfAnySizePassOnASoundBackEnd(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		features := []int{1 + i/3, 1 + r.IntN(70), 1 + r.IntN(300)}[i%3]
		m := SmallMap{SOMConfig: kernel.SOMConfig{Lattice: rect(8, 2+2*r.IntN(20)), Features: features, Metric: kernel.Metric(i / 3 % 3)}}
		m.Hexagonal, m.Toroidal, m.Gaps = r.IntN(2) == 0, r.IntN(2) == 0, r.IntN(2) == 0 && m.Metric != kernel.Cosine
		l := layers(kernel.Activation(1+r.IntN(3)), r.IntN(2) == 0, 1+r.IntN(35), 1+r.IntN(35), 2+r.IntN(9))
		c := training{Layers: l, Nets: 1 + r.IntN(3), Batch: 1 + r.IntN(131), Optimizer: kernel.Optimizer(r.IntN(3))}
		for _, small := range []Case{
			m.Search(131), m.Batch(131), m.Online(), SmallSearch(96, features, 131, 1+r.IntN(25), kernel.Metric(r.IntN(2))),
			SmallParzen(features, 131, r.IntN(2) == 0, r.IntN(2) == 0), SmallARTClassifier(features, 67), SmallARTLearner(features),
			SmallPrediction(l, c.Nets, 131), SmallTraining(c), SmallStepper(c),
		} {
			if err := small.Run(t.Context(), cpu.New()); err != nil {
				t.Errorf("%s: %v", small.Name, err)
			}
		}
	}
}
