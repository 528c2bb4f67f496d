package mlp_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
)

// generated has normal features, and a target that answer gives. As classes, the targets are told by their sign.
func generated(rows, features int, seed uint64, asClasses bool, answer func(x []float32, noise float64) float64) nets.Data {
	random, data := rand.New(rand.NewPCG(seed, 3)), nettest.Table(features, make([]float32, rows*features)...)
	for i := range data.Values {
		data.Values[i] = float32(random.NormFloat64())
	}
	var targets []float64
	for i := range rows {
		targets = append(targets, answer(data.Row(i), random.NormFloat64()))
		if asClasses {
			data.Labels = append(data.Labels, strconv.FormatBool(targets[i] > 0))
		}
	}
	if !asClasses {
		data.Targets = [][]float64{targets}
	}
	return data
}

func noisy(x []float32, noise float64) float64 { return float64(x[0]) + noise }

// errorOn is the log loss of a classifier, or the mean squared error of a regression.
func errorOn(t *testing.T, device *nets.Device, m *mlp.Model, data nets.Data) (mean float64) {
	p := expect.Must(m.Predict(t.Context(), device, data.Matrix))
	for row := range data.Rows {
		if data.Labels == nil {
			miss := p.Values[0][row] - data.Targets[0][row]
			mean += miss * miss
		} else {
			mean -= math.Log(max(1e-9, p.Probabilities.At(row, slices.Index(m.Classes(), data.Labels[row]))))
		}
	}
	return mean / float64(data.Rows)
}

// searching is quick to train, and leaves the epochs to a search.
func searching(change func(*mlp.Config)) mlp.Config {
	return with(func(c *mlp.Config) {
		c.Epochs, c.Rate, c.Batch, c.Patience = 0, 0.05, 16, 3
		change(c)
	})
}

func TestTheDefaultBeats200EpochsWhereTheyAreTooManyOrTooFew(t *testing.T) {
	device := nettest.Open(t, "cpu")
	for name, c := range map[string]struct {
		rows, features int
		asClasses      bool
		answer         func(x []float32, noise float64) float64
		longer         bool
	}{
		"noisy classes": {600, 20, true, noisy, false},
		"noisy numbers": {600, 20, false, noisy, false},
		"a clean ring":  {120, 2, true, func(x []float32, _ float64) float64 { return float64(x[0]*x[0]+x[1]*x[1]) - 1.4 }, true},
		"a clean wave":  {60, 1, false, func(x []float32, _ float64) float64 { return math.Sin(4 * math.Tanh(float64(x[0]))) }, true},
	} {
		data, test := generated(c.rows, c.features, 1, c.asClasses, c.answer), generated(2000, c.features, 2, c.asClasses, c.answer)
		config := mlp.DefaultConfig()
		chosen := nettest.Trained(mlp.Train(t.Context(), device, data, config))
		config.Epochs = 200
		got, fixed := errorOn(t, device, chosen, test), errorOn(t, device, nettest.Trained(mlp.Train(t.Context(), device, data, config)), test)
		if got > 0.8*fixed || chosen.Search().Epochs > 200 != c.longer {
			t.Errorf("%s: %d epochs have an error of %.3g, and 200 have %.3g", name, chosen.Search().Epochs, got, fixed)
		}
	}
}

func TestASearchEndsInTheNetOfThatManyEpochs(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for name, change := range map[string]func(*mlp.Config){
			"adam":        func(*mlp.Config) {},
			"rprop":       func(c *mlp.Config) { c.Optimizer, c.Batch, c.Balanced = mlp.RPROP, 0, true },
			"an ensemble": func(c *mlp.Config) { c.Optimizer, c.Momentum, c.Restarts, c.Keep = mlp.SGD, 0.5, 18, 3 },
		} {
			data, config := blobs(60, 3, 1), searching(change)
			m, report, err := mlp.Train(t.Context(), device, data, config)
			search := expect.Must(m, err).Search()
			expect.Equal(t, []int{report.Epochs, search.Tried, m.Config().Epochs}, []int{search.Epochs, search.BestEpoch + 3, 0})
			config.Epochs = search.Epochs
			told := nettest.Trained(mlp.Train(t.Context(), device, data, config))
			if fmt.Sprint(m.Nets(), m.Curve()) != fmt.Sprint(told.Nets(), told.Curve()) || told.Search() != nil {
				t.Errorf("%s: the net differs from that of %d epochs", name, search.Epochs)
			}
		}
	})
}

