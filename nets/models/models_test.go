package models_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
)

const folder = "../../testdata/models/"

// released has what the release that wrote each file answered for the queries.
var released = map[string]struct {
	kind, goType          string
	scale                 nets.ScaleMethod
	winners, classes      []int32
	scores, probabilities []float32 // the latter of the first query
}{
	"fuzzyart-v1.bin": {"fuzzyart", "*art.Model", nets.MinMax, []int32{0, 1, -1}, []int32{1, 2, -1}, []float32{0.75, 0.8125, 0}, nil},
	"artmap-v1.bin":   {"artmap", "*art.Model", nets.MinMax, []int32{1, 2, 0}, []int32{1, 2, 0}, []float32{0.75, 0.9875, 0.7}, nil},
	"som-v1.bin":      {"som", "*som.Model", nets.MinMax, []int32{0, 1, 3}, []int32{1, 2, 0}, []float32{0.0833333, 0.025, 0.025}, nil},
	"kmeans-v1.bin":   {"kmeans", "*kmeans.Model", nets.MinMax, []int32{0, 1, 2}, []int32{1, 2, 0}, []float32{0, 0.025, 0.025}, nil},
	"mlp-v1.bin": {"mlp", "*mlp.Model", nets.Standard, []int32{1, 2, 0}, []int32{1, 2, 0},
		[]float32{0.9614691, 0.6607406, 0.6199917}, []float32{0.0308343, 0.9614691, 0.0076966}},
	"parzen-v1.bin": {"parzen", "*parzen.Model", nets.Standard, []int32{1, 2, 0}, []int32{1, 2, 0}, []float32{1, 1, 0.9996796}, []float32{0, 1, 0}},
	"knn-v1.bin": {"knn", "*knn.Model", nets.MinMax, []int32{1, 0, 0}, []int32{1, 0, 0},
		[]float32{2.0 / 3, 1.0 / 3, 1.0 / 3}, []float32{1.0 / 3, 2.0 / 3, 0}},
}

var queries = nettest.Table(2, 1, 15, 8, 49, 4, 31).Matrix

func TestEveryReleasedFileLoadsAndGivesItsAnswers(t *testing.T) {
	files := expect.Must(filepath.Glob(folder + "*-v1.bin"))
	expect.Equal(t, len(files), len(released))
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, file := range files {
			m, want := expect.Must(models.LoadFile(file)), released[filepath.Base(file)]
			expect.Equal(t, []any{m.Kind(), fmt.Sprintf("%T", m), m.Scaling().Method}, []any{want.kind, want.goType, want.scale})
			expect.Equal(t, [][]string{m.Schema().FeatureNames(), m.Classes()}, [][]string{{"depth", "flow"}, {"07", "dry", "wet"}})

			m.Scaling().Offset[0], m.Scaling().Span[1] = 99, 99 // these are copies
			p := expect.Must(m.Predict(t.Context(), device, queries))
			expect.Equal(t, [][]int32{p.Winners, p.Classes}, [][]int32{want.winners, want.classes})
			expect.Within(t, 1e-5, p.Scores, want.scores...)
			expect.Equal(t, len(p.Probabilities.Values), queries.Rows*len(want.probabilities))
			expect.Within(t, 1e-5, p.Probabilities.Values[:len(want.probabilities)], want.probabilities...)
			if want.scale == nets.MinMax {
				expect.Equal(t, [][]float64{m.Scaling().Offset, m.Scaling().Span}, [][]float64{{0, 10}, {8, 40}})
			}
		}
	})
}

func TestLoadTakesOneModelFromAStream(t *testing.T) {
	var files [][]byte
	for name := range released {
		files = append(files, nettest.Released(name))
	}
	stream := iotest.HalfReader(bytes.NewReader(slices.Concat(files...)))
	for _, file := range files {
		expect.Equal(t, nettest.Saved(expect.Must(models.Load(stream))), nettest.Saved(expect.Must(models.Load(bytes.NewReader(file)))))
	}
	_, err := models.Load(stream)
	expect.Equal(t, errors.Is(err, nets.ErrNotModel), true)
}

