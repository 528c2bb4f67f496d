package library_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// BenchmarkLearnOneRow starts from 20,000 categories or rows, or a 40×40 map, of 16 features. Models grow as it runs,
// so fix the count: -benchtime 2000x.
func BenchmarkLearnOneRow(b *testing.B) {
	ctx, device, random := b.Context(), nettest.Open(b, "cpu"), rand.New(rand.NewPCG(1, 2))
	draw := func(rows int) nets.Data {
		data := nettest.Table(16, make([]float32, 16*rows)...)
		for i := range data.Values {
			data.Values[i] = random.Float32()
		}
		for i := range rows {
			data.Labels = append(data.Labels, strconv.Itoa(int(10*data.Row(i)[0])))
		}
		return data
	}
	data, fuzzy, grid := draw(20_000), art.DefaultConfig(), som.DefaultConfig()
	supervised := fuzzy
	supervised.Supervised, grid.Width, grid.Height, grid.Epochs = true, 40, 40, 5
	for name, train := range map[string]func() (nets.Predictor, error){
		"fuzzyart": func() (nets.Predictor, error) { return modelOf(art.Train(ctx, device, data, fuzzy)) },
		"artmap":   func() (nets.Predictor, error) { return modelOf(art.Train(ctx, device, data, supervised)) },
		"som":      func() (nets.Predictor, error) { return modelOf(som.Train(ctx, device, data, grid)) },
		"knn":      func() (nets.Predictor, error) { return modelOf(knn.Train(ctx, device, data, knn.DefaultConfig())) },
		"parzen": func() (nets.Predictor, error) {
			return modelOf(parzen.Train(ctx, device, data, parzen.Config{Sigma: 0.2}))
		},
	} {
		b.Run(name, func(b *testing.B) {
			l, fresh := untyped(models.NewLearner(device, expect.Must(train()))), draw(10_000)
			defer l.close()
			for row := 0; b.Loop(); row = (row + 1) % fresh.Rows {
				expect.Must(l.learn(ctx, fresh.Slice(row, row+1)))
			}
			if m, is := expect.Must(l.model(ctx)).(*art.Model); is {
				b.ReportMetric(float64(m.Len()), "categories")
			}
		})
	}
}