func TestTrialsHoldOutEachRowOnceAndLeaveEveryClassToLearn(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), blobs(53, 2, 1)
	data.Labels[50], data.Labels[51], data.Labels[52] = "alone", "pair", "pair"
	m, report, err := mlp.Train(t.Context(), device, data, searching(func(*mlp.Config) {}))
	var all []int
	pooled := 0.0
	for _, trial := range expect.Must(report, err).Trials {
		all, pooled = append(all, trial.HeldOut...), pooled+errorOn(t, device, trial.Model, data.Subset(trial.HeldOut))*float64(len(trial.HeldOut))/52
		counts := map[string]int{}
		for _, row := range trial.HeldOut {
			counts[data.Labels[row]]++
		}
		expect.Equal(t, []int{counts["0"], counts["1"], max(1, counts["pair"])}, []int{5, 5, 1})
	}
	slices.Sort(all)
	search := m.Search()
	expect.Equal(t, []int{search.Folds, search.HeldOut, len(slices.Compact(all))}, []int{5, 52, 52})
	expect.Equal(t, slices.Contains(all, 50), false)
	expect.Equal(t, len(search.Curve), search.Tried)
	if pooled < search.Loss*0.99 || pooled > 1.3*search.Loss {
		t.Errorf("the trials end with a loss of %.4g, and their least was %.4g", pooled, search.Loss)
	}
}

func TestLargerTablesHaveFewerTrialsAndTinyOnesNone(t *testing.T) {
	device := nettest.Open(t, "cpu")
	for rows, want := range map[int][]int{19: {0, 0}, 20: {5, 20}, 500: {3, 300}, 1500: {1, 300}} {
		search := nettest.Trained(mlp.Train(t.Context(), device, blobs(rows, 2, 1), searching(func(c *mlp.Config) { c.Batch = 0 }))).Search()
		expect.Equal(t, []int{search.Folds, search.HeldOut}, want)
		expect.Equal(t, search.Epochs == 1000, rows == 19)
	}
	rare := blobs(1500, 6, 1)
	for row, label := range rare.Labels {
		rare.Labels[row] = strconv.FormatBool(label == "5")
	}
	expect.Equal(t, nettest.Trained(mlp.Train(t.Context(), device, rare, searching(func(*mlp.Config) {}))).Search().Folds, 2)
}

func TestASearchEndsOnceEveryHeldOutRowIsRight(t *testing.T) {
	config := mlp.DefaultConfig()
	config.Rate = 0.02
	search := nettest.Trained(mlp.Train(t.Context(), nettest.Open(t, "cpu"), blobs(2000, 2, 30), config)).Search()
	if search.Tried > 30 || search.Epochs != 200 {
		t.Errorf("it chose %d epochs after %d", search.Epochs, search.Tried)
	}
}

func TestValidationAloneMeansAtMost200Epochs(t *testing.T) {
	config := mlp.DefaultConfig()
	config.Validation = 0.2
	m, report, err := mlp.Train(t.Context(), nettest.Open(t, "cpu"), blobs(50, 2, 20), config)
	expect.Equal(t, []int{expect.Must(report, err).Epochs, m.Config().Epochs, m.Config().Patience}, []int{200, 200, 10})
	expect.Equal(t, m.Search(), nil)
}

func TestASearchReportsDivergence(t *testing.T) {
	for _, rate := range []float64{1e6, 1e30} {
		config := searching(func(c *mlp.Config) { c.Optimizer, c.Rate, c.Hidden = mlp.SGD, rate, nil })
		expect.Is(t, nettest.Failed(mlp.Train(t.Context(), nettest.Open(t, "cpu"), blobs(60, 3, 1), config)), mlp.ErrDiverged)
	}
}

func TestHeldOutRowsRespectGroupsAndTime(t *testing.T) {
	device := nettest.Open(t, "cpu")
	heldOut := func(data nets.Data, validation float64) (lists [][]int) {
		_, report, err := mlp.Train(t.Context(), device, data, searching(func(c *mlp.Config) { c.Validation = validation }))
		for _, trial := range expect.Must(report, err).Trials {
			lists = append(lists, trial.HeldOut)
		}
		if validation > 0 {
			lists = append(lists, report.HeldOut)
		}
		return lists
	}
	grouped, ordered := generated(40, 2, 1, false, noisy), blobs(40, 2, 1)
	for row := range grouped.Rows {
		grouped.Groups = append(grouped.Groups, strconv.Itoa(row/4))
	}
	ordered.Split, ordered.Labels[37], ordered.Labels[38] = nets.OrderedSplit, "late", "late"
	for validation, folds := range map[float64]int{0: 5, 0.2: 1} {
		expect.Equal(t, heldOut(ordered, validation), [][]int{{32, 33, 34, 35, 36, 39}})
		lists := heldOut(grouped, validation)
		expect.Equal(t, len(lists), folds)
		for _, rows := range lists {
			a, b := rows[0]/4*4, rows[len(rows)-1]/4*4
			expect.Equal(t, rows, []int{a, a + 1, a + 2, a + 3, b, b + 1, b + 2, b + 3})
		}
	}

	grouped.Groups = slices.Repeat([]string{"one"}, grouped.Rows)
	expect.Equal(t, len(slices.Concat(heldOut(grouped, 0)...)), grouped.Rows)
	expect.Refused(t, nettest.Failed(mlp.Train(t.Context(), device, grouped, with(func(c *mlp.Config) { c.Validation = 0.2 }))), "no group can be held out")
}

