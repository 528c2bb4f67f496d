package table

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/missing"
)

// Copy asks for a column's cells as numbers with all their digits, as text, or both.
type Copy struct {
	Column         int
	Numbers, Texts bool
}

// Cells is what a [Copy] gives for a run of rows. A list that was not asked for is nil.
type Cells struct {
	// Numbers has NaN for a cell that gives none.
	Numbers []float64
	Texts   []string
	// Unread has, by row, each cell that is neither a number nor missing.
	Unread map[int]string
}

// NewCells has room for the selection's copies, with every cell missing.
func (s *Selection) NewCells(rows int) (all []Cells) {
	for _, wanted := range s.Copies {
		var c Cells
		if wanted.Numbers {
			c.Numbers = slices.Repeat([]float64{math.NaN()}, rows)
		}
		if wanted.Texts {
			c.Texts = make([]string, rows)
		}
		all = append(all, c)
	}
	return all
}

// SetUnread notes a cell that is neither a number nor missing.
func (c *Cells) SetUnread(row int, cell string) {
	if c.Unread == nil {
		c.Unread = map[int]string{}
	}
	c.Unread[row] = cell
}

// Slice returns rows [start, end).
func (c Cells) Slice(start, end int) (part Cells) {
	if c.Numbers != nil {
		part.Numbers = c.Numbers[start:end:end]
	}
	if c.Texts != nil {
		part.Texts = c.Texts[start:end:end]
	}
	for row, cell := range c.Unread {
		if row >= start && row < end {
			part.SetUnread(row-start, cell)
		}
	}
	return part
}

// NumberOrGap gives a stored number, or NaN if it stands for a missing one.
func (s *Selection) NumberOrGap(value float64) float64 {
	if math.Abs(value) < missing.FillSize/2 && s.NoData == nil {
		return value
	}
	value, err := s.Accept(Check(value))
	if err != nil {
		return math.NaN()
	}
	return value
}

// Exact mends the last digit of a value that [Notation.Parse] has read from a long text.
func Exact(value float64, text []byte) float64 {
	return float64(float32(value)) + Remainder(value, text)
}
