package validate_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/validate"
)

// The last two of its rows have a far value, a gap and a category of their own.
func TestNothingIsFittedOnTheRowsOfATest(t *testing.T) {
	gap := float32(math.NaN())
	data := nettest.Labelled("aabbabab", nettest.Table(3, 0, 1, 0, 1, 1, 0, 8, 1, 0, 9, 1, 0, 2, 1, 0, gap, 1, 0, 1000, 0, 1, gap, 1, 0))
	data.Gaps, data.Split, data.Scale = true, nets.OrderedSplit, nets.Scale{Method: nets.MinMax}
	data.Schema.Categorical = []nets.Source{{Name: "soil", First: 1, Categories: []string{"clay", "sand"}}}
	before := slices.Clone(data.Values)
	for _, train := range []func(validate.Config) (nets.Predictor, error){
		func(config validate.Config) (nets.Predictor, error) {
			return validate.TrainAndTest(t.Context(), nettest.Open(t, "cpu"), data, nearest(1)[0], config)
		},
		func(config validate.Config) (nets.Predictor, error) {
			m, _, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, []validate.Trial{func(ctx context.Context, device *nets.Device, part nets.Data) (nets.Predictor, error) {
				expect.Equal(t, slices.Max(part.Values) < 1000, true)
				return nearest(1)[0](ctx, device, part)
			}}, config)
			return m, err
		},
	} {
		m := expect.Must(train(validate.Config{Test: 0.25, Folds: 2, FillGaps: true}))
		schema, test := m.Schema(), metrics.TestOf(m)
		expect.Equal(t, []any{schema.Means, schema.Greatest[0], schema.Categorical[0].Categories, schema.Missing}, []any{[]float32{4, 1}, 9.0, []string{"clay"}, "mean"})
		expect.Equal(t, []any{test.Summary(), test.Measures.Confusion}, []any{"2 of 8 rows, held out from the end", [][]int{{0, 1}, {0, 1}}})

		resumed := nettest.Trained(m.(*knn.Model).Resume(t.Context(), nettest.Open(t, "cpu"), nettest.Labelled("a", nettest.Table(2, 5, 1)), knn.Config{K: 1}))
		expect.Equal(t, metrics.TestOf(resumed), nil)
	}
	expect.Equal(t, math.IsNaN(float64(data.Values[15])) && slices.Equal(data.Values[:15], before[:15]), true)
}

func TestAClassOfOneRowIsMissedAndNotRefused(t *testing.T) {
	data := nettest.Labelled("a"+strings.Repeat("bc", 3), nettest.Table(1, -50, 0, 10, 1, 11, 2, 12))
	for measure, want := range map[metrics.Measure]float64{metrics.BalancedAccuracy: 2.0 / 3, metrics.AUC: (0.5 + 0.875 + 1) / 3, metrics.LogLoss: 52 * math.Ln2 / 7} {
		_, report, err := validate.Tune(t.Context(), nettest.Open(t, "cpu"), data, nearest(1), validate.Config{Folds: 7, Measure: measure})
		expect.Within(t, 1e-9, []float64{expect.Must(report, err).Outcomes[0].Mean}, want)
	}
}
