package summary

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
)

// share is what one rank sends the others: the cells of its own files.
type share struct {
	Cells   [][]int32 // of each group
	Rows    []int
	Columns []sharedColumn
}

type sharedColumn struct {
	Name                          string
	Numeric, Categorical, TooMany bool
	Numbers                       []cellTotals
	SmallestSample                int
	Values                        []string
	Counts                        [][]int
	Unread                        int
	FirstUnread                   string
}

// Gather follows the last batch of a reader that has dealt the files out among ranks, which all call it. It leaves each with the
// summary of all the files. The groups must be [ByFile], since a median cannot be put together from those of its parts.
func (s *Summary) Gather(ctx context.Context, group nets.Ranks) error {
	if !s.byFile {
		return invalid.Errorf("ranks can share only a summary by file")
	}
	if err := s.settleMedians(ctx); err != nil {
		return err
	}
	own := share{Rows: s.rows}
	for _, g := range s.groups {
		own.Cells = append(own.Cells, g.cells)
	}
	for _, c := range s.columns {
		sent := sharedColumn{c.name, c.numeric, c.categorical, c.tooMany, c.numbers.settled, c.numbers.smallestSample, c.values, c.counts, c.unread, c.firstUnread}
		own.Columns = append(own.Columns, sent)
	}
	shares, err := ranks.Gather(group, own)
	if err != nil {
		return err
	}
	s.file, s.groups, s.rows, s.columns, s.byColumn = len(s.files), nil, nil, nil, map[string]*column{}
	for _, file := range s.files {
		s.addGroup(file)
	}
	for _, other := range shares {
		s.addShare(other)
	}
	return s.checkSize(len(s.groups))
}

// addShare numbers a rank's cells on from those so far.
func (s *Summary) addShare(other share) {
	first := len(s.rows)
	s.rows = append(s.rows, other.Rows...)
	for i, cells := range other.Cells {
		for cluster, cell := range cells {
			if cell >= 0 {
				s.groups[i].cells[cluster] = int32(first) + cell
			}
		}
	}
	for _, sent := range other.Columns {
		c := s.columnNamed(sent.Name)
		c.numeric, c.categorical, c.tooMany = c.numeric || sent.Numeric, c.categorical || sent.Categorical, c.tooMany || sent.TooMany
		c.unread, c.firstUnread = c.unread+sent.Unread, cmp.Or(c.firstUnread, sent.FirstUnread)
		n := &c.numbers
		n.settled = slices.Concat(n.settled, make([]cellTotals, first-len(n.settled)), sent.Numbers)
		n.smallestSample = min(cmp.Or(n.smallestSample, sent.SmallestSample), cmp.Or(sent.SmallestSample, n.smallestSample))
		c.counts = append(c.counts, make([][]int, len(s.rows)-len(c.counts))...)
		for cell, counts := range sent.Counts {
			for code := 0; code < len(counts) && !c.tooMany; code++ {
				c.count(sent.Values[code], first+cell, counts[code])
			}
		}
		if c.tooMany {
			c.dropValues()
		}
	}
}