func TestLoadFileNamesTheFileAndTheCause(t *testing.T) {
	file, path := nettest.Released("knn-v1.bin"), filepath.Join(t.TempDir(), "m.bin")
	for _, c := range []struct {
		file []byte
		want error
	}{
		{nil, fs.ErrNotExist}, {[]byte("depth,flow\n"), nets.ErrNotModel}, {file[:len(file)-1], nets.ErrDamaged},
		{slices.Concat(file, []byte{0}), nets.ErrDamaged}, {nettest.Sealed(bytes.Replace(file, []byte(`"knn"`), []byte(`"new"`), 1)), nets.ErrNewer},
	} {
		if c.file != nil {
			expect.Must(0, os.WriteFile(path, c.file, 0o600))
		}
		m, err := models.LoadFile(path)
		expect.Refused(t, err, path+": ")
		if m != nil || !errors.Is(err, c.want) {
			t.Errorf("got %v, %v, want %v", m, err, c.want)
		}
	}
}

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

// The file has x = 0, 1, 2, 9 and 10, beside a total of 100 whose rounding errors were scaled up to a feature.
func TestAnOldFilesRoundingErrorsLoseTheirInfluence(t *testing.T) {
	m := expect.Must(models.LoadFile(folder + "knn-v2-rounding.bin"))
	p := expect.Must(m.Predict(t.Context(), nettest.Open(t, "cpu"), nettest.Table(2, 1, 100, 2, 107, 10, 100).Matrix))
	expect.Equal(t, p.Neighbors, []int32{1, 2, 4})
	expect.Within(t, 1e-6, p.NeighborDistances, 0, 0, 0)
}

func TestFilesOfVersion3OpenWhole(t *testing.T) {
	cpu := nettest.Open(t, "cpu")
	for _, kind := range models.Kinds() {
		file := nettest.Released(kind.Name + "-v3.bin")
		m := expect.Must(models.Load(bytes.NewReader(file)))
		schema := m.Schema()
		expect.Equal(t, []any{file[8], schema.NoDataText, schema.Missing, schema.Units},
			[]any{byte(3), []string{"**", "NA"}, "mean", map[string]string{"share": "%", "depth": "m"}})
		records := []nets.Record{{"share": 0.1, "depth": 11, "year": 2031}, {"share": 0.9, "depth": 31, "year": "NA"}}
		x, _, err := schema.MakeRows(records, schema.GapPolicy())
		expect.Equal(t, expect.Must(m.Predict(t.Context(), cpu, expect.Must(x, err))).Classes, []int32{0, 1})
		if index, is := m.(*knn.Model); is {
			rows := index.Rows(false)
			expect.Equal(t, []any{rows.RowNumbers, rows.IDs}, []any{[]int{0, 2, 3, 5}, []nets.IDColumn{{Name: "well", Cells: []string{"A", "C", "Düne", "F"}}}})
		}
	}
}

// The file has the rows (1, 0), (0, 2) and (3, 4), of the classes a, b and b, with k = 2.
func TestAFileKeepsItsMetricAndWeights(t *testing.T) {
	m := expect.Must(knn.Load(bytes.NewReader(nettest.Released("knn-v3-metric.bin"))))
	expect.Equal(t, m.Config(), knn.Config{K: 2, Metric: knn.Manhattan, Weights: knn.Distance, Scale: nets.Scale{Method: nets.None}})
	p := expect.Must(m.Predict(t.Context(), nettest.Open(t, "cpu"), nettest.Table(2, 2, 1).Matrix))
	expect.Equal(t, p.NeighborDistances, []float32{2, 3})
	expect.Within(t, 1e-6, p.Probabilities.Values, 0.6, 0.4)
}

func TestAThresholdAndATestStayInTheFile(t *testing.T) {
	m := expect.Must(models.Load(bytes.NewReader(nettest.Released("knn-v3-test.bin"))))
	expect.Equal(t, expect.Must(m.Predict(t.Context(), nettest.Open(t, "cpu"), nettest.Table(1, 0, 4.4).Matrix)).Classes, []int32{1, 0})
	test := metrics.TestOf(m)
	expect.Equal(t, []any{test.Summary(), test.Measures.Confusion, test.Measures.Curves.ROC[0].AUC}, []any{"4 of 12 rows, held out from the end", [][]int{{2, 0}, {1, 1}}, 1.0})
}

func TestDamagedOriginsAreRefused(t *testing.T) {
	file := nettest.Released("knn-v3.bin")
	lastEnd := bytes.LastIndex(file, []byte("wellAC")) - 8
	firstNumber := lastEnd - 8*(4+4)
	for want, at := range map[string]int{"identifiers do not fit": lastEnd, "row numbers are out of range": firstNumber + 7} {
		damaged := slices.Clone(file)
		damaged[at] = 0xff
		_, err := models.Load(bytes.NewReader(nettest.Sealed(damaged)))
		expect.Refused(t, err, want)
	}
}
