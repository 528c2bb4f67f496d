package som_test

import (
	"bytes"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/som"
)

func TestReleasedFilesOpenWhole(t *testing.T) {
	m := expect.Must(som.Load(bytes.NewReader(nettest.Released("som-v1.bin"))))
	expect.Equal(t, m.Schema(), nets.Schema{Columns: []string{"depth", "flow"}, Label: "site", Layout: "-ffl", Means: []float32{4.5, 30}, Classes: m.Classes()})
	expect.Equal(t, m.Config(), som.Config{
		Width: 2, Height: 2, Topology: som.Hex, Toroidal: true, Mode: som.Batch, Metric: som.Manhattan, Neighborhood: som.Box,
		Radius: &som.Decay{From: 0.5, To: 0.25}, Scale: nets.Scale{Method: nets.MinMax}, Schedule: nets.Schedule{Epochs: 3, Shuffle: true, Seed: 7},
	})
	expect.Equal(t, m.LastRun(), som.Run{Epochs: 3, Radius: som.Decay{From: 0.5, To: 0.25}})
	expect.Within(t, 1e-5, m.Codebook().Values, 4.0/3, 40.0/3, 8, 50, 7, 40, 4, 30)
	expect.Equal(t, m.Hits(), []int{3, 2, 1, 0})
	expect.Equal(t, []string{m.Label(0), m.Label(1), m.Label(2), m.Label(3)}, []string{"dry", "wet", "07", "07"})
	expect.Equal(t, expect.Must(m.Classify(t.Context(), nettest.Open(t, "cpu"), nettest.Table(2, 1, 15, 4, 31).Matrix)).Winners, []int32{0, 3})
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, som.Load, []string{"som-v1.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *som.Model) {
		means, config := m.Schema().Means, m.Config()
		data := nettest.Table(len(means), means...)
		data.Labels, config.Epochs = []string{"new"}, 1
		_, _, _ = m.Resume(t.Context(), device, data, config) // the means may be out of range, but nothing may panic
		expect.Equal(t, len(m.UMatrix()), m.Len())
		expect.Equal(t, reloaded.Weights(), m.Weights())
	})
}
