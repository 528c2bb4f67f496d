package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/colors"
	"github.com/vkann/vkann/internal/base/heat"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/report/internal/chart"
	"github.com/vkann/vkann/nets/summary"
)

// Limits on the pictures of populations.
const mostPopulations, mostMarkers, mostSamples = 60, 64, 200

// populations gathers each cluster's median features, and its rows in each file.
type populations struct {
	model            nets.Predictor
	legend           models.Legend
	files, features  []string
	overall, byFiles *summary.Summary

	// finish sets these. Rows and each file's abundances have an entry for each cluster, and shown lists the largest that have rows.
	rows       []summary.Row
	abundances [][]summary.Row
	shown      []int
	// leftOut says so if some are not shown, and estimates if some medians are from a sample.
	leftOut, estimates []string
}

// hasPopulations is false for a model that puts its rows in no groups.
func hasPopulations(m nets.Predictor) bool {
	legend := models.Describe(m).Legend
	return legend.Groups != nil || legend.ByClass && legend.Winners > 0
}

func newPopulations(m nets.Predictor, files []string) (p *populations, err error) {
	p = &populations{model: m, files: files, features: m.Schema().FeatureNames()}
	p.legend, _ = models.Describe(m).Legend.OfMap()
	p.overall, err = summary.New(m, files, "")
	if err == nil {
		p.byFiles, err = summary.New(m, files, summary.ByFile)
	}
	return p, err
}

func (p *populations) add(ctx context.Context, batch dataset.Batch, found nets.Prediction) error {
	batch.Columns = []dataset.Column{}
	if err := p.byFiles.Add(ctx, batch, found); err != nil {
		return err
	}
	x := batch.Expanded()
	for j := range min(x.Cols, mostMarkers) {
		batch.Columns = append(batch.Columns, dataset.Column{Name: strconv.Itoa(j), Numbers: make([]float64, x.Rows)})
	}
	for i := range x.Rows {
		for j, v := range x.Row(i)[:len(batch.Columns)] {
			batch.Columns[j].Numbers[i] = float64(v)
		}
	}
	return p.overall.Add(ctx, batch, found)
}

// finish follows the last batch, and may be repeated.
func (p *populations) finish(ctx context.Context) error {
	overall, err := p.overall.Table(ctx)
	byFiles, byFilesErr := p.byFiles.Table(ctx)
	if err := cmp.Or(err, byFilesErr); err != nil {
		return err
	}
	unclustered := len(overall.Rows) - p.legend.Winners // a first row, if there are such rows
	p.rows, p.abundances, p.leftOut, p.estimates = overall.Rows[unclustered:], nil, nil, nil
	for _, note := range overall.Notes {
		p.estimates = append(p.estimates, strings.ToUpper(note.Error()[:1])+note.Error()[1:]+".")
	}
	for rows := range slices.Chunk(byFiles.Rows, len(overall.Rows)) {
		p.abundances = append(p.abundances, rows[unclustered:])
	}
	var counts []int
	for _, row := range p.rows {
		counts = append(counts, row.Rows)
	}
	occupied := slices.DeleteFunc(greatest(counts, len(counts)), func(cluster int) bool { return counts[cluster] == 0 })
	p.shown = slices.Sorted(slices.Values(occupied[:min(len(occupied), mostPopulations)]))
	if len(p.shown) == 0 {
		return fmt.Errorf("%s: no row has a cluster", list(p.files))
	} else if len(p.shown) < len(counts) {
		p.leftOut = []string{fmt.Sprintf("These are the largest %d of %d, of which %d have no rows here.", len(p.shown), len(counts), len(counts)-len(occupied))}
	}
	return nil
}

func (p *populations) keys() (keys []chart.Key) {
	palette := p.legend.Colors()
	for _, cluster := range p.shown {
		keys = append(keys, chart.Key{Name: keyName(p.legend, cluster), Color: palette[cluster]})
	}
	return keys
}

// heatMap colours the medians on one scale, that of the model. Stretching each marker by itself would make the noise of one that no cluster has look like a signal.
func (p *populations) heatMap(title string) chart.HeatMap {
	h := chart.HeatMap{Title: title, Columns: p.features[:min(len(p.features), mostMarkers)]}
	schema, scaling := p.model.Schema(), p.model.Scaling()
	medians := mat.NewDense(len(p.shown), len(p.features), nil)
	medians.Apply(func(i, j int, _ float64) float64 {
		if own := p.rows[p.shown[i]].Medians; j < len(own) && !math.IsNaN(own[j]) {
			return own[j]
		}
		return float64(schema.Means[j])
	}, medians)
	scaled := scaling.Apply(nets.FromGonum(medians))
	if scaled.Err() != nil { // only a forged file has means outside a transform's domain
		scaled = nets.FromGonum(medians)
	}
	shades := chart.Bar{Low: mat.Min(scaled), High: mat.Max(scaled)}
	h.Bar = shades
	if t, shared := sharedTransform(p.model); shared { // the bar can then be in the data's own units
		h.Bar = chart.Bar{Low: mat.Min(medians), High: mat.Max(medians), Transform: t}
	}
	for i, key := range p.keys() {
		row := p.rows[p.shown[i]]
		h.Rows = append(h.Rows, chart.HeatRow{Key: key, Note: finePercent(row.Share)})
		for j, median := range row.Medians {
			h.Rows[i].Cells = append(h.Rows[i].Cells, chart.Cell{Text: brief(median), Fill: heat.Color(shades.Share(scaled.At(i, j)))})
		}
	}
	return h
}

