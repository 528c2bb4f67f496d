package models_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/som"
)

func TestFilesWithProfilesOpenWhole(t *testing.T) {
	for _, name := range []string{"kmeans-v3-profiles.bin", "som-v3-profiles.bin"} {
		file := nettest.Released(name)
		m := expect.Must(models.Load(bytes.NewReader(file)))
		g := models.Describe(m).Groups()
		expect.Equal(t, []any{g.Counts, g.Means, g.Overall}, []any{[]int{3, 2}, [][]float64{{1, 2}, {100.5, 55}}, []float64{40.8, 28.5}})
		expect.Equal(t, expect.Must(m.Predict(t.Context(), nettest.Open(t, "cpu"), nettest.Table(2, 90, 40, 3, 3).Matrix)).Clusters, []int32{1, 0})
		if units, isMap := m.(*som.Model); isMap {
			expect.Equal(t, units.Config().Linkage, som.Average)
		}

		// The first cluster's count of gaps in its second feature is followed by two more counts.
		damaged := slices.Clone(file)
		damaged[bytes.LastIndex(file, slices.Concat([]byte{1}, make([]byte, 3*8-1)))] = 4
		_, err := models.Load(bytes.NewReader(nettest.Sealed(damaged)))
		expect.Refused(t, err, "the sums of its clusters' rows are out of range")
	}
}
