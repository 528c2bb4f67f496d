package results

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/metrics"
)

// tableSink writes CSV, a row for each row of the input.
type tableSink struct {
	*Writer
	out     io.Writer
	classes []string
	blank   string    // the row for no data
	around  []rowText // by winner + 1
	text    []byte
}

// rowText is what stands before and after the score in a winner's rows.
type rowText struct {
	before, after string
	made          bool
}

func (w *Writer) header() []string {
	header := slices.Clone(w.legend.Columns)
	if w.legend.Scoring != metrics.NoScore {
		header = append(header, w.legend.Score)
	}
	if w.labelColumn {
		header = append(header, "label")
	}
	for _, class := range w.model.Classes() {
		if w.Scores {
			header = append(header, "p:"+class)
		}
	}
	if w.Density {
		header = append(header, "log_density")
	}
	if grouping := w.legend.Grouping; grouping != nil {
		header = append(header, grouping.Column)
	}
	var before []string
	if w.pattern == nets.Image {
		before = []string{"file"}
	}
	targets := w.targetColumns(slices.Concat(before, header))
	if w.legend.Scoring == metrics.NoScore {
		return withIDs(w.ids, slices.Concat(before, targets, header))
	}
	return withIDs(w.ids, slices.Concat(before, header, targets))
}

func (w *Writer) newTableSink(out io.Writer) *tableSink {
	s, header := &tableSink{Writer: w, out: out, classes: w.model.Classes()}, w.header()
	s.around = make([]rowText, s.legend.Winners+1)
	s.blank = strings.Repeat(",", len(header)-1) + "\n"
	if w.pattern == nets.Image { // whose name comes first
		s.blank = s.blank[1:]
	}
	s.blank = s.blank[len(w.ids):]
	if len(header) == 1 && w.legend.Scoring == metrics.NoScore { // readers pass over an empty line, which would shift the rows
		s.blank = `""` + "\n"
	}
	s.text = []byte(safetext.Row(header...) + "\n")
	return s
}

func (s *tableSink) textOf(part Part, row int) (f rowText) {
	winner := int(part.Winners[row])
	switch {
	case part.Answers == nil:
		return s.rowText(winner)
	case s.legend.ByClass:
		f.before = safetext.Cell(part.Answers[row]) + ","
	case len(s.legend.Columns) > 0:
		f.before = safetext.Row(s.legend.Cells(winner)...) + ","
	}
	if s.labelColumn {
		f.after = "," + safetext.Cell(part.Answers[row])
	}
	return f
}

func (s *tableSink) rowText(winner int) rowText {
	f := &s.around[winner+1]
	if f.made {
		return *f
	}
	f.made = true
	if len(s.legend.Columns) > 0 {
		f.before = safetext.Row(s.legend.Cells(winner)...) + ","
	}
	if s.labelColumn {
		f.after = "," + safetext.Cell(s.legend.Label(winner))
	}
	if s.Scores && s.legend.Scoring != metrics.Probability { // the winner takes all
		shares := slices.Repeat([]string{"0"}, len(s.classes))
		if winner >= 0 {
			shares[winner] = "1"
		}
		f.after += "," + strings.Join(shares, ",")
	}
	return *f
}

func (s *tableSink) addCells(values ...float32) {
	for _, v := range values {
		s.text = strconv.AppendFloat(append(s.text, ','), float64(v), 'g', -1, 32)
	}
}

func (s *tableSink) write(part Part) error {
	const flushBytes = 1 << 20
	row := 0
	winners, scores := part.everyRow()
	for i, winner := range winners {
		s.text = appendIDs(s.text, part.IDs, i)
		if s.pattern == nets.Image {
			s.text = append(s.text, safetext.Cell(s.inputs[part.File])+","...)
		}
		if winner == noData {
			s.text = append(s.text, s.blank...)
		} else {
			f := s.textOf(part, row)
			if s.legend.Scoring == metrics.NoScore {
				s.text = appendEstimates(s.text, part.Values, row)
			} else {
				s.text = append(strconv.AppendFloat(append(s.text, f.before...), float64(scores[i]), 'g', -1, 32), f.after...)
			}
			if part.Probabilities.Rows > 0 {
				s.addCells(part.Probabilities.Row(row)...)
			}
			if s.Density {
				s.addCells(float32(part.LogDensities[row]))
			}
			if part.groups != nil {
				s.text = strconv.AppendInt(append(s.text, ','), int64(part.groups[row]), 10)
			}
			if part.Values != nil && s.legend.Scoring != metrics.NoScore {
				s.text = appendEstimates(append(s.text, ','), part.Values, row)
			}
			s.text, row = append(s.text, '\n'), row+1
		}
		if len(s.text) >= flushBytes {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return s.flush()
}

func (s *tableSink) flush() error {
	_, err := s.out.Write(s.text)
	s.text = s.text[:0]
	return err
}

func (s *tableSink) finish() error { return nil }
