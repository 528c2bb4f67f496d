package table

import (
	"fmt"
	"slices"
)

// Block is a run of rows.
type Block struct {
	Values []float32
	Labels []string
	// Texts has the cells of each column that is read as text. A missing one may be empty.
	Texts [][]string
	// Copies has the cells of each of the selection's.
	Copies []Cells
	// Remainders has, for each precise feature, what its values lost in the rounding to float32.
	Remainders map[int][]float64
	// Faults lists the cells of features that gave no number, in the order of their rows. The value of each is NaN.
	Faults []Fault
	// Records has the rows as an FCS file holds them, if that was asked for.
	Records []byte
	Places
	Remarks
	// Progress is roughly the share of the table that has been read, or 0 if the reader cannot tell.
	Progress float64
}

// Remarks are what a reader of text noticed besides the cells that it was asked for.
type Remarks struct {
	// Empty lists the rows that are records without any value, such as ",,,". After the last row with data there are none.
	Empty []int
	// Captions has, by row, a cell such as "Total" from one of the first columns that were not asked for.
	Captions map[int]string
	// MissingWords has the words for a missing value, such as NA, that stood among numbers.
	MissingWords []string
	// Headers and Notes count the copies of the header, and the lines of prose, that stood among or under the rows. They give no row.
	Headers, Notes Lines
	// Err, if set, is why the table cannot be read past these rows.
	Err error
}

// WithMissingWord adds a word to a list of MissingWords that lacks it. Other batches may share the list, so it is copied.
func WithMissingWord(words []string, word string) []string {
	const most = 16 // since a NaN can carry any text
	if len(words) == most || slices.Contains(words, word) {
		return words
	}
	return append(slices.Clip(words), word)
}

// OfRows returns the remarks on rows [start, end).
func (r Remarks) OfRows(start, end int) Remarks {
	part := Remarks{MissingWords: r.MissingWords, Err: r.Err, Captions: map[int]string{}}
	if start == 0 {
		part.Headers, part.Notes = r.Headers, r.Notes
	}
	for _, row := range r.Empty {
		if row >= start && row < end {
			part.Empty = append(part.Empty, row-start)
		}
	}
	for row, cell := range r.Captions {
		if row >= start && row < end {
			part.Captions[row-start] = cell
		}
	}
	return part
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
	b := Block{Values: make([]float32, rows*len(s.Features)), Copies: s.NewCells(rows), Places: places}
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

// Lines counts some of a table's lines, and has the number of the first.
type Lines struct{ Count, First int }

// Add appends those that were counted from a later line.
func (l *Lines) Add(later Lines, line int) {
	if l.Count == 0 {
		l.First = line + later.First
	}
	l.Count += later.Count
}