// brief spells a number in a few characters, such as 0.3, 250 and 9.1k.
func brief(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "-"
	case size < 0.005:
		return "0"
	case size < 0.995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case size < 9.95:
		return strconv.FormatFloat(v, 'f', 1, 64)
	case size < 999.5:
		return strconv.FormatFloat(v, 'f', 0, 64)
	case size < 999.5e3:
		return brief(v/1e3) + "k"
	case size < 999.5e6:
		return brief(v/1e6) + "M"
	}
	return strconv.FormatFloat(v, 'g', 1, 64)
}

// finePercent keeps two digits of a rare population's share.
func finePercent(share float64) string {
	switch {
	case math.IsNaN(share):
		return "-"
	case share == 0:
		return "0"
	}
	return strconv.FormatFloat(100*share, 'f', max(1, 1-int(math.Floor(math.Log10(100*share)))), 64) + "%"
}

// shortNames leaves out the folders that all the files share.
func shortNames(paths []string) (names []string) {
	shared, _ := filepath.Split(paths[0])
	for shared != "" && slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, shared) }) {
		shared, _ = filepath.Split(shared[:len(shared)-1])
	}
	for _, path := range paths {
		names = append(names, path[len(shared):])
	}
	return names
}

func (p *populations) stacks(title string) chart.Stacks {
	s := chart.Stacks{Title: title, Keys: p.keys()}
	for file, name := range shortNames(p.files)[:min(len(p.files), mostSamples)] {
		var shares []float64
		for _, cluster := range p.shown {
			shares = append(shares, p.abundances[file][cluster].Share)
		}
		s.Samples, s.Shares = append(s.Samples, shorten(name, 40)), append(s.Shares, shares)
	}
	return s
}

// abundanceTable colours a share by its ratio to that of all the files together, up to four times or a quarter.
func (p *populations) abundanceTable() table {
	t, stacks := table{Head: cells("sample", "cells")}, p.stacks("")
	for _, key := range stacks.Keys {
		t.Head = append(t.Head, cell{Text: key.Name, Swatch: key.Color})
	}
	for file, name := range shortNames(p.files)[:len(stacks.Shares)] {
		total := 0
		for _, row := range p.abundances[file] {
			total += row.Rows
		}
		row := cells(name, strconv.Itoa(total))
		for k, share := range stacks.Shares[file] {
			row = append(row, cell{Text: finePercent(share)})
			if total > 0 {
				row[len(row)-1].Fill = colors.Diverging(math.Log2(share/p.rows[p.shown[k]].Share) / 2)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// markersLeftOut and samplesLeftOut have a sentence for each limit that their picture has reached.
func (p *populations) markersLeftOut() []string {
	if len(p.features) <= mostMarkers {
		return slices.Concat(p.leftOut, p.estimates)
	}
	return append(slices.Concat(p.leftOut, p.estimates), fmt.Sprintf("These are the first %d of %d features; 'vkann summarize' gives them all.", mostMarkers, len(p.features)))
}

func (p *populations) samplesLeftOut() []string {
	if len(p.files) <= mostSamples {
		return p.leftOut
	}
	return append(slices.Clip(p.leftOut), fmt.Sprintf("These are the first %d of %d files; 'vkann summarize --by file' gives them all.", mostSamples, len(p.files)))
}

func (w *writer) addMedians() (err error) {
	if w.Input == nil || w.Input.populations == nil {
		return nil
	}
	p := w.Input.populations
	s := section{Title: "Median markers", Layout: "wide", Figures: make([]figure, 1), LeftOut: p.markersLeftOut(),
		Guide: "Each row has the median of every marker over one population's cells, after any compensation, and their share of all cells. Light is high and dark is low, on one scale for all markers."}
	s.Figures[0].Source, err = embedded(".svg", func(to io.Writer, format chart.Format) error { return chart.WriteHeatMap(to, format, p.heatMap("")) })
	w.add(s)
	return err
}

func (w *writer) addAbundances() (err error) {
	if w.Input == nil || w.Input.populations == nil {
		return nil
	}
	p := w.Input.populations
	s := section{Title: "Abundances", Layout: "wide", Figures: make([]figure, 1), Tables: []table{p.abundanceTable()}, LeftOut: p.samplesLeftOut(),
		Guide: "Each population's share of each sample's cells. In the table, orange is above its share of all the samples together, and blue below it."}
	s.Figures[0].Source, err = embedded(".svg", func(to io.Writer, format chart.Format) error { return chart.WriteStacks(to, format, p.stacks("")) })
	w.add(s)
	return err
}
