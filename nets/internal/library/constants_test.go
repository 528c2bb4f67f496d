package library_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/parzen"
)

// withLast gives the rows another last feature, with all of its digits. It takes the values in turn.
func withLast(data nets.Data, values ...float64) nets.Data {
	last := data.Cols - 1
	data.Values, data.Remainders = slices.Clone(data.Values), map[int][]float64{last: make([]float64, data.Rows)}
	for row := range data.Rows {
		v := values[row%len(values)]
		data.Row(row)[last], data.Remainders[last][row] = float32(v), precision.Remainder(v)
	}
	return data
}

func narrow(data nets.Data) nets.Data {
	data.Remainders = nil
	return data
}

func trained(t *testing.T, device *nets.Device, kind string, data nets.Data) nets.Predictor {
	settings := map[string]models.Settings{"kmeans": {"clusters": 2}, "som": {"grid": "3x2"}, "parzen": {"sigma": 0.3}}
	return nettest.Trained(models.Train(t.Context(), device, kind, data, settings[kind]))
}

func reloaded(m nets.Predictor) nets.Predictor {
	return expect.Must(models.Load(bytes.NewReader(nettest.Saved(m))))
}

// answers leaves out the densities, which do notice a changed constant.
func answers(p nets.Prediction) nets.Prediction {
	p.LogDensities = nil
	return p
}

func TestAConstantHasNoInfluenceOnLaterRows(t *testing.T) {
	cpu, data := nettest.Open(t, "cpu"), rows()
	data = data.Append(data) // so that the vector code gets a whole run
	var all []nets.Predictor
	for _, kind := range models.Kinds() {
		for _, scale := range []nets.Scale{{Method: nets.Standard}, {Method: nets.MinMax}, {Method: nets.Unit}, {Method: nets.None}, {Method: nets.Range, High: 2}} {
			training := withLast(data, 0.3, math.Nextafter(0.3, 1))
			training.Scale = scale
			all = append(all, reloaded(trained(t, cpu, kind.Name, training)))
		}
	}
	same, changed := narrow(withLast(data, 0.3)), narrow(withLast(data, 0.9, -70, 2031))
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		sameThere, changedThere := uploaded(device, same), uploaded(device, changed)
		for _, m := range all {
			t.Run(m.Kind()+"/"+string(m.Scaling().Method), func(t *testing.T) {
				expect.Equal(t, answers(predict(t, device, m, changed.Matrix)), answers(predict(t, device, m, same.Matrix)))
				expect.Equal(t, answers(predict(t, device, m, changedThere.Matrix)), answers(predict(t, device, m, sameThere.Matrix)))
				expect.Equal(t, m.Scaling().Apply(changed.Matrix), m.Scaling().Apply(same.Matrix))
				is(t, second(m.Predict(t.Context(), device, narrow(withLast(data, math.NaN())).Matrix)), nets.ErrInvalid)
			})
		}
	})
}

func TestRoundingIsNotScaledUpAndPreciseStepsAre(t *testing.T) {
	cpu := nettest.Open(t, "cpu")
	for _, c := range []struct {
		values, want []float64
	}{
		{[]float64{99.99999999999999, 100.00000000000001}, []float64{0, 0}},
		{[]float64{float64(float32(0.99999994)), 1}, []float64{0, 0}},
		{[]float64{1700000001, 1700000001}, []float64{0, 0}},
		{[]float64{1700000001, 1700000002}, []float64{-1, 1}},
		{[]float64{5300000.01, 5300000.02}, []float64{-1, 1}},
	} {
		data := withLast(rows(), c.values...)
		for _, training := range []nets.Data{data, nettest.Streamed(data, 0, nil)} {
			m := trained(t, cpu, "kmeans", training)
			scaled := m.Scaling().Apply(data.Matrix)
			expect.Within(t, 1e-6, []float64{scaled.At(0, 2), scaled.At(1, 2)}, c.want...)
			expect.Equal(t, m.Schema().IsConstant(2), c.want[0] == 0)
		}
	}
}

func TestNanosecondsThatFloat64CannotTellApartAreNoConstant(t *testing.T) {
	data := withLast(rows().Slice(0, 2), 1.7e18)
	data.Remainders[2][1] += 7
	m := nettest.Trained(knn.Train(t.Context(), nettest.Open(t, "cpu"), data, knn.Config{K: 1}))
	expect.Equal(t, m.Schema().IsConstant(2), false)
}

