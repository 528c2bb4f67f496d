package model

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// cover makes the schema describe data that a resumed model learns too: its bounds and its no-data values.
// It changes nothing that the model shares with its source.
func (c *Common) cover(ctx context.Context, rows Rows, noData []float64) error {
	if c.justFitted {
		c.justFitted = false
		return nil
	}
	s := &c.Schema
	s.NoData = missing.Union(s.NoData, noData)
	if s.Least == nil { // what it learned before is not known
		return nil
	}
	data, err := rows.Extremes(ctx)
	if err != nil {
		return err
	}
	s.Least, s.Greatest = slices.Clone(s.Least), slices.Clone(s.Greatest)
	for i := range data.Rows {
		for j, narrow := range data.Row(i) {
			v := float64(narrow)
			if _, precise := s.Precise[j]; precise {
				v = data.At(i, j)
			}
			if (v < s.Least[j] || v > s.Greatest[j]) && scaling.Finite(narrow) {
				s.Least[j], s.Greatest[j] = min(s.Least[j], v), max(s.Greatest[j], v)
			}
		}
	}
	return nil
}
