// Package summary describes each cluster, category or class of a model by the rows that fall in it: their number, the mean and
// the median of every column of numbers, and the shares of every column of categories. The columns need not be the model's features.
//
// It takes the rows once, in memory that does not grow with them. Medians are exact up to [MostExactRows], and past that come from a random sample.
package summary

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
)

// ByFile makes a group of each input. It is given in place of a column's name.
const ByFile = "file"

// The limits.
const (
	// MostExactRows is the most rows whose medians are sure to be exact. With [ByFile], that holds for each file.
	MostExactRows = 1 << 20
	// MostValues bounds the distinct values of a column of words that gets shares. A label or a declared categorical column may have 1,000.
	MostValues = 100
	// MostCells bounds the table's rows times its columns.
	MostCells = 1 << 25
)

// Read summarises files, as [dataset.Open] reads them with the options. By names the column that groups the rows, or is [ByFile] or empty.
// With Ranks among the options, each reads its share of the files, and all get the whole table.
func Read(ctx context.Context, device *nets.Device, m nets.Predictor, paths []string, options dataset.Options, by string) (Table, dataset.Report, error) {
	options.Device = device
	reader, err := dataset.Open(paths, Reading(m, options, by))
	if err != nil {
		return Table{}, dataset.Report{}, err
	}
	defer reader.Close()
	s, err := New(m, reader.Files(), by)
	if err != nil {
		return Table{}, dataset.Report{}, err
	}
	classifier, err := models.NewBulkClassifier(device, m, models.Extras{})
	if err != nil {
		return Table{}, dataset.Report{}, err
	}
	defer classifier.Close()
	err = reader.EachAnswer(ctx, classifier.Classify, func(batch dataset.Batch, p nets.Prediction) error { return s.Add(ctx, batch, p) })
	if err == nil && options.Ranks != nil {
		err = s.Gather(ctx, options.Ranks)
	}
	if err != nil {
		return Table{}, dataset.Report{}, err
	}
	table, err := s.Table(ctx)
	return table, reader.Report(), err
}

// Reading completes the options with which a [Summary]'s batches are read.
func Reading(m nets.Predictor, o dataset.Options, by string) dataset.Options {
	o.Model, o.ModelLabel, o.LabelledOnly, o.AnyOrder = new(m.Schema()), models.Supervised(m), false, true
	o.AllColumns, o.GroupBy = true, by
	if by == ByFile {
		o.GroupBy = ""
	}
	return o
}

// Summary takes the rows a batch at a time, for one goroutine. It counts them in cells: a cell is one cluster within one group.
type Summary struct {
	clusters clustering
	files    []string
	by       string // the name of the groups, as the input spells it
	byFile   bool

	groups   []*group
	byName   map[string]*group
	rows     []int // of each cell
	columns  []*column
	byColumn map[string]*column
	file     int // of the latest batch
}

// group is the rows that have one value in the column that groups them, or come from one file.
type group struct {
	name string
	// cells has each cluster's cell, or −1 while it has no rows. The first entry is for the rows without a cluster.
	cells []int32
}

// clustering says what a summary takes as a model's clusters.
type clustering struct {
	count int
	of    func(nets.Prediction) []int32
	name  func(cluster int) string
}

func clusteringOf(m nets.Predictor) (clustering, error) {
	legend := models.Describe(m).Legend
	winners := func(p nets.Prediction) []int32 { return p.Winners }
	switch g := legend.Grouping; {
	case legend.ByClass && legend.Winners > 0:
		return clustering{legend.Winners, winners, legend.Label}, nil
	case g != nil:
		return clustering{g.Count(), g.Of, strconv.Itoa}, nil
	case legend.Groups != nil:
		return clustering{legend.Winners, winners, strconv.Itoa}, nil
	}
	return clustering{}, invalid.Errorf("a summary is of clusters, units, categories, classes or anomalies, and this %s model gives none of those", m.Kind())
}

// New prepares for batches from a [dataset.Reader] of these files, which has the options that [Reading] gives.
func New(m nets.Predictor, files []string, by string) (*Summary, error) {
	clusters, err := clusteringOf(m)
	if err != nil {
		return nil, err
	}
	s := &Summary{clusters: clusters, files: files, by: by, byFile: by == ByFile, byName: map[string]*group{}, byColumn: map[string]*column{}}
	if by == "" {
		s.addGroup("")
	}
	if err := s.checkSize(len(files)); s.byFile && err != nil {
		return nil, err
	}
	for i := 0; s.byFile && i < len(files); i++ {
		s.addGroup(files[i])
	}
	return s, nil
}

func (s *Summary) addGroup(name string) *group {
	s.groups = append(s.groups, &group{name, slices.Repeat([]int32{-1}, 1+s.clusters.count)})
	return s.groups[len(s.groups)-1]
}

