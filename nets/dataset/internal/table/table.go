// Package table is what the readers of tables share: their contract, and what a cell's text means.
// A reader only fetches cells. Which column serves for what is decided above it, in package columns.
package table

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/base/category"
	"github.com/vkann/vkann/internal/base/missing"
	"github.com/vkann/vkann/nets/message"
)

// Options state what a reader would otherwise work out from the file.
type Options struct {
	Delimiter byte // a space for any run of spaces and tabs
	Decimal   byte
	Header    string // "yes" if the first row names the columns, "no" if it is data, or empty
	SkipLines int
	Sheet     string
	// Encoding is the WHATWG name of a text table's encoding. The default is UTF-8, and a byte order mark wins over both.
	Encoding string
	// Constants are the partition columns of a file in a folder such as year=2024.
	Constants []Constant
	// Note takes a finding, whose check decides whether it is a mend or a stop. After a stop the reader goes on as best it can,
	// so that one refusal can list all findings. Allows says whether the caller has turned a check off.
	Note   func(message.Finding)
	Allows func(check string) bool
	// KnownNames reports whether the cells of a doubtful first row are names that the caller expects.
	KnownNames func(cells []string) bool
	// Live asks for rows as they arrive. Unless a header has known names, the data then starts at the first row in which
	// at least Numbers cells are not words.
	Live    bool
	Numbers int
}

// Constant is a column with one value.
type Constant struct{ Name, Cell string }

// Column is what the start of a table shows of one column.
type Column struct {
	Name string // empty without a header
	// Numeric is set if the cells are mostly numbers, and Text if mostly words. A column that starts empty has neither.
	Numeric, Text bool
	// OnlyText is set if the reader cannot give the cells as numbers.
	OnlyText bool
	// Padding is a nameless, empty column at the table's edge.
	Padding bool
	// RowNames is the nameless first column that R and pandas write, or a stored pandas index.
	RowNames bool
	// Group names the list or the struct that the column is a part of, if any.
	Group string
	// InList says that it is a place in a list, whose length may change from row to row.
	InList bool
	// Aliases are other names that it can be asked for by, such as a channel's marker. Results call it by the first.
	Aliases []string
	// Auxiliary says that it is a feature only if it is chosen, as a cytometer's time and scatter are.
	Auxiliary bool
	// Refusal says why the column cannot be read, if it cannot.
	Refusal string
	// Check names the check that the refusal belongs to, if it has one of its own.
	Check string
}

// Marker is the column's first alias, or is empty.
func (c Column) Marker() string {
	if c.Aliases == nil {
		return ""
	}
	return Escape(c.Aliases[0])
}

// IsCalled reports whether the column has a name or an alias, whatever the case and the spacing.
func (c Column) IsCalled(name string) bool {
	return slices.ContainsFunc(append([]string{c.Name}, c.Aliases...), func(own string) bool { return category.Fold(own) == category.Fold(name) })
}

// Table is an open table, before its rows are read.
type Table interface {
	// Columns also reports whether the table has a header.
	Columns() (columns []Column, named bool)
	// Notation is how the selected features are written.
	Notation(Selection) Notation
	// Sample gives the first rows, and leaves them to be read again. Any error is left for then.
	Sample(Selection) Block
	// Rows starts reading. It can be called once.
	Rows(Selection) Rows
	Close()
}

// Rows returns the next one or more rows of a table's body, or io.EOF. It must not be called after an error.
type Rows func(context.Context) (Block, error)

// Skipper is a table whose rows can be jumped over without being read.
type Skipper interface {
	// Skip follows Table.Rows, before any row is read. It passes up to most rows, but not the last, and counts them.
	Skip(most int) (int, error)
}

// None stands for no column.
const None = -1

// Selection says which columns to read. But for Copies, a column is in it once at most.
type Selection struct {
	// Features are read as numbers, in this order. The caller fills in the value of one that is None.
	Features []int
	Label    int   // or None
	Texts    []int // are read as text
	// AllowMissing means that a missing or infinite value is no fault.
	AllowMissing bool
	// NoData lists more values that are missing.
	NoData []float64
	// NoDataText lists texts that are missing, and NamedEncoding says that Options.Encoding is set. A reader need heed neither.
	NoDataText    []string
	NamedEncoding bool
	// LongSample asks [Table.Sample] for as many rows as it can give cheaply.
	LongSample bool
	// Precise lists the features, by their place in Features, whose remainders are wanted.
	Precise []int
	// Copies are read besides, whatever other use their columns have. None of their cells is a fault.
	Copies []Copy
}

// A column's use is the index of its feature, or one of these. The column Texts[i] has the use FirstText − i.
const (
	AsLabel = -1 - iota
	Unused
	Padding
	FirstText
)

// Uses gives each column its use.
func (s *Selection) Uses(columns []Column) []int {
	uses := slices.Repeat([]int{Unused}, len(columns))
	for c, column := range columns {
		if column.Padding {
			uses[c] = Padding
		}
	}
	for i, c := range s.Features {
		if c != None {
			uses[c] = i
		}
	}
	for i, c := range s.Texts {
		uses[c] = FirstText - i
	}
	if s.Label != None {
		uses[s.Label] = AsLabel
	}
	return uses
}

// IsNoDataText reports whether a cell is one of NoDataText.
func (s *Selection) IsNoDataText(cell string) bool {
	return s.NoDataText != nil && slices.Contains(s.NoDataText, strings.TrimSpace(cell))
}

// Accept takes the result of reading a feature's cell, and applies the rules for missing values.
func (s *Selection) Accept(value float64, err error) (float64, error) {
	if err == nil && missing.IsNoData(value, s.NoData) {
		err = ErrNoData
	}
	if s.AllowMissing && IsMissing(err) {
		return math.NaN(), nil
	}
	return value, err
}
