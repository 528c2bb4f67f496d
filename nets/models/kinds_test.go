package models_test

import (
	"errors"
	"maps"
	"math"
	"strconv"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/models"
)

// leastSettings are those without which a kind does not train.
func leastSettings(kind models.Kind) models.Settings {
	if kind.Name == "kmeans" {
		return models.Settings{"clusters": 2}
	}
	return models.Settings{}
}

func twoGroups() nets.Data {
	return nettest.Labelled("aaaabbbb", nets.Data{Matrix: nettest.Table(1, 1, 2, 3, 4, 21, 22, 23, 24).Matrix})
}

// A range in the table only describes. What enforces it is the kind's Config.Check, and the two must agree.
func TestSettingsTakeWhatTheTableSays(t *testing.T) {
	for _, kind := range models.Kinds() {
		for _, s := range kind.Settings() {
			takes := func(value any, want bool) {
				settings := leastSettings(kind)
				settings[s.Name] = value
				maps.Copy(settings, map[string]models.Settings{"momentum": {"optimizer": "sgd"}, "keep": {"restarts": 1 << 20}}[s.Name])
				if _, err := kind.NewTrainer(settings, models.TrainOptions{}); (err == nil) != want || !want && !errors.Is(err, nets.ErrInvalid) {
					t.Errorf("%s with %s=%v: %v", kind.Name, s.Name, value, err)
				}
			}
			if s.Ignored {
				continue
			}
			for _, word := range s.Choices {
				takes(word, true)
			}
			if s.Default != "" {
				takes(s.Default, true)
			}
			if s.Type != models.Text {
				takes("nonsense", false)
			}
			if r := s.Range; r != nil {
				digits := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
				takes(digits(r.Min), !r.ExcludesMin)
				takes(digits(r.Min-1), false)
				if !math.IsInf(r.Max, 1) {
					takes(digits(r.Max), !r.ExcludesMax)
					takes(digits(max(r.Max+1, r.Max*(1+1e-9))), false)
				}
			}
		}
	}
}

func TestEveryKindDoesWhatTheTableSays(t *testing.T) {
	ctx, device := t.Context(), nettest.Open(t, "cpu")
	for _, kind := range models.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			m, _, err := models.Train(ctx, device, kind.Name, twoGroups(), leastSettings(kind))
			expect.Equal(t, expect.Must(m, err).Kind(), kind.Name)
			expect.Equal(t, m.Scaling().Method, kind.Scale)
			expect.Equal(t, *expect.Must(models.Evaluate(ctx, device, m, twoGroups())).Accuracy, 1.0)
			expect.Equal(t, expect.Must(m.Predict(ctx, device, twoGroups().Matrix)).LogDensities != nil, kind.GivesDensity)
			_, err = models.NewLearner(device, m)
			expect.Equal(t, err == nil, kind.LearnsRowByRow())

			gappy := nettest.Labelled("aabb", nettest.Table(2, 1, 2, float32(math.NaN()), 3, 21, 22, 23, 24))
			gappy.Gaps = true
			_, _, err = models.Train(ctx, device, kind.Name, gappy, leastSettings(kind))
			expect.Equal(t, err == nil, kind.KeepsGaps)
			unlabelled := nets.Data{Matrix: twoGroups().Matrix}
			_, _, err = models.Train(ctx, device, kind.Name, unlabelled, leastSettings(kind))
			expect.Equal(t, err != nil, kind.Labels == models.Required)
			unlabelled.Targets = [][]float64{{1, 2, 3, 4, 5, 6, 7, 8}}
			_, _, err = models.Train(ctx, device, kind.Name, unlabelled, leastSettings(kind))
			expect.Equal(t, err == nil, kind.Regresses)
		})
	}
}

func TestTrainingByNameIsTheKindsOwn(t *testing.T) {
	ctx, device, config := t.Context(), nettest.Open(t, "cpu"), mlp.DefaultConfig()
	config.Hidden, config.Rate, config.Epochs, config.Seed = []int{5, 3}, 0.05, 7, 9
	m, notes, err := models.Train(ctx, device, "mlp", twoGroups(), models.Settings{"hidden": []int{5, 3}, "rate": "0.05", "epochs": 7, "seed": 9, "patience": 3})
	expect.Equal(t, expect.Must(m, err).(*mlp.Model).Nets(), nettest.Trained(mlp.Train(ctx, device, twoGroups(), config)).Nets())
	expect.Equal(t, notes[0].Error(), "patience has no effect on a fixed number of epochs without validation=FRACTION, which holds out the rows to stop by")

	_, _, err = models.Train(ctx, device, "mlp", twoGroups(), models.Settings{"k": 3})
	expect.Refused(t, err, `mlp has no setting "k"`)
	_, _, err = models.Train(ctx, device, "svm", twoGroups(), nil)
	expect.Refused(t, err, `"svm" is not a kind of model: want fuzzyart, artmap`)
}

func TestRowsAreTrainedOnAndMeasuredWhereverTheyLie(t *testing.T) {
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		ctx, onDevice, streamed := t.Context(), twoGroups(), nettest.Streamed(twoGroups(), 0, nil)
		onDevice.Matrix = expect.Must(device.Upload(onDevice.Matrix)).Matrix()
		for _, data := range []nets.Data{onDevice, streamed, {Matrix: streamed.Stream.Matrix(1)}} {
			m, _, err := models.Train(ctx, device, "mlp", data, models.Settings{"epochs": 1, "validation": 0.5}) // too short to be spared the check for guessing
			expect.Equal(t, expect.Must(models.Evaluate(ctx, device, expect.Must(m, err), data)), expect.Must(models.Evaluate(ctx, device, m, twoGroups())))
		}
	})
}
