package knn

import (
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// groups sums up the rows of each of some groups, so that a group's vote takes no longer for having many rows.
type groups struct {
	// blocs has the rows of each class of each group. Those of group g are [starts[g], starts[g+1]), in the order of their first rows.
	blocs  []bloc
	starts []int32
	totals []total // for each bloc of several rows, and each target
	width  int     // the number of targets
}

type bloc struct {
	row, rows  int32 // the first, and how many there are
	firstTotal int
}

// newGroups takes each row's group, and each group's size.
func newGroups(s *model.Stored, groupOf, sizes []int32) *groups {
	members := kernel.SortedByGroup(groupOf, len(sizes))
	g := &groups{starts: []int32{0}, width: len(s.Targets)}
	latest := slices.Repeat([]int32{-1}, max(1, len(s.Classes))) // each class's last bloc
	for group, size := range sizes {
		for _, row := range members[:size] {
			class := s.Labels[row]
			if latest[class] >= g.starts[group] {
				g.join(&g.blocs[latest[class]], s.Targets, row)
				continue
			}
			latest[class], g.blocs = int32(len(g.blocs)), append(g.blocs, bloc{row: row, rows: 1})
		}
		members, g.starts = members[size:], append(g.starts, int32(len(g.blocs)))
	}
	return g
}

func (g *groups) join(b *bloc, targets model.Columns, row int32) {
	if b.rows == 1 {
		b.firstTotal = len(g.totals)
		for _, values := range targets {
			g.totals = append(g.totals, totalOf(values[b.row]))
		}
	}
	b.rows++
	for t, values := range targets {
		g.totals[b.firstTotal+t].add(totalOf(values[row]), 1)
	}
}

// appendVoters adds a group's voters to a list.
func (g *groups) appendVoters(voters []voter, group int32, rows *model.Patterns, distance float32) []voter {
	blocs := g.blocs[g.starts[group]:g.starts[group+1]]
	values := rows.Row(int(blocs[0].row))
	for _, b := range blocs {
		v := voter{values: values, row: b.row, rows: b.rows, distance: distance}
		if b.rows > 1 {
			v.totals = g.totals[b.firstTotal:][:g.width]
		}
		voters = append(voters, v)
	}
	return voters
}