func TestADensityNoticesAChangedConstant(t *testing.T) {
	const sigma = 0.5
	nettest.OnEachDevice(t, func(t *testing.T, device *nets.Device) {
		for _, labels := range [][]string{rows().Labels, nil} {
			data := narrow(withLast(rows(), 2024))
			data.Labels = labels
			m := nettest.Trained(parzen.Train(t.Context(), device, data, parzen.Config{Sigma: sigma, Contamination: 0.01}))
			usual, changed := predict(t, device, m, data.Matrix.Slice(0, 2)), narrow(withLast(data.Slice(0, 2), 2024, 2027))
			want := []float64{usual.LogDensities[0], usual.LogDensities[1] - 3*3/(2*sigma*sigma)}
			for _, x := range []nets.Matrix{changed.Matrix, uploaded(device, changed).Matrix} {
				got := predict(t, device, m, x)
				expect.Within(t, 1e-4, got.LogDensities, want...)
				expect.Equal(t, got.Anomalies, []bool{false, true})
			}
			l := untyped(m.NewLearner(device))
			expect.Within(t, 1e-4, expect.Must(l.learn(t.Context(), changed.Slice(1, 2))).LogDensities, want[1])
			l.close()
		}
	})
}

// rareFeature has rows of class a in which the last feature is 0, and then the same rows as class b, with 1 there.
func rareFeature() (before, after nets.Data) {
	before = narrow(withLast(rows(), 0))
	before.Labels = append(slices.Repeat([]string{"a"}, before.Rows-1), "b")
	after = narrow(withLast(before, 1))
	after.Labels = slices.Repeat([]string{"b"}, after.Rows)
	return before, after
}

func TestResumingLearnsAConstantThatStartsToVary(t *testing.T) {
	cpu := nettest.Open(t, "cpu")
	before, after := rareFeature()
	for _, kind := range models.Kinds() {
		old := trained(t, cpu, kind.Name, before)
		trainer := expect.Must(kind.NewTrainer(nil, models.TrainOptions{Resume: old}))
		m, _, err := trainer.Train(t.Context(), cpu, before.Append(after))
		expect.Equal(t, []bool{old.Schema().IsConstant(2), expect.Must(m, err).Schema().IsConstant(2)}, []bool{true, false})
		// Had the new rows been scaled with the constant, they would be the old ones, and get the same answers.
		zeros, ones := predict(t, cpu, m, before.Matrix), predict(t, cpu, m, after.Matrix)
		switch kind.Name {
		case "som", "kmeans":
			_, weights := models.Describe(m).Weights(false)
			if weights.At(0, 2) == 0 && weights.At(1, 2) == 0 {
				t.Errorf("%s: its weights have not moved", kind.Name)
			}
		default:
			expect.Equal(t, []any{kind.Name, zeros.Classes[:3], ones.Classes[:3]}, []any{kind.Name, []int32{0, 0, 0}, []int32{1, 1, 1}})
		}
	}
}

func TestALearnerTakesUpAConstantAtTheRowWhereItVaries(t *testing.T) {
	onEachLearner(t, func(t *testing.T, device *nets.Device, c learnerCase, data nets.Data) {
		ctx, first, later := t.Context(), narrow(withLast(data, 0)).Slice(0, 50), narrow(withLast(data, 0, 0, 1, 0, 1)).Slice(50, 60)
		atOnce, byRow := c.start(ctx, device, first), c.start(ctx, device, first)
		defer atOnce.close()
		defer byRow.close()
		got := expect.Must(atOnce.learn(ctx, first.Append(later)))
		expect.Must(byRow.learn(ctx, first))
		for row := range later.Rows {
			m := expect.Must(byRow.model(ctx))
			expect.Equal(t, m.Schema().IsConstant(2), row <= 2)
			want, learned := predict(t, device, m, later.Matrix.Slice(row, row+1)), expect.Must(byRow.learn(ctx, later.Slice(row, row+1)))
			if want.Scores != nil {
				expect.Within(t, 1e-5, learned.Scores, want.Scores...)
			}
			expect.Equal(t, got.Scores[first.Rows+row], learned.Scores[0])
		}
		m := expect.Must(atOnce.model(ctx))
		expect.Equal(t, nettest.Saved(m), nettest.Saved(expect.Must(byRow.model(ctx))))
		if stored, is := m.(*knn.Model); is {
			expect.Equal(t, stored.Rows(true).At(first.Rows+2, 2), 1)
		}
	})
}

func TestARowThatIsOnlyAnsweredLeavesAConstantAsItIs(t *testing.T) {
	cpu := nettest.Open(t, "cpu")
	before, after := rareFeature()
	after.Labels = nil
	for _, kind := range []string{"artmap", "knn", "parzen"} {
		l := untyped(models.NewLearner(cpu, trained(t, cpu, kind, before)))
		expect.Must(l.learn(t.Context(), after))
		expect.Equal(t, expect.Must(l.model(t.Context())).Schema().IsConstant(2), true)
		l.close()
	}
}
