package table

import (
	"fmt"
)

// Block is a run of rows.
type Block struct {
	Values []float32
	Labels []string
	// Texts has the cells of each column that is read as text. A missing one may be empty.
	Texts [][]string
	// Remainders has, for each precise feature, what its values lost in the rounding to float32.
	Remainders map[int][]float64
	// Faults lists the cells of features that gave no number, in the order of their rows. The value of each is NaN.
	Faults []Fault
	Places
	// Passed counts the empty records so far that lay between rows and gave none.
	Passed EmptyRecords
	// Progress is roughly the share of the table that has been read, or 0 if the reader cannot tell.
	Progress float64
}

// Fault is a cell that cannot be used. Column is its index in the table.
type Fault struct {
	Row, Column int
	Cell        string
	Cause       error
}

// Places says where a block's rows stand in their file.
type Places struct {
	Unit    string // such as "line"
	First   int
	Offsets []int // of each row from First; nil if they count up from 0
}

// Number is that of the line, or other unit, on which a row starts.
func (p Places) Number(row int) int {
	if p.Offsets != nil {
		return p.First + p.Offsets[row]
	}
	return p.First + row
}

// Name says where a row stands, such as "line 7".
func (p Places) Name(row int) string { return fmt.Sprint(p.Unit, " ", p.Number(row)) }

// NewBlock has room for what is selected: zeros and empty cells.
func (s *Selection) NewBlock(rows int, places Places) Block {
	b := Block{Values: make([]float32, rows*len(s.Features)), Places: places}
	if s.Label != None {
		b.Labels = make([]string, rows)
	}
	for range s.Texts {
		b.Texts = append(b.Texts, make([]string, rows))
	}
	if s.Precise != nil {
		b.Remainders = map[int][]float64{}
	}
	for _, feature := range s.Precise {
		b.Remainders[feature] = make([]float64, rows)
	}
	return b
}

// EmptyRecords counts records with no value in them, such as ",,,".
type EmptyRecords struct{ Count, FirstLine int }

// Add appends those that were counted from a later line.
func (e *EmptyRecords) Add(later EmptyRecords, line int) {
	if e.Count == 0 {
		e.FirstLine = line + later.FirstLine
	}
	e.Count += later.Count
}
