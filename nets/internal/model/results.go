package model

import "github.com/vkann/vkann/nets"

// Resize returns n values, which are s's own if it has room, and then not cleared.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n)
}

// ResizeClassification makes room for so many rows, as Resize does. Without classes it is empty.
func ResizeClassification(c nets.Classification, rows, classes int) nets.Classification {
	if classes == 0 {
		return nets.Classification{}
	}
	return nets.Classification{
		Classes: Resize(c.Classes, rows), Confidences: Resize(c.Confidences, rows),
		Probabilities: nets.Matrix{Rows: rows, Cols: classes, Values: Resize(c.Probabilities.Values, rows*classes)},
	}
}

// ResizeColumns does the same for a regression. New columns share one allocation. Without targets it is nil.
func ResizeColumns(c Columns, targets, rows int) Columns {
	if targets == 0 {
		return nil
	}
	c = Resize(c, targets)
	var spare []float64
	for t := range c {
		if cap(c[t]) < rows {
			spare = Resize(spare, (targets-t)*rows)
			c[t], spare = spare[:rows:rows], spare[rows:]
		}
		c[t] = c[t][:rows]
	}
	return c
}

// Checked returns a result, or nothing of it after an error.
func Checked[R any](result *R, err error) (checked R, _ error) {
	if err == nil {
		checked = *result
	}
	return checked, err
}
