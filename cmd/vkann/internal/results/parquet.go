package results

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
)

// parquetSink writes the columns of the CSV with their types. A skipped row has nulls after its identifiers.
type parquetSink struct {
	file    *outputs.File
	writer  *parquet.GenericWriter[any]
	columns []typedColumn
	values  []parquet.Value
}

// typedColumn gives a part's cells: by the row of the input if it has one for every row, and otherwise by the row of the prediction.
type typedColumn struct {
	node     parquet.Node
	everyRow bool
	cell     func(part *Part, row int) parquet.Value
}

func textColumn(everyRow bool, text func(part *Part, row int) string) typedColumn {
	return typedColumn{parquet.String(), everyRow, func(part *Part, row int) parquet.Value {
		if cell := text(part, row); cell != "" {
			return parquet.ByteArrayValue([]byte(cell))
		}
		return parquet.NullValue()
	}}
}

func floatColumn(value func(part *Part, row int) float32) typedColumn {
	return typedColumn{parquet.Leaf(parquet.FloatType), false, func(p *Part, row int) parquet.Value { return parquet.FloatValue(value(p, row)) }}
}

// typedColumns is in the order of [Writer.header].
func (w *Writer) typedColumns() (columns []typedColumn) {
	for k := range w.ids {
		columns = append(columns, textColumn(true, func(p *Part, row int) string { return p.IDs[k].Cells[row] }))
	}
	if w.pattern == nets.Image {
		columns = append(columns, textColumn(true, func(p *Part, _ int) string { return strings.ToValidUTF8(w.inputs[p.File], "\ufffd") }))
	}
	label := textColumn(false, func(p *Part, row int) string { return w.legend.Label(int(p.Winners[row])) })
	for k := range w.legend.Columns {
		if w.legend.ByClass {
			columns = append(columns, label)
		} else {
			columns = append(columns, w.winnerColumn(k))
		}
	}
	var targets []typedColumn
	for t := range w.targets {
		targets = append(targets, typedColumn{parquet.Leaf(parquet.DoubleType), false, func(p *Part, row int) parquet.Value { return parquet.DoubleValue(p.Values[t][row]) }})
	}
	if w.legend.Scoring == metrics.NoScore {
		columns, targets = append(columns, targets...), nil
	} else {
		columns = append(columns, floatColumn(func(p *Part, row int) float32 { return p.Scores[row] }))
	}
	if w.labelColumn {
		columns = append(columns, label)
	}
	for class, classes := 0, len(w.model.Classes()); w.Scores && class < classes; class++ {
		columns = append(columns, floatColumn(func(p *Part, row int) float32 {
			if w.legend.Scoring == metrics.Probability {
				return p.Probabilities.Row(row)[class]
			} else if int(p.Winners[row]) == class {
				return 1
			}
			return 0
		}))
	}
	if w.Density {
		columns = append(columns, floatColumn(func(p *Part, row int) float32 { return float32(p.LogDensities[row]) }))
	}
	if w.legend.Grouping != nil {
		columns = append(columns, typedColumn{parquet.Int(32), false, func(p *Part, row int) parquet.Value { return parquet.Int32Value(p.groups[row]) }})
	}
	return append(columns, targets...)
}

// winnerColumn is one of the whole numbers that identify a category, a unit or a cluster.
func (w *Writer) winnerColumn(k int) typedColumn {
	known := map[int32]parquet.Value{}
	return typedColumn{parquet.Int(32), false, func(part *Part, row int) parquet.Value {
		winner := part.Winners[row]
		value, seen := known[winner]
		if !seen {
			if number, err := strconv.ParseInt(w.legend.Cells(int(winner))[k], 10, 32); err == nil {
				value = parquet.Int32Value(int32(number))
			}
			known[winner] = value
		}
		return value
	}}
}

// orderedGroup keeps its fields in order, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (w *Writer) newParquetSink(file *outputs.File) *parquetSink {
	const groupValues = 1 << 22 // which are held in memory
	s, group := &parquetSink{file: file, columns: w.typedColumns()}, orderedGroup{Group: parquet.Group{}}
	for i, name := range w.header() {
		group.Group[name] = parquet.Optional(s.columns[i].node)
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()...)
	}
	s.writer = parquet.NewGenericWriter[any](file, parquet.NewSchema("results", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(max(1024, groupValues/len(s.columns)))))
	return s
}

func (s *parquetSink) write(part Part) error {
	const rowsAtOnce = 256
	for i, predicted, rows := 0, 0, max(part.Rows, len(part.Absent)); i < rows; i++ {
		present := part.Absent == nil || !part.Absent[i]
		for c, column := range s.columns {
			value, defined := parquet.NullValue(), 0
			if column.everyRow {
				value = column.cell(&part, i)
			} else if present {
				value = column.cell(&part, predicted)
			}
			if !value.IsNull() {
				defined = 1
			}
			s.values = append(s.values, value.Level(0, defined, c))
		}
		if present {
			predicted++
		}
		if (i+1)%rowsAtOnce == 0 || i == rows-1 {
			if _, err := s.writer.WriteRows(slices.Collect(slices.Chunk(parquet.Row(s.values), len(s.columns)))); err != nil {
				return err
			}
			s.values = s.values[:0]
		}
	}
	return nil
}

func (s *parquetSink) finish() error {
	if err := s.writer.Close(); err != nil {
		return err
	}
	return s.file.Finish()
}
