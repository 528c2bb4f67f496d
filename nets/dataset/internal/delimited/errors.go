package delimited

import (
	"errors"
	"regexp"
	"slices"

	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

func (c *chunkParser) wrongWidth(filled int) error {
	found, hint := len(c.fields), ""
	if filled > len(c.uses) {
		found = filled
		if c.delimiter == ',' {
			hint = "; a number with a decimal comma, or text with a comma, needs quotes here"
		}
	}
	return message.New("the table has %d fields a row, and this has %d%s (%s and %s change how it is read)",
		len(c.uses), found, hint, message.Name("Options.Delimiter"), message.Name("Options.SkipRows"))
}

var (
	summaryWord     = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|mean|average):?$`)
	accountingMinus = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-)$`)
)

// hint guesses why a cell of the current record could not be used, and gives the cure. It is nil if there is no guess.
func (c *chunkParser) hint(f field, column table.Column) error {
	numeric := slices.DeleteFunc(slices.Clone(c.Features), func(column int) bool { return column == table.None })
	has := func(kind table.CellKind) bool {
		return slices.ContainsFunc(numeric, func(column int) bool { return kindOf(c.fields[column]) == kind })
	}
	switch {
	case column.Text && !f.empty():
		return nil
	case slices.ContainsFunc(c.fields, func(f field) bool { return summaryWord.Match(f.text()) }):
		return errors.New("if this is a row of totals or means, delete it")
	case accountingMinus.Match(f.text()):
		return errors.New("if it is negative, save it with a minus sign in front")
	case len(numeric) > 1 && has(table.TextCell) && !has(table.NumberCell):
		return errors.New("the row has no numbers, so if it holds units, notes or a second header, delete it")
	}
	return nil
}
