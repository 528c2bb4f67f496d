package library_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/som"
)

// manyRows is just past the size up to which training makes a scaled copy.
func manyRows() nets.Data {
	const rows, features = 33_000, 256
	values, classes := blobs.Draw(rows, features)
	data := nettest.Table(features, values...)
	for _, class := range classes {
		data.Labels = append(data.Labels, strconv.Itoa(int(class)))
	}
	return data
}

func TestManyRowsAreScaledByBlocksAndNeverCopied(t *testing.T) {
	device, raw := nettest.Open(t, "cpu"), manyRows()
	scaled := raw
	scaled.Values = slices.Clone(raw.Values)
	for i := range scaled.Values {
		scaled.Values[i] /= 2
	}
	raw.Scale, scaled.Scale = nets.Scale{Method: nets.Range, High: 2}, nets.Scale{Method: nets.None}
	k, s, m := kmeans.DefaultConfig(), som.DefaultConfig(), mlp.DefaultConfig()
	k.Clusters, k.Epochs, k.InitWeights = 5, 3, scaled.Matrix.Slice(0, 5)
	s.Width, s.Height, s.Epochs, s.InitWeights = 3, 2, 2, scaled.Matrix.Slice(0, 6)
	m.Hidden, m.Epochs = []int{4}, 1
	for name, weights := range map[string]func(nets.Data) nets.Matrix{
		"kmeans": func(data nets.Data) nets.Matrix {
			return nettest.Trained(kmeans.Train(t.Context(), device, data, k)).Weights()
		},
		"som": func(data nets.Data) nets.Matrix {
			return nettest.Trained(som.Train(t.Context(), device, data, s)).Weights()
		},
		"mlp": func(data nets.Data) nets.Matrix {
			return nettest.Trained(mlp.Train(t.Context(), device, data, m)).Nets()[0][0].Weights
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := weights(raw)
			runtime.ReadMemStats(&after)
			if taken, size := after.TotalAlloc-before.TotalAlloc, uint64(4*len(raw.Values)); taken >= size {
				t.Errorf("training on %d bytes allocates %d", size, taken)
			}
			expect.Equal(t, got, weights(scaled))
		})
	}
}

func TestAModelOfManyRowsDoesNotDependOnTheCores(t *testing.T) {
	device, data, config := nettest.Open(t, "cpu"), manyRows(), kmeans.DefaultConfig()
	data.Scale, config.Epochs = nets.Scale{Method: nets.Standard}, 3
	on := func(cores int) []byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return nettest.Saved(nettest.Trained(kmeans.Train(t.Context(), device, data, config)))
	}
	expect.Equal(t, bytes.Equal(on(1), on(5)), true)
}

func TestCodedRowsGiveWhatExpandedOnesDo(t *testing.T) {
	table := "shop,price,day,kind\n"
	for i := range 400 {
		table += fmt.Sprintf("s%d,%g,d%d,k%d\n", i*i%61, float64(i%17)/9, i%7, i%3)
	}
	load := func(compact bool) nets.Data {
		return nettest.Trained(dataset.Load(t.Context(), []string{"-"}, dataset.Options{Stdin: strings.NewReader(table), Label: "kind", Compact: compact}))
	}
	coded, expanded, some := load(true), load(false), []int{7, 3, 399}
	expect.Equal(t, []any{len(coded.Values), coded.Expanded(), coded.Row(5)}, []any{0, expanded.Matrix, expanded.Row(5)})
	expect.Equal(t, []any{coded.Select(some).Expanded(), coded.Slice(3, 9).Expanded()}, []any{expanded.Select(some), expanded.Matrix.Slice(3, 9)})
	onFastDevices(t, func(t *testing.T, name string, n net) {
		device := nettest.Open(t, name)
		got, want := expect.Must(n.train(t.Context(), device, coded, nil)), expect.Must(n.train(t.Context(), device, expanded, nil))
		expect.Equal(t, bytes.Equal(nettest.Saved(got), nettest.Saved(want)), true)
		expect.Equal(t, expect.Must(got.Predict(t.Context(), device, coded.Matrix)), expect.Must(got.Predict(t.Context(), device, expanded.Matrix)))
	})
}
