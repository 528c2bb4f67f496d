// Package delimited reads text tables as spreadsheets, R and pandas save them. It works
// out how a table is written from its start, then parses it on all cores. What it
// cannot tell, it asks for: docs/tables.md has the rules.
package delimited

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Table is an open table, before its rows are read.
type Table struct {
	// Unit is what messages call a line.
	Unit string
	// Unescape is applied to each label, and to each other cell that is read as text.
	Unescape func(string) string

	columns                  []table.Column
	named                    bool
	header                   []field
	findsHeaders, findsNotes bool // among the rows
	// findings are noted when the rows are asked for, since a workbook also opens the sheets that it does not choose.
	findings    []message.Finding
	note        func(message.Finding)
	chunks      *chunker
	body        []record // of the sample
	sampleBytes int      // of the body
	line        int      // where the body starts
	decimal     byte
	closed      <-chan struct{}
	stop        func() // closes it
}

// Open reads the start of a table.
func Open(r *bufio.Reader, options table.Options) (*Table, error) {
	decoded, err := decode(r, options.Encoding)
	if err != nil {
		return nil, err
	}
	chunks := &chunker{reader: decoded, size: chunkBytes}
	ctx, stop := context.WithCancel(context.Background())
	if options.Live {
		chunks.live = newArrivals(ctx, decoded)
	}
	text, err := chunks.peekLines(options.SkipLines+leastSampleRecords, func(text []byte) bool { return showsARow(text, options) })
	var l layout
	err = cmp.Or(checkIsText(chunks.pending), err)
	if err == nil {
		l, err = findLayout(text, options)
	}
	if err != nil {
		stop()
		return nil, err
	}
	above, end := len(l.records)-len(l.body), l.records[len(l.records)-1].end
	var start int
	if l.header != nil { // an empty record may come first
		start = l.records[above-1].end
	} else {
		start = l.body[0].start
	}
	chunks.delimiter, chunks.pending = l.delimiter, chunks.pending[start:]
	return &Table{
		Unit: "line", Unescape: func(cell string) string { return cell },
		columns: l.columns(), named: l.header != nil, header: l.header, findsHeaders: l.canTellHeader() && !l.allows("repeated-header"), findsNotes: !l.allows("notes"), findings: l.findings, note: options.Note, closed: ctx.Done(), stop: stop,
		chunks: chunks, body: l.body, sampleBytes: end - start, line: 1 + countLines(text[:start]), decimal: options.Decimal,
	}, nil
}

func findLayout(text []byte, options table.Options) (l layout, err error) {
	l = layout{text: text, options: options}
	l.chooseSample()
	if l.width > limits.Columns {
		return l, fmt.Errorf("it has %d columns, and the limit is %d", l.width, limits.Columns)
	}
	err = l.find()
	return l, err
}

func (l *layout) chooseSample() {
	text, options, from := l.text, l.options, 0
	for range min(options.SkipLines, len(text)) {
		from = afterLine(text, from)
	}
	if named := separatorLine.FindSubmatch(text[from:]); named != nil {
		from += len(named[0])
		if options.Delimiter == 0 {
			options.Delimiter = named[1][0]
		}
	}
	if options.Delimiter != 0 {
		l.sample = split(text, from, delimiter(options.Delimiter))
		return
	}
	l.sample = sniff(text, from, options.Decimal)
	could, must := l.oneColumnOfDecimals(text)
	if !could || options.Decimal == '.' {
		return
	}
	l.sample = split(text, from, singleColumn)
	if comma := message.Set("Options.Decimal", ","); !must {
		text := message.New("it could be one column with decimal commas, or two columns under a title; say %s or %s", comma, message.Set("Options.Delimiter", ","))
		l.findings, l.inDoubt = append(l.findings, message.Finding{Check: "decimal-mark", Message: text, Options: []message.Option{comma}}), true
	}
}

// Columns implements [table.Table].
func (t *Table) Columns() ([]table.Column, bool) { return t.columns, t.named }

// Close stops the reading ahead.
func (t *Table) Close() { t.stop() }

// Notation looks only at the features: a label such as 1,5 says nothing about the numbers.
func (t *Table) Notation(selection table.Selection) table.Notation {
	n := table.NewNotation(t.chunks.delimiter.likelyMark(), t.decimal)
	if t.decimal != 0 {
		return n
	}
	for _, r := range t.body {
		for _, c := range selection.Features {
			if c != table.None && c < len(r.fields) {
				n.Observe(r.fields[c].text())
			}
		}
	}
	return n
}
