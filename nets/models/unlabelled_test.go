package models_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
)

func TestAModelWithoutLabelsPredictsNoClasses(t *testing.T) {
	ctx, device, data := t.Context(), nettest.Open(t, "cpu"), nettest.Table(1, 0, 1)
	predict := func(m nets.Model) nets.Prediction {
		return expect.Must(expect.Must(models.Load(bytes.NewReader(nettest.Saved(m)))).Predict(ctx, device, data.Matrix))
	}
	expect.Equal(t, predict(nettest.Trained(art.Train(ctx, device, data, art.DefaultConfig()))), nets.Prediction{Winners: []int32{0, 1}, Clusters: []int32{0, 1}, Scores: []float32{1, 1}})

	p := predict(nettest.Trained(parzen.Train(ctx, device, data, parzen.Config{Sigma: 1})))
	logDensity := float32(math.Log((1 + math.Exp(-0.5)) / 2 / math.Sqrt(2*math.Pi)))
	expect.Within(t, 1e-5, p.Scores, logDensity, logDensity)
	expect.Equal(t, [][]int32{p.Winners, p.Classes}, [][]int32{{0, 0}, nil})
}
