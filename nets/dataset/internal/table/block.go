package table

import (
	"math"
	"slices"
)

// Block is a run of rows.
type Block struct {
	Values []float32
	Labels []string
	// Remainders has those of each precise feature.
	Remainders map[int][]float64

	firstLine int
	lines     []int // of each row, counted from the first line; nil if the rows are its lines
}

// Line is where a row starts, from 1. It needs none of the block's values.
func (b Block) Line() func(row int) int {
	first, lines := b.firstLine, b.lines
	return func(row int) int {
		if lines != nil {
			return first + lines[row]
		}
		return first + row
	}
}

// linesOf counts the lines before each row of a chunk. It is nil if each row is a line.
func linesOf(text []byte, lineCount int, starts []int32) (lines []int) {
	if last := len(starts) - 1; last < 0 || countLines(text[starts[last]:]) == lineCount-last {
		return nil
	}
	counter := lineCounter{text: text}
	for _, start := range starts {
		lines = append(lines, counter.before(int(start)))
	}
	return lines
}

// EmptyRecords counts records with no value in them, such as ",,,".
type EmptyRecords struct{ Count, FirstLine int }

// add appends those that were counted from a later line.
func (e *EmptyRecords) add(later EmptyRecords, line int) {
	if e.Count == 0 {
		e.FirstLine = line + later.FirstLine
	}
	e.Count += later.Count
}

// missingRows is what empty records stand for where values may be missing.
func (s Selection) missingRows(rows, firstLine int) Block {
	b := Block{Values: slices.Repeat([]float32{float32(math.NaN())}, rows*len(s.Features)), firstLine: firstLine}
	if s.Label >= 0 {
		b.Labels = make([]string, rows)
	}
	if s.Precise != nil {
		b.Remainders = map[int][]float64{}
	}
	for _, feature := range s.Precise {
		b.Remainders[feature] = make([]float64, rows)
	}
	return b
}
