package results

import (
	"context"
	"testing"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
)

// countingPredictor gives each row results that follow from its values, and counts the rows.
type countingPredictor struct{ rows int }

func (*countingPredictor) Close() error { return nil }

func (c *countingPredictor) Predict(_ context.Context, x nets.Matrix) (p trained.Prediction, _ error) {
	c.rows += x.Rows
	var clamped []int
	for i := range x.Rows {
		sum := 0
		for _, v := range x.Row(i) {
			sum = 7*sum + int(4*v)
		}
		p.Winners, p.Scores = append(p.Winners, int32(sum%11-1)), append(p.Scores, float32(sum))
		clamped, p.ApartByRow = append(clamped, sum%4), append(p.ApartByRow, sum%2 == 1)
		p.Clamped, p.Apart = p.Clamped+sum%4, p.Apart+sum%2
	}
	p.ClampedByRow = func() []int { return clamped }
	return p, nil
}

// predictColors checks a batch whose pixels have the numbered colours.
func predictColors(t *testing.T, d *distinctPredictor, bands, rows int, color func(pixel int) int) {
	t.Helper()
	x := nets.Matrix{Rows: rows, Cols: bands}
	for i := range rows {
		c := color(i)
		x.Values = append(x.Values, []float32{float32(c / 100), float32(c / 10 % 10), float32(c % 10)}[:bands]...)
		if bands < 3 {
			x.Values[len(x.Values)-1] = float32(c) / 4
		}
	}
	got, want := expect.Must(d.Predict(t.Context(), x)), expect.Must(new(countingPredictor).Predict(t.Context(), x))
	expect.Equal(t, []any{got.Clamped, got.Apart}, []any{want.Clamped, want.Apart})
	expect.Equal(t, append([]int32{}, got.Winners...), append([]int32{}, want.Winners...))
	expect.Equal(t, append([]float32{}, got.Scores...), append([]float32{}, want.Scores...))
}

func TestEachColorIsPredictedOnce(t *testing.T) {
	for bands := 1; bands <= MostBands; bands++ {
		var inner countingPredictor
		d := &distinctPredictor{Predictor: &inner, rowWork: 1e4}
		predictColors(t, d, bands, 0, nil)
		predictColors(t, d, bands, 3*piecePixels+1, func(i int) int { return i * i % 7 })
		expect.Equal(t, inner.rows, 4)
		for range 2 {
			predictColors(t, d, bands, 2*piecePixels, func(i int) int { return i % 9000 })
			expect.Equal(t, inner.rows, 9000)
		}
	}
}

func TestTheTableIsLeftOutWhileColorsDiffer(t *testing.T) {
	var inner countingPredictor
	d := &distinctPredictor{Predictor: &inner, rowWork: 1e3}
	for batch := range 14 {
		predictColors(t, d, 3, 100, func(i int) int { return 100*batch + i })
	}
	expect.Equal(t, len(d.table.colors), 300) // batches 0, 2 and 6
	for range 3 {
		predictColors(t, d, 3, 100, func(int) int { return 5000 })
	}
	expect.Equal(t, inner.rows, 1401)
}

func TestAFullTableStartsAgain(t *testing.T) {
	d := &distinctPredictor{Predictor: new(countingPredictor), table: colorTable{colors: make([]knownColor, MostColors+1)}}
	predictColors(t, d, 3, 100, func(i int) int { return i % 5 })
	expect.Equal(t, len(d.table.colors), 5)
}
