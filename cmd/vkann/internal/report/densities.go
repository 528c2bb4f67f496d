package report

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
)

const mostUnusual = 20

// densities keeps the rows with the lowest.
type densities struct {
	lowest     []unusualRow
	sum        float64
	file, rows int // so far in that file, with the absent ones
}

type unusualRow struct {
	place, id string
	density   float32
}

func (t *Tally) addDensities(part results.Part, values []float32) {
	if part.File != t.file {
		t.file, t.rows = part.File, 0
	}
	eachPresent(part, func(place, row int) {
		t.sum += float64(values[row])
		rank := sort.Search(len(t.lowest), func(i int) bool { return t.lowest[i].density > values[row] })
		if rank == mostUnusual {
			return
		}
		found := unusualRow{place: fmt.Sprint("row ", t.rows+place+1), density: values[row]}
		if w := part.Window; !w.Empty() {
			found.place = fmt.Sprintf("x %d, y %d", w.Min.X+place%w.Dx(), w.Min.Y+place/w.Dx())
		}
		if len(t.files) > 1 {
			found.place += " of " + t.files[part.File]
		}
		var ids []string
		for _, column := range part.IDs {
			ids = append(ids, column.Cells[place])
		}
		found.id = strings.Clone(strings.Join(ids, ", "))
		t.lowest = slices.Insert(t.lowest, rank, found)[:min(len(t.lowest)+1, mostUnusual)]
	})
	t.rows += max(part.Rows, len(part.Absent))
}

func (w *writer) flagsAnomalies() bool {
	g := w.Model.Legend().Grouping
	return g != nil && g.Column == "anomaly"
}

func (w *writer) addDensities(context.Context) error {
	if w.Input == nil || w.Input.Tally.lowest == nil {
		return nil
	}
	tally := w.Input.Tally
	s := section{Title: "The most unusual rows", Guide: fmt.Sprintf("These have the lowest density, so they are the least like any training row. "+
		"The mean log density of the input is %s. Rows count from 1, without the header.", trained.Number(tally.sum/float64(w.Input.Measures.Rows), 0))}
	t := table{Head: cells("place", "identifier", "log density", "anomaly")}
	for rank, row := range tally.lowest {
		t.Rows = append(t.Rows, cells(row.place, row.id, trained.Number(float64(row.density), 0), spell(rank < tally.grouped[1])))
	}
	if !w.flagsAnomalies() {
		t.dropColumn(3)
	}
	if !slices.ContainsFunc(tally.lowest, func(row unusualRow) bool { return row.id != "" }) {
		t.dropColumn(1)
	}
	if rows := w.Input.Measures.Rows; rows > mostUnusual {
		s.LeftOut = []string{"These are " + strconv.Itoa(mostUnusual) + " of " + strconv.Itoa(rows) + " rows; 'vkann classify' lists them all."}
	}
	s.Tables = []table{t}
	w.add(s)
	return nil
}

func (t *table) dropColumn(column int) {
	t.Head = slices.Delete(t.Head, column, column+1)
	for i := range t.Rows {
		t.Rows[i] = slices.Delete(t.Rows[i], column, column+1)
	}
}
