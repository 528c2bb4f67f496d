package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
)

// targetColumn is read as text, so that it keeps the digits of a float64.
type targetColumn struct {
	index  int
	column table.Column
}

// targetNames are the model's or the first table's, or else as they were asked for.
func (r *Reader) targetNames() []string {
	if r.schema.Targets != nil {
		return r.schema.Targets
	}
	return r.options.Targets
}

func (r *Reader) isRegression() bool { return len(r.targetNames()) > 0 }

func (r *Reader) targetsAreColumns() bool {
	return r.options.LabelFile == "" && len(r.options.Masks) == 0
}

// unlabelled is true of a row whose label or any of whose targets is missing.
func (b *Batch) unlabelled(row int) bool {
	for _, column := range b.Targets {
		if math.IsNaN(column[row]) {
			return true
		}
	}
	return b.Labels != nil && b.Labels[row] == ""
}

// findTargets takes those that were asked for or else, if the table has them, the model's.
func (s *selector) findTargets() error {
	find, wanted, trained := s.names.findOrNumber, s.options.Targets, s.schema.Targets
	has := func(name string) bool { return s.names.matches(name) != nil }
	switch asTrained := s.inLayout(targetRole); {
	case !s.targetsAreColumns() || wanted == nil && !s.options.ModelLabel:
		return nil
	case wanted == nil && slices.ContainsFunc(trained, has):
		find, wanted = s.names.find, trained
	case wanted == nil && (!s.named || s.schema.Columns == nil), !s.named && asTrained != nil && slices.Equal(wanted, trained):
		s.targets, wanted = asTrained, nil
	}
	for _, name := range wanted {
		i, err := find(name)
		if err != nil {
			return err
		}
		if slices.Contains(s.targets, i) {
			return fmt.Errorf("%s is given as a target twice", s.columnName(i))
		}
		s.targets = append(s.targets, i)
	}
	for _, i := range s.targets {
		if err := s.claim(i, targetRole); err != nil {
			return err
		}
	}
	return nil
}

// describeTargets names the first table's. A layout has no order of its own, so it places them only if they are in the table's.
func (s *selector) describeTargets(layout []byte) (names []string) {
	for k, i := range s.targets {
		name := "target"
		if len(s.targets) > 1 {
			name = fmt.Sprint(name, k+1)
		}
		names = append(names, cmp.Or(s.columns[i].Name, name))
		if !slices.IsSorted(s.targets) {
			layout[i] = byte(ignoredRole)
		}
	}
	return names
}

// parseTargets reads the numbers of a table's target columns.
func (r *Reader) parseTargets(b *Batch) (err error) {
	text := b.text
	if text.plan == nil {
		return nil
	}
	b.Targets = model.NewColumns(len(text.targets), b.Rows)
	cells := text.cells[len(text.cells)-len(text.targets):]
	for row := range b.Rows {
		for t, target := range text.targets {
			cell := cells[t][row]
			if b.Targets[t][row], err = text.Accept(text.notation.Parse([]byte(cell))); err != nil {
				failure := &table.CellError{Index: target.index, Column: target.column, Cell: cell, Cause: err, Hint: targetHint(err)}
				return filename.Wrap(r.path(), fmt.Errorf("%s, %w", b.place(row), failure))
			}
		}
	}
	return nil
}

func targetHint(err error) string {
	switch {
	case table.IsMissing(err):
		return "--missing skip leaves out the rows without a target"
	case errors.Is(err, table.ErrNotNumber):
		return "a target must be one, and classes go with --label"
	}
	return ""
}

// startTargetFile checks an array's shape, and passes over a text file's header, whose names give its columns' order.
func (r *Reader) startTargetFile(ctx context.Context) error {
	f, wanted := r.labels, r.targetNames()
	if f.lines == nil {
		if len(wanted) > 1 && f.shape[len(f.shape)-1] != len(wanted) {
			return fmt.Errorf("its shape is %v, and %d targets need a last axis of that length", f.shape, len(wanted))
		}
		return nil
	}
	header := r.cellsOfTargets(append(f.peek(1), "")[0])
	isWord := func(cell string) bool { return table.KindOf([]byte(cell)) == table.TextCell }
	if !slices.ContainsFunc(header, isWord) && !r.labelsHaveHeader(ctx) {
		return nil
	}
	names := newNames(header)
	for _, name := range wanted {
		f.order = append(f.order, names.matches(name)...)
	}
	if len(f.order) != len(wanted) || len(header) != len(wanted) {
		f.order = nil
	}
	_, err := f.next()
	return err
}

// cellsOfTargets leaves a lone number whole, since it may have a decimal comma.
func (r *Reader) cellsOfTargets(line string) []string {
	if count := len(r.targetNames()); count == 1 || line == "" {
		return slices.Repeat([]string{line}, count)
	}
	return cellsOf(line)
}

// nextTargets gives the cells of one row of the file.
func (r *Reader) nextTargets() (cells []string, _ error) {
	f, count := r.labels, len(r.targetNames())
	for len(cells) < count {
		cell, err := f.next()
		if err != nil {
			return nil, err
		}
		if f.lines != nil {
			return r.cellsOfTargets(cell), nil
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

func (r *Reader) attachTargets(b *Batch) error {
	f, notation := r.labels, table.NewNotation('.', 0)
	if f.lines != nil {
		notation = table.NewNotation('.', r.options.Decimal)
	}
	b.Targets = model.NewColumns(len(r.targetNames()), b.Rows)
	for row := range b.Rows {
		cells, err := r.nextTargets()
		f.used++
		switch {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it has targets for only %d rows, and the data has more", f.used-1)
		case err != nil:
			return err
		case len(cells) != len(b.Targets):
			return fmt.Errorf("%s has %d values, and there are %d targets", f.place(), len(cells), len(b.Targets))
		}
		rules := table.Selection{NoData: r.options.NoData, AllowMissing: r.options.Missing != Refuse || b.Absent != nil && b.Absent[row]}
		for t, column := range b.Targets {
			if f.order != nil {
				t = f.order[t]
			}
			if column[row], err = rules.Accept(notation.Parse([]byte(cells[t]))); err != nil {
				return fmt.Errorf("%s, %w", f.place(), &table.CellError{Index: t, Cell: cells[t], Cause: err, Hint: fileHint(err)})
			}
		}
	}
	return nil
}

func fileHint(err error) string {
	if errors.Is(err, table.ErrNotNumber) {
		return "give --target once for each column of numbers, and not at all for classes"
	}
	return targetHint(err)
}

// place names the row that was read last.
func (f *labelFile) place() string {
	if f.lines != nil {
		return fmt.Sprint("line ", f.lines.Line())
	}
	return fmt.Sprint("row ", f.used)
}

func (r *Reader) endTargetFile() error {
	f := r.labels
	switch _, err := f.next(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case len(f.shape) == 2 && f.shape[0] == f.used:
		return fmt.Errorf("it has %d columns: give --target NAME for each", f.shape[1])
	}
	return fmt.Errorf("it has targets for more than the data's %d rows", f.used)
}
