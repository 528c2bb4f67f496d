package art_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
)

func TestReleasedFilesOpenWhole(t *testing.T) {
	for name, labels := range map[string][]string{"fuzzyart-v1.bin": {"dry", "wet"}, "artmap-v1.bin": {"dry", "wet", "07"}} {
		m := expect.Must(art.Load(bytes.NewReader(nettest.Released(name))))
		expect.Equal(t, m.Schema(), nets.Schema{Columns: []string{"depth", "flow"}, Label: "site", Layout: "-ffl", Means: []float32{4.5, 30}, Classes: m.Classes()})
		expect.Equal(t, m.Classes(), []string{"07", "dry", "wet"})
		c := m.Config()
		expect.Equal(t, []any{c.Vigilance, c.Alpha, c.Beta, c.MaxCategories, c.Scale.Method, c.Seed}, []any{0.75, 0.0625, 1.0, 9, nets.MinMax, uint64(7)})
		expect.Equal(t, m.Categories()[0].High, []float32{2, 20})
		expect.Equal(t, m.Weights().Row(0), []float32{0, 0, 0.75, 0.75})
		for j, label := range labels {
			expect.Equal(t, m.Label(j), label)
		}
		expect.Equal(t, m.Len(), len(labels))
		expect.Equal(t, expect.Must(m.Classify(t.Context(), nettest.Open(t, "cpu"), nettest.Table(2, 1, 15, 8, 50).Matrix)).Clusters, []int32{0, 1})
	}
}

func TestAnyDamageIsRefusedAndSoIsANewerFile(t *testing.T) {
	file := nettest.Released("artmap-v1.bin")
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		want := nets.ErrDamaged
		if i < 8 {
			want = nets.ErrNotModel
		}
		for _, damaged := range [][]byte{flipped, file[:i]} {
			if _, err := art.Load(bytes.NewReader(damaged)); !errors.Is(err, want) {
				t.Fatalf("byte %d: %v", i, err)
			}
		}
	}
	file[8] = 200
	if _, err := art.Load(bytes.NewReader(nettest.Sealed(file))); !errors.Is(err, nets.ErrNewer) {
		t.Error(err)
	}
}

func FuzzLoad(f *testing.F) {
	nettest.FuzzLoad(f, art.Load, []string{"fuzzyart-v1.bin", "artmap-v1.bin"}, func(t *testing.T, device *nets.Device, m, reloaded *art.Model) {
		means := m.Schema().Means
		data := nettest.Table(len(means), means...)
		data.Labels = []string{"new"}
		expect.Must(m.Classify(t.Context(), device, data.Matrix))
		if _, _, err := m.Resume(t.Context(), device, data, m.Config()); err != nil {
			t.Error(err)
		}
		expect.Equal(t, reloaded.Weights(), m.Weights())
	})
}
