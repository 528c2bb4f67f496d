package som_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func TestALearnerGoesOnWhereTrainingEnded(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		m := nettest.Trained(som.Train(t.Context(), device, nettest.Table(1, 0, 100), fixedMap(2, 1, 0, 100)))
		l := expect.Must(m.NewLearner(device))
		defer l.Close()
		learned := expect.Must(l.Learn(t.Context(), nettest.Table(1, 10, 10)))
		expect.Within(t, 1e-5, learned.Scores, 10, 9.9)
		m = expect.Must(l.Model(t.Context()))
		expect.Within(t, 1e-5, m.Weights().Values, 0.199, 100)
		expect.Equal(t, []any{m.Hits(), m.Clusters()}, []any{[]int{3, 1}, []int32{0, 1}})
	})
}

func TestALearnerOrdersAMapFromNothing(t *testing.T) {
	device, config, random := nettest.Open(t, "cpu"), som.DefaultConfig(), rand.New(rand.NewPCG(1, 2))
	config.Width, config.Height = 6, 6
	l := expect.Must(som.NewLearner(t.Context(), device, nettest.Table(2, 0, 0, 1, 1), config))
	defer l.Close()
	data := nettest.Table(2, make([]float32, 2*8000)...)
	for i := range data.Values {
		data.Values[i] = random.Float32()
	}
	expect.Must(l.Learn(t.Context(), data))
	// An even grid has 0.38/6 = 0.064.
	p, distances, apart := expect.Must(expect.Must(l.Model(t.Context())).Classify(t.Context(), device, data.Matrix)), 0.0, 0.0
	for row, distance := range p.Scores {
		distances += float64(distance)
		if p.TopographicErrors[row] {
			apart++
		}
	}
	if rows := float64(data.Rows); distances/rows > 0.075 || apart/rows > 0.02 {
		t.Errorf("quantization error %g, topographic error %g", distances/rows, apart/rows)
	}
}
