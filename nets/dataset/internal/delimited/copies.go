package delimited

import "github.com/vkann/vkann/nets/dataset/internal/table"

// notationsOf adds to the features' notation what each column's own cells show, so that one column cannot mislead about another.
func (t *Table) notationsOf(copies []table.Copy, ofFeatures table.Notation) (notations []table.Notation) {
	for _, wanted := range copies {
		n := ofFeatures
		for _, r := range t.body {
			if wanted.Numbers && wanted.Column < len(r.fields) {
				n.Observe(r.fields[wanted.Column].text())
			}
		}
		notations = append(notations, n)
	}
	return notations
}

// copyCells goes over the rows that start at these places again, which keeps the loop that reads the features free of copies.
func (c *chunkParser) copyCells(starts []int32) []table.Cells {
	all := c.NewCells(len(starts))
	for row, start := range starts {
		c.fields, _, _ = c.delimiter.record(c.fields[:0], c.text, int(start)) // it has been read once without an error
		for k, wanted := range c.Copies {
			if wanted.Column >= len(c.fields) {
				continue
			}
			f, cells := c.fields[wanted.Column], &all[k]
			if wanted.Texts {
				cells.Texts[row] = c.shared(f)
			}
			if !wanted.Numbers {
				continue
			}
			text := f.text()
			value, err := c.copyNotations[k].Parse(text)
			if err == nil {
				cells.Numbers[row] = c.NumberOrGap(table.Exact(value, text))
			} else if !table.IsMissing(err) && !c.IsNoDataText(string(text)) {
				cells.SetUnread(row, c.shared(f))
			}
		}
	}
	return all
}
