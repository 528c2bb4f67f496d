package report

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
)

const mostUnusual = 20

// densities keeps the rows with the lowest leave-one-out densities.
type densities struct {
	lowest     []unusualRow
	sum        float64
	file, rows int // so far in that file, with the absent ones
	// hasTrainingRows says that some row's own window was left out.
	hasTrainingRows bool
}

type unusualRow struct {
	place, id string
	density   float32
	anomaly   bool
}

func (in *Input) addDensities(part answered) {
	if part.File != in.file {
		in.file, in.rows = part.File, 0
	}
	ranked := part.LeaveOneOutLogDensities
	if ranked == nil {
		ranked = part.LogDensities
	}
	part.EachPresent(func(place, row int) {
		density := float32(ranked[row])
		in.sum += float64(float32(part.LogDensities[row]))
		in.hasTrainingRows = in.hasTrainingRows || ranked[row] != part.LogDensities[row]
		rank := sort.Search(len(in.lowest), func(i int) bool { return in.lowest[i].density > density })
		if rank == mostUnusual {
			return
		}
		found := unusualRow{place: fmt.Sprint("row ", in.rows+place+1), density: density, anomaly: part.Anomalies != nil && part.Anomalies[row]}
		if w := part.Window; !w.Empty() {
			found.place = fmt.Sprintf("x %d, y %d", w.Min.X+place%w.Dx(), w.Min.Y+place/w.Dx())
		}
		if len(in.files) > 1 {
			found.place += " of " + in.files[part.File]
		}
		var ids []string
		for _, column := range part.IDs {
			ids = append(ids, column.Cells[place])
		}
		found.id = strings.Clone(strings.Join(ids, ", "))
		in.lowest = slices.Insert(in.lowest, rank, found)[:min(len(in.lowest)+1, mostUnusual)]
	})
	in.rows += max(part.Rows, len(part.Absent))
}

func (w *writer) flagsAnomalies() bool {
	g := w.Legend.Grouping
	return g != nil && g.Column == "anomaly"
}

func (w *writer) addDensities() {
	if w.Input == nil || w.Input.lowest == nil {
		return
	}
	in := w.Input
	s := section{Title: "The most unusual rows", Guide: fmt.Sprintf("These have the lowest density, so they are the least like any training row. "+
		"The mean log density of the input is %s. Rows count from 1, without the header.", rounded(in.sum/float64(w.measures.Rows), 0))}
	if in.hasTrainingRows {
		s.Guide += " In this table a row that is also a training row is judged by the others alone, without the window that lies on it."
	}
	t := table{Head: cells("place", "identifier", "log density", "anomaly")}
	for _, row := range in.lowest {
		t.Rows = append(t.Rows, cells(row.place, row.id, rounded(float64(row.density), 0), spell(row.anomaly)))
	}
	if !w.flagsAnomalies() {
		t.dropColumn(3)
	}
	if !slices.ContainsFunc(in.lowest, func(row unusualRow) bool { return row.id != "" }) {
		t.dropColumn(1)
	}
	if rows := w.measures.Rows; rows > mostUnusual {
		s.LeftOut = []string{"These are " + strconv.Itoa(mostUnusual) + " of " + strconv.Itoa(rows) + " rows; 'vkann classify' lists them all."}
	}
	s.Tables = []table{t}
	w.add(s)
}

func (t *table) dropColumn(column int) {
	t.Head = slices.Delete(t.Head, column, column+1)
	for i := range t.Rows {
		t.Rows[i] = slices.Delete(t.Rows[i], column, column+1)
	}
}
