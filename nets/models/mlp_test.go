package models_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
)

// scored has six normal features. A row's score is signal times the first, plus noise, and its label is whether that passes the cut.
func scored(rows int, signal, cut float64) (classes, numbers nets.Data) {
	random := rand.New(rand.NewPCG(1, 2))
	classes = nettest.Table(6, make([]float32, 6*rows)...)
	for i := range classes.Values {
		classes.Values[i] = float32(random.NormFloat64())
	}
	numbers = nets.Data{Matrix: classes.Matrix, Targets: make([][]float64, 1)}
	for row := range rows {
		score := signal*classes.At(row, 0) + random.NormFloat64()
		classes.Labels, numbers.Targets[0] = append(classes.Labels, strconv.FormatBool(score > cut)), append(numbers.Targets[0], score)
	}
	return classes, numbers
}

func TestAnMLPSaysWhatItDecidedAndWhetherItGuesses(t *testing.T) {
	device := nettest.Open(t, "cpu")
	rare, related := scored(2000, 0.6, 2.2)
	rareNoise, unrelated := scored(2000, 0, 1.9)
	noise, _ := scored(600, 0, 0)
	const chose, seldom = `^chose \d+ epochs of \d+ tried, where the held-out loss was least .*\n`, `the net tells the classes apart.*\n$`
	for name, c := range map[string]struct {
		data     nets.Data
		settings models.Settings
		want     string
	}{
		"a rare class":           {rare, nil, chose + seldom},
		"with its epochs":        {rare, models.Settings{"epochs": 30}, `^loss \S+ after 30 epochs\n` + seldom},
		"weighed":                {rare, models.Settings{"class-weight": "balanced"}, chose + `$`},
		"a rare class of noise":  {rareNoise, nil, chose + `warning: the net is no better than guessing.*nothing about the labels`},
		"noise":                  {noise, nil, chose + `warning: the net is no better than guessing`},
		"related numbers":        {related, nil, chose + `$`},
		"unrelated numbers":      {unrelated, nil, chose + `warning: the net is hardly better than answering the mean`},
		"patience alone":         {related, models.Settings{"patience": 1}, `of 1?\d tried.*\n$`},
		"no validation, as told": {noise.Slice(0, 40), models.Settings{"validation": 0}, `^loss \S+ after 200 epochs\n$`},
		"a few rows":             {noise.Slice(0, 10), nil, `^chose 1000 epochs, since there are too few rows.*\n$`},
	} {
		_, notes, err := models.Train(t.Context(), device, "mlp", c.data, c.settings)
		said := ""
		for _, note := range expect.Must(notes, err) {
			said += fmt.Sprintln(map[bool]string{true: "warning: "}[note.Warning] + note.Error())
		}
		if !regexp.MustCompile(c.want).MatchString(said) {
			t.Errorf("%s: it said %q", name, said)
		}
	}
	expect.Refused(t, nettest.Failed(models.Train(t.Context(), device, "mlp", noise, models.Settings{"patience": 0})), "patience 0: want 1 or more")
}

func TestAResumedMLPStopsAsItsLastRunDid(t *testing.T) {
	device, kind := nettest.Open(t, "cpu"), expect.Must(models.KindNamed("mlp"))
	data, _ := scored(600, 1, 0)
	resume := func(m nets.Predictor, settings models.Settings) (_ *mlp.Model, lastEpoch int) {
		net := nettest.Trained(expect.Must(kind.NewTrainer(settings, models.TrainOptions{Resume: m})).Train(t.Context(), device, data)).(*mlp.Model)
		return net, net.Curve()[len(net.Curve())-1].Epoch
	}
	first, epochs := resume(nil, nil)
	again, last := resume(first, nil)
	expect.Equal(t, last, epochs+again.Search().Epochs)
	if again.Search().Epochs > epochs/2 {
		t.Errorf("a net that was best after %d epochs took %d more", epochs, again.Search().Epochs)
	}
	told, _ := resume(first, models.Settings{"epochs": 4})
	toldAgain, last := resume(told, nil)
	expect.Equal(t, []any{last, toldAgain.Search() == nil}, []any{epochs + 8, true})
}

func TestAFileKeepsItsSearch(t *testing.T) {
	m := expect.Must(models.LoadFile(folder + "mlp-v3-search.bin")).(*mlp.Model)
	search := m.Search()
	expect.Equal(t, []int{search.Epochs, search.Folds, search.HeldOut, search.Tried, search.BestEpoch, len(search.Curve)}, []int{21, 5, 30, 25, 20, 25})
	p := expect.Must(m.Predict(t.Context(), nettest.Open(t, "cpu"), nettest.Table(1, 0, 2).Matrix))
	expect.Within(t, 1e-5, p.Probabilities.Values, 0.97835666, 0.021643313, 0.17020372, 0.8297963)
}
