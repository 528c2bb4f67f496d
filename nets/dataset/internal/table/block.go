package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Block is a run of rows.
type Block struct {
	Values []float32
	Labels []string
	// Texts has the cells of each column that is read as text. A missing one may be empty.
	Texts [][]string
	// Remainders has those of each precise feature.
	Remainders map[int][]float64
	Places
}

// Places says where a block's rows stand in their file.
type Places struct {
	Unit    string // such as "line"
	First   int
	Offsets []int // of each row from First; nil if they count up from 0
}

// Number is where a row starts.
func (p Places) Number(row int) int {
	if p.Offsets != nil {
		return p.First + p.Offsets[row]
	}
	return p.First + row
}

// Name is for a message.
func (p Places) Name(row int) string { return fmt.Sprint(p.Unit, " ", p.Number(row)) }

// Cut splits off the first rows of a block that has more.
func (b Block) Cut(rows, features int) (head, rest Block) {
	head, rest = b, b
	head.Values, rest.Values = cut(b.Values, rows*features)
	head.Labels, rest.Labels = cut(b.Labels, rows)
	head.Offsets, rest.Offsets = cut(b.Offsets, rows)
	if b.Offsets == nil {
		rest.First += rows
	}
	head.Texts, rest.Texts = slices.Clone(b.Texts), slices.Clone(b.Texts)
	for i, cells := range b.Texts {
		head.Texts[i], rest.Texts[i] = cut(cells, rows)
	}
	head.Remainders, rest.Remainders = maps.Clone(b.Remainders), maps.Clone(b.Remainders)
	for feature, remainders := range b.Remainders {
		head.Remainders[feature], rest.Remainders[feature] = cut(remainders, rows)
	}
	return head, rest
}

func cut[T any](values []T, at int) (head, rest []T) {
	if values == nil {
		return nil, nil
	}
	return values[:at:at], values[at:]
}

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

// MissingRows is what empty records stand for where values may be missing.
func (s *Selection) MissingRows(rows int, places Places) Block {
	b := s.NewBlock(rows, places)
	for i := range b.Values {
		b.Values[i] = float32(math.NaN())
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
