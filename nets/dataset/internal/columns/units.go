package columns

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// examine finds, from a column's first values, the unit that its numbers are written with and their notation.
// A unit that the model or an earlier input has is the column's, whatever these cells say.
func (p *Plan) examine(c *textColumn, cells []string) {
	if c.examined {
		return
	}
	f := p.features
	values := slices.DeleteFunc(p.firstValues(cells), table.IsMissingWord)
	c.examined, c.unit, c.notation = len(values) > 0, f.Units[c.feature], p.Notation
	if c.unit == "" && !p.allows("units") {
		c.unit = unitOf(values)
	}
	if c.unit == "" {
		return
	}
	for _, cell := range values {
		if q, ok := table.SplitUnit(cell); ok {
			c.notation.Observe([]byte(q.Number))
		}
	}
	c.notation = c.notation.ForUnit(c.unit)
	if f.Units[c.feature] == "" {
		f.Units[c.feature] = c.unit
		example := values[max(0, slices.IndexFunc(values, table.MayHaveUnit))]
		plain, err := c.notation.Parse([]byte(example))
		value, _ := p.quantity(c, example, plain, err)
		text := message.New("%s has numbers with the unit %.20q, so %.40q is read as %s", c.Ref, c.unit, example, strconv.FormatFloat(value, 'g', 12, 64))
		p.note(message.Finding{Check: "units", Column: c.Value(), Message: text})
	}
}

// unitOf returns the unit that most of the distinct values have, or "". A word that is not a usual unit must be on all but the zeros.
func unitOf(values []string) string {
	counts, sure, distinct := map[string]int{}, map[string]bool{}, 0
	for _, cell := range slices.Compact(slices.Sorted(slices.Values(values))) {
		if number, err := strconv.ParseFloat(cell, 64); err == nil && number == 0 {
			continue
		}
		if distinct++; table.MayHaveUnit(cell) {
			q, _ := table.SplitUnit(cell)
			counts[q.Unit]++
			sure[q.Unit] = sure[q.Unit] || q.SureUnit()
		}
	}
	if len(counts) == 0 || AreDates(values) {
		return ""
	}
	unit := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
	if counts[unit] == distinct || sure[unit] && 2*counts[unit] > distinct {
		return unit
	}
	return ""
}

// quantity reads a cell of a column that has a unit. Plain and err are how it reads without one. A plain number is taken to be
// in that unit. Among percentages it could as well be a fraction, so there it is taken as one only if a model has the unit.
func (p *Plan) quantity(c *textColumn, cell string, plain float64, err error) (float64, error) {
	divisor := table.Divisor(c.unit)
	q, ok := table.SplitUnit(cell)
	switch {
	case err == nil && (divisor == 1 || plain == 0 || p.features.Model != nil):
		return p.Accept(plain, nil)
	case !ok || q.Unit != c.unit && q.Unit != "" && !table.MayHaveUnit(cell):
		return 0, table.ErrNotNumber
	case q.Unit != c.unit && !p.allows("mixed-units"):
		return 0, table.ErrOtherUnit
	}
	value, err := p.Accept(c.notation.Parse([]byte(q.Number)))
	return value / table.Divisor(q.Unit), err
}