// checkSize leaves out the columns of words, which may yet turn out to have too many values for shares.
func (s *Summary) checkSize(groups int) error {
	width := len(leadingColumns) + 1
	for _, c := range s.columns {
		width += c.sureWidth()
	}
	if groups > MostCells/width/max(1, s.clusters.count) {
		return model.Refuse("a summary of %d groups or more, with %d clusters and %d columns, passes the limit of %d cells; group the rows by a column with fewer values, or use %s",
			groups, s.clusters.count, width, MostCells, message.Name("Options.Ignore"))
	}
	return nil
}

// Add takes the next batch, with the model's prediction for it. The files must come in their order.
func (s *Summary) Add(ctx context.Context, batch dataset.Batch, p nets.Prediction) error {
	if batch.Rows == 0 {
		return nil
	}
	clusters := s.clusters.of(p)
	if err := s.checkBatch(batch, clusters); err != nil {
		return err
	}
	if s.byFile && batch.File != s.file {
		if err := s.settleMedians(ctx); err != nil {
			return err
		}
	}
	s.file, s.by = batch.File, cmp.Or(batch.GroupBy.Name, s.by)
	columns := s.columnsOf(batch)
	cells, err := s.countRows(batch, clusters)
	if err != nil {
		return err
	}
	const valueCost = 8
	return parallel.For(ctx, len(columns), valueCost*batch.Rows, func(from, to int) {
		for k := from; k < to; k++ {
			columns[k].add(batch.Columns[k], cells, len(s.rows), s.files[batch.File])
		}
	})
}

func (s *Summary) checkBatch(batch dataset.Batch, clusters []int32) error {
	short := func(c dataset.Column) bool {
		return c.Numbers != nil && len(c.Numbers) != batch.Rows || c.Texts != nil && len(c.Texts) != batch.Rows
	}
	switch {
	case len(clusters) != batch.Rows || slices.Min(clusters) < -1 || int(slices.Max(clusters)) >= s.clusters.count:
		return invalid.Errorf("the prediction is not the model's for this batch")
	case batch.Columns == nil || slices.ContainsFunc(batch.Columns, short) || s.by != "" && !s.byFile && len(batch.GroupBy.Cells) != batch.Rows:
		return invalid.Errorf("the batch lacks its columns or its groups: read it with the options that summary.Reading gives")
	case batch.File < s.file || batch.File >= len(s.files):
		return invalid.Errorf("the batch is of file %d, after one of file %d, and there are %d", batch.File+1, s.file+1, len(s.files))
	}
	return nil
}

// columnsOf finds a batch's columns by their names, and adds those that are new.
func (s *Summary) columnsOf(batch dataset.Batch) (columns []*column) {
	for _, given := range batch.Columns {
		c := s.columnNamed(given.Name)
		c.numeric, c.categorical = c.numeric || given.Numbers != nil, c.categorical || given.Categorical
		columns = append(columns, c)
	}
	return columns
}

func (s *Summary) columnNamed(name string) *column {
	if s.byColumn[name] == nil {
		s.byColumn[name] = newColumn(name)
		s.columns = append(s.columns, s.byColumn[name])
	}
	return s.byColumn[name]
}

// countRows gives each row's cell, and counts it there.
func (s *Summary) countRows(batch dataset.Batch, clusters []int32) (cells []int32, _ error) {
	var g *group
	if s.byFile {
		g = s.groups[batch.File]
	} else if s.by == "" {
		g = s.groups[0]
	}
	cells, names := make([]int32, len(clusters)), batch.GroupBy.Cells
	for row, cluster := range clusters {
		if s.by != "" && !s.byFile && (row == 0 || names[row] != names[row-1]) {
			g = s.groupNamed(names[row])
		}
		if g == nil {
			return nil, s.checkSize(len(s.groups) + 1)
		}
		cell := &g.cells[1+cluster]
		if *cell < 0 {
			*cell, s.rows = int32(len(s.rows)), append(s.rows, 0)
		}
		cells[row] = *cell
		s.rows[*cell]++
	}
	return cells, s.checkSize(len(s.groups))
}

// groupNamed takes spellings of one category, such as 1 and 1.0, as one group. It is nil if a new one would pass the limit.
func (s *Summary) groupNamed(name string) *group {
	if g := s.byName[name]; g != nil {
		return g
	}
	value := category.Spell(name)
	if s.byName[value] == nil && s.checkSize(len(s.groups)+1) == nil {
		s.byName[value] = s.addGroup(name)
	}
	s.byName[name] = s.byName[value]
	return s.byName[name]
}

// settleMedians works out the medians of the cells so far, and frees their values.
func (s *Summary) settleMedians(ctx context.Context) error {
	return parallel.For(ctx, len(s.columns), MostExactRows, func(from, to int) {
		for _, c := range s.columns[from:to] {
			c.numbers.settle()
		}
	})
}
