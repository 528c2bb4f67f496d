package som_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func TestTinyValuesGiveTheSameMap(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, mode := range []som.Mode{som.Batch, som.Online} {
			place := func(unit float32) ([]int32, float64) {
				random, data := rand.New(rand.NewPCG(1, 2)), nettest.Table(3, make([]float32, 3*60)...)
				for i := range data.Values {
					data.Values[i] = unit * random.Float32()
				}
				config := som.DefaultConfig()
				config.Width, config.Height, config.Mode, config.Epochs, config.Scale = 4, 3, mode, 3, nets.Scale{Method: nets.None}
				m, report, err := som.Train(t.Context(), device, data, config)
				return expect.Must(expect.Must(m, err).Classify(t.Context(), device, data.Matrix)).Winners, report.QuantizationError / float64(unit)
			}
			got, gotError := place(0x1p-90)
			want, wantError := place(1)
			expect.Equal(t, got, want)
			expect.Within(t, 1e-5, []float64{gotError}, wantError)
		}
	})
}
