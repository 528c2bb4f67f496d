package models

import (
	"context"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// countingClassifier gives each row results that follow from its values, and counts the rows.
type countingClassifier struct {
	rows    int
	clamped []int // of the latest rows
}

func (c *countingClassifier) classify(_ context.Context, x nets.Matrix) (p nets.Prediction, _ error) {
	c.rows, c.clamped = c.rows+x.Rows, nil
	for i := range x.Rows {
		sum := 0
		for _, v := range x.Row(i) {
			sum = 7*sum + int(4*v)
		}
		p.Winners, p.Scores, p.Anomalies = append(p.Winners, int32(sum%11-1)), append(p.Scores, float32(sum)), append(p.Anomalies, sum%3 == 1)
		c.clamped, p.Clamped = append(c.clamped, sum%4), p.Clamped+sum%4
	}
	return p, nil
}

func (c *countingClassifier) cache(rowCost float64) *colorCache {
	return &colorCache{
		classifyRows: c.classify, clampedByRow: func(nets.Matrix) []int { return c.clamped },
		rowCost: rowCost, shape: model.Shape{Winners: true, Scores: true, Anomalies: true},
	}
}

// predictColors checks a batch whose pixels have the numbered colours.
func predictColors(t *testing.T, d *colorCache, bands, rows int, color func(pixel int) int) {
	t.Helper()
	x := nets.Matrix{Rows: rows, Cols: bands}
	for i := range rows {
		c := color(i)
		x.Values = append(x.Values, []float32{float32(c / 100), float32(c / 10 % 10), float32(c % 10)}[:bands]...)
		if bands < 3 {
			x.Values[len(x.Values)-1] = float32(c) / 4
		}
	}
	expect.Equal(t, expect.Must(d.classify(t.Context(), x)), expect.Must(new(countingClassifier).classify(t.Context(), x)))
}

func TestEachColorIsPredictedOnce(t *testing.T) {
	for bands := 1; bands <= mostBands; bands++ {
		var inner countingClassifier
		d := inner.cache(1e4)
		predictColors(t, d, bands, 0, nil)
		predictColors(t, d, bands, 3*piecePixels+1, func(i int) int { return (i % 7) * (i % 7) % 7 })
		expect.Equal(t, inner.rows, 4)
		for range 2 {
			predictColors(t, d, bands, 2*piecePixels, func(i int) int { return i % 9000 })
			expect.Equal(t, inner.rows, 9000)
		}
	}
}

func TestTheTableIsLeftOutWhileColorsDiffer(t *testing.T) {
	var inner countingClassifier
	d := inner.cache(1e3)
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
	d := new(countingClassifier).cache(0)
	d.table.colors = make([]knownColor, mostColors+1)
	predictColors(t, d, 3, 100, func(i int) int { return i % 5 })
	expect.Equal(t, len(d.table.colors), 5)
}
