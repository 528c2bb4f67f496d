package mlp_test

import (
	"bytes"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

func TestReleasedFilesOpenWhole(t *testing.T) {
	m := expect.Must(mlp.Load(bytes.NewReader(nettest.Released("mlp-v1.bin"))))
	expect.Equal(t, m.Config(), mlp.Config{
		Hidden: []int{3, 2}, Activation: nets.Tanh, Loss: mlp.CrossEntropy, Optimizer: mlp.Adam, Rate: 0.2, Batch: 3, L2: 0.001, Balanced: true,
		Patience: 10, Restarts: 5, Keep: 2, Scale: nets.Scale{Method: nets.Standard}, Schedule: nets.Schedule{Epochs: 6, Shuffle: true, Seed: 7},
	})
	expect.Equal(t, m.Classes(), []string{"07", "dry", "wet"})
	expect.Equal(t, []int{m.Len(), len(m.Curve()), m.Curve()[5].Epoch}, []int{2, 6, 6})

	device, data := nettest.Open(t, "ref"), nettest.Table(2, 1, 15)
	expect.Within(t, 1e-6, expect.Must(m.Classify(t.Context(), device, data.Matrix)).Probabilities.Values, 0.030834274, 0.9614691, 0.007696584)
	data.Labels = []string{"wet"} // what it learns now depends on the optimizer's state
	m = nettest.Trained(m.Resume(t.Context(), device, data, m.Config()))
	expect.Within(t, 1e-6, expect.Must(m.Classify(t.Context(), device, data.Matrix)).Probabilities.Values, 0.16677572, 0.5201669, 0.3130574)
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, mlp.Load, []string{"mlp-v1.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *mlp.Model) {
		means, config := m.Schema().Means, m.Config()
		data := nettest.Table(len(means), means...)
		data.Labels, config.Epochs = m.Classes()[:1], 1
		_, _, _ = m.Resume(t.Context(), device, data, config) // the means may be out of range, but nothing may panic
		_, _ = m.Classify(t.Context(), device, data.Matrix)
		expect.Equal(t, reloaded.Nets(), m.Nets())
	})
}
