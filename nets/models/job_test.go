package models_test

import (
	"testing"

	"github.com/vkann/vkann/internal/base/blobs"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
)

func TestOnlyNarrowRowsAndWindowsLetATreeSkipWork(t *testing.T) {
	device := nettest.Open(t, "cpu")
	table := func(features int) nets.Data {
		values, _ := blobs.Draw(200_000, features)
		return nettest.Table(features, values...)
	}
	skipped := func(m nets.Predictor) float64 {
		work := models.Describe(m).Job(1e6).Work
		return work.Skipped / work.Operations
	}
	search := func(features int) float64 {
		return skipped(nettest.Trained(knn.Train(t.Context(), device, table(features), knn.DefaultConfig())))
	}
	density := func(sigma float64) float64 {
		return skipped(nettest.Trained(parzen.Train(t.Context(), device, table(2), parzen.Config{Sigma: sigma})))
	}
	expect.Within(t, 0.06, []float64{search(2), search(20), density(0.005), density(1)}, 1, 0, 1, 0)
}