func TestAFewPolygonsCannotJudgeANet(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), blobs(80, 2, 1)
	data.Schema.Pattern = nets.Pixel
	for polygons, folds := range map[int]int{38: 0, 40: 5} {
		data.Groups = nil
		for row := range data.Rows {
			data.Groups = append(data.Groups, strconv.Itoa(row%polygons))
		}
		expect.Equal(t, nettest.Trained(mlp.Train(t.Context(), device, data, searching(func(*mlp.Config) {}))).Search().Folds, folds)
	}
}

// A net that may learn each row's twin is right to learn by heart, and one that is judged on other groups is not.
func TestGroupsKeepTwinsFromProlongingTraining(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), generated(80, 10, 1, true, noisy)
	for row := range data.Rows {
		data.Groups = append(data.Groups, strconv.Itoa(row))
	}
	data = data.Append(data).Append(data)
	grouped := nettest.Trained(mlp.Train(t.Context(), device, data, mlp.DefaultConfig())).Search().Epochs
	data.Groups = nil
	loose := nettest.Trained(mlp.Train(t.Context(), device, data, mlp.DefaultConfig())).Search().Epochs
	if grouped > 100 || loose < 3*grouped {
		t.Errorf("it chose %d epochs with groups, and %d without", grouped, loose)
	}
}

// checkpointsOf trains, and keeps every checkpoint's file and every report of progress.
func checkpointsOf(t *testing.T, config mlp.Config, train func(mlp.Config) (*mlp.Model, mlp.Report, error)) (whole *mlp.Model, files [][]byte) {
	share := 0.0
	config.Progress = func(p nets.Progress) {
		now := float64(p.Done) / float64(p.Total)
		if now <= share {
			t.Errorf("progress went from %.3f to %.3f", share, now)
		}
		share = now
	}
	config.Checkpoint = func(m nets.Model) error {
		files = append(files, nettest.Saved(m))
		return nil
	}
	whole = nettest.Trained(train(config))
	expect.Equal(t, share, 1)
	return whole, files
}

func TestACheckpointOfASearchFinishesAsTheWholeRun(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		data, config := generated(40, 3, 1, false, noisy), searching(func(c *mlp.Config) { c.Restarts, c.Keep, c.Batch, c.Patience = 3, 2, 8, 2 })
		first, fresh := checkpointsOf(t, config, func(c mlp.Config) (*mlp.Model, mlp.Report, error) { return mlp.Train(t.Context(), device, data, c) })
		second, resumed := checkpointsOf(t, first.Config(), func(c mlp.Config) (*mlp.Model, mlp.Report, error) { return first.Resume(t.Context(), device, data, c) })
		expect.Equal(t, second.Curve()[len(second.Curve())-1].Epoch, first.Search().Epochs+second.Search().Epochs)
		for whole, files := range map[*mlp.Model][][]byte{first: fresh, second: resumed} {
			tried := whole.Search().Tried
			expect.Equal(t, len(files), tried+whole.Search().Epochs-2)
			for _, i := range []int{0, tried - 2, tried - 1, len(files) - 1} {
				m := expect.Must(mlp.Load(bytes.NewReader(files[i])))
				expect.Equal(t, m.Search().Epochs == 0, i < tried-1)
				if !bytes.Equal(nettest.Saved(nettest.Trained(m.Resume(t.Context(), device, data, m.Config()))), nettest.Saved(whole)) {
					t.Errorf("checkpoint %d of %d ends in another model", i, len(files))
				}
			}
		}
	})
}

func TestAFileWithAnImpossibleSearchIsDamaged(t *testing.T) {
	device, data := nettest.Open(t, "cpu"), blobs(40, 2, 1)
	whole, files := checkpointsOf(t, searching(func(*mlp.Config) {}), func(c mlp.Config) (*mlp.Model, mlp.Report, error) { return mlp.Train(t.Context(), device, data, c) })
	for _, c := range []struct {
		file     []byte
		from, to string
	}{
		{nettest.Saved(whole), `"folds":5`, `"folds":6`}, {nettest.Saved(whole), `"search":`, `"sketch":`}, {nettest.Saved(whole), `"held_out":40`, `"held_out":-4`},
		{files[0], `"folds":5`, `"folds":4`}, {files[0], `"best_epoch":0,"loss"`, `"best_epoch":9,"loss"`},
	} {
		_, err := mlp.Load(bytes.NewReader(nettest.Sealed(bytes.Replace(c.file, []byte(c.from), []byte(c.to), 1))))
		expect.Is(t, err, nets.ErrDamaged)
	}
}
