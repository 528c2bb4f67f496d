package model

import (
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/numbering"
	"github.com/vkann/vkann/nets"
)

// Origins says where a model's rows came from. The zero value records nothing.
type Origins struct {
	// Kept is set by a kind that points its user to single rows.
	Kept bool
	// Numbers has each row's place in all the input that the model has been given. It is nil while that is the row's index.
	Numbers []int
	IDs     []nets.IDColumn

	rows    int
	end     int // the number after the greatest of them
	counter numbering.Counter
}

// check checks the columns of data that only origins use.
func (o *Origins) check(data nets.Data) error {
	for _, id := range data.IDs {
		if o.Kept && len(id.Cells) != data.Rows {
			return invalid.Errorf("identifier %.40q has %d cells for %d rows", id.Name, len(id.Cells), data.Rows)
		}
	}
	return nil
}

// frozen returns the origins so far, such that adding to either leaves the other as it is. The result numbers
// more rows on from its last, as the model would after it was saved and loaded.
func (o Origins) frozen() Origins {
	o.Numbers, o.IDs, o.counter = slices.Clip(o.Numbers), slices.Clone(o.IDs), numbering.Counter{Next: o.end}
	for i := range o.IDs {
		o.IDs[i].Cells = slices.Clip(o.IDs[i].Cells)
	}
	return o
}

// number gives all of data's rows their numbers, whether or not the model will keep them.
func (o *Origins) number(data nets.Data) []int {
	if !o.Kept {
		return nil
	}
	return o.counter.Take(data.RowNumbers, data.Rows)
}

// add records the rows of data that the model keeps. Identifiers go by name, and one that some rows lack is empty in those.
func (o *Origins) add(data nets.Data, numbers []int, rows ...int) {
	if !o.Kept {
		return
	}
	for _, id := range data.IDs {
		if findID(o.IDs, id.Name) < 0 {
			o.IDs = append(o.IDs, nets.IDColumn{Name: id.Name, Cells: make([]string, o.rows)})
		}
	}
	for i, own := range o.IDs {
		cells := make([]string, len(rows))
		for k, given := 0, findID(data.IDs, own.Name); k < len(rows) && given >= 0; k++ {
			cells[k] = data.IDs[given].Cells[rows[k]]
		}
		o.IDs[i].Cells = append(o.IDs[i].Cells, cells...)
	}
	for _, row := range rows {
		if o.Numbers == nil && numbers[row] != o.rows {
			o.Numbers = numbering.Range(nil, 0, o.rows)
		}
		if o.Numbers != nil {
			o.Numbers = append(o.Numbers, numbers[row])
		}
		o.rows, o.end = o.rows+1, max(o.end, numbers[row]+1)
	}
}

func findID(ids []nets.IDColumn, name string) int {
	return slices.IndexFunc(ids, func(id nets.IDColumn) bool { return id.Name == name })
}

// CloneIDs returns a copy that shares nothing.
func (o *Origins) CloneIDs() (ids []nets.IDColumn) {
	for _, id := range o.IDs {
		ids = append(ids, nets.IDColumn{Name: id.Name, Cells: slices.Clone(id.Cells)})
	}
	return ids
}

// put adds the arrays that say more than a plain count of the rows would.
func (o *Origins) put(f *File) {
	if o.Numbers != nil {
		numbers := make([]int64, o.rows)
		for i, number := range o.Numbers {
			numbers[i] = int64(number)
		}
		Put(f, "row_numbers", numbers)
	}
	if o.IDs == nil {
		return
	}
	var text []byte
	var ends []int64
	for _, id := range o.IDs {
		for _, cell := range slices.Concat([]string{id.Name}, id.Cells) {
			text = append(text, cell...)
			ends = append(ends, int64(len(text)))
		}
	}
	Put(f, "ids.ends", ends)
	Put(f, "ids.text", text)
}

// Origins reads those of a model with that number of rows. Without them in the file, each row's number is its index.
func (f *File) Origins(rows int) (o Origins, err error) {
	o = Origins{Kept: true, rows: rows, end: rows}
	if f.Has("row_numbers") {
		o.Numbers, o.end, err = f.rowNumbers(rows)
	}
	if f.Has("ids.ends") && err == nil {
		o.IDs, err = f.ids(rows)
	}
	return o, err
}

func (f *File) rowNumbers(rows int) (numbers []int, end int, _ error) {
	wide, err := Get[int64](f, "row_numbers", rows)
	if err != nil {
		return nil, 0, err
	}
	if slices.Min(wide) < 0 || slices.Max(wide) >= math.MaxInt {
		return nil, 0, Damaged("its row numbers are out of range")
	}
	for _, number := range wide {
		numbers = append(numbers, int(number))
	}
	return numbers, slices.Max(numbers) + 1, nil
}

func (f *File) ids(rows int) (ids []nets.IDColumn, _ error) {
	ends, endsErr := Get[int64](f, "ids.ends", -1)
	bytes, textErr := Get[byte](f, "ids.text", -1)
	if err := errors.Join(endsErr, textErr); err != nil {
		return nil, err
	}
	if len(ends) == 0 || len(ends)%(rows+1) != 0 ||
		!slices.IsSorted(ends) || ends[0] < 0 || ends[len(ends)-1] != int64(len(bytes)) {
		return nil, Damaged("its identifiers do not fit its rows")
	}
	text, cells, start := string(bytes), make([]string, len(ends)), int64(0)
	for i, end := range ends {
		cells[i], start = text[start:end], end
	}
	for column := range slices.Chunk(cells, rows+1) {
		ids = append(ids, nets.IDColumn{Name: column[0], Cells: column[1:]})
	}
	return ids, nil
}
