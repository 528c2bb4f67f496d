package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/table"
)

// setTexts takes the cells of the columns that a plan reads as text.
func (b *Batch) setTexts(p *plan, notation table.Notation, texts [][]string) {
	b.text = textCells{p, notation, texts}
	for k, name := range p.idNames {
		b.IDs = append(b.IDs, nets.IDColumn{Name: name, Cells: texts[len(p.textFeatures)+k]})
	}
}

// alignIDs gives every batch the identifiers of the first, in their order. One that a later input lacks is empty.
func (r *Reader) alignIDs(b *Batch) {
	if r.ids == nil {
		r.ids = []string{}
		for _, id := range b.IDs {
			r.ids = append(r.ids, id.Name)
		}
	}
	var aligned []nets.IDColumn
	for _, name := range r.ids {
		if k := slices.IndexFunc(b.IDs, func(id nets.IDColumn) bool { return id.Name == name }); k >= 0 {
			aligned = append(aligned, b.IDs[k])
		} else {
			aligned = append(aligned, nets.IDColumn{Name: name, Cells: make([]string, b.Rows)})
		}
	}
	b.IDs = aligned
}

// appendIDs adds those of a batch's rows that have data.
func appendIDs(all []nets.IDColumn, b Batch) []nets.IDColumn {
	for k, id := range b.IDs {
		if k == len(all) {
			all = append(all, nets.IDColumn{Name: id.Name})
		}
		for row, cell := range id.Cells {
			if b.Absent == nil || !b.Absent[row] {
				all[k].Cells = append(all[k].Cells, cell)
			}
		}
	}
	return all
}

// groupsID names the group column while it is read, as the last identifier.
const groupsID = "\x00"

func (r *Reader) takeGroups(data *nets.Data) error {
	last := len(data.IDs) - 1
	if last < 0 || data.IDs[last].Name != groupsID {
		return filename.Wrap(r.files[0].path, fmt.Errorf("it is no table, so it has no column %q of groups", r.options.Group))
	}
	data.IDs, data.Groups = data.IDs[:last], data.IDs[last].Cells
	for row, cell := range data.Groups {
		data.Groups[row] = strings.TrimSpace(cell)
	}
	data.Groups = labelset.Respell(nil, data.Groups)
	return nil
}
