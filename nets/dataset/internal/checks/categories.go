package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

// Texts is the evidence of the values that training took for a categorical feature that the caller did not declare.
type Texts struct {
	Column  table.Ref
	Example columns.Cell
	Values  []string
	Cells   int // that have one of them
	// UnitsAllowed means that numbers with a unit were to be taken as texts.
	UnitsAllowed bool
}

// fewValues is how many a column may have, and still be likelier to hold categories than not.
const fewValues = 12

func (t Texts) finding(cause *message.Message, remedy string) *Finding {
	text := message.New("%s, %s: %.40q %v", t.Example.Place, t.Column, t.Example.Text, cause)
	return &Finding{File: t.Example.Path, Column: t.Column.Value(), Place: t.Example.Place, Message: text, Options: []message.Option{t.Column.Option(remedy)}}
}

func (t Texts) others() *message.Message {
	return message.New("copy it to the results with %s, or leave it out with %s", t.Column.Option("IDs"), t.Column.Option("Ignore"))
}

func findDates(t Texts) *Finding {
	if !columns.AreDates(t.Values) {
		return nil
	}
	return t.finding(message.New("is a date or a time, and those are no categories; turn the column into numbers, such as the hour or the days since a start, %v", t.others()), "Ignore")
}

func (t Texts) haveUnits() bool {
	count := 0
	for _, value := range t.Values {
		if table.HasSureUnit(value) {
			count++
		}
	}
	return 2*count > len(t.Values) && !columns.AreDates(t.Values)
}

func findMixedUnits(t Texts) *Finding {
	if t.UnitsAllowed || !t.haveUnits() {
		return nil
	}
	remedy := "Ignore"
	if len(t.Values) <= fewValues {
		remedy = "Categorical"
	}
	return t.finding(message.New("is one of numbers with different units; save them in one, leave the column out with %s or, if they are categories, say %s",
		t.Column.Option("Ignore"), t.Column.Option("Categorical")), remedy)
}

func findFreeText(t Texts) *Finding {
	const leastValues = 8 // fewer may all differ by chance
	if len(t.Values) < leastValues || 10*len(t.Values) <= 9*t.Cells && (len(t.Values) < manyValues || 2*len(t.Values) <= t.Cells) || columns.AreDates(t.Values) || t.haveUnits() {
		return nil
	}
	return t.finding(message.New("is one of texts that mostly differ, so they are no categories; %v", t.others()), "Ignore")
}

// manyValues is the number from which a column is free text even if half of its cells are repeats, as tickets and surnames are.
const manyValues = 100

// TooManyTexts is the evidence of a categorical feature that has passed the limit.
type TooManyTexts Texts

func findTooManyValues(t TooManyTexts) *Finding {
	return Texts(t).finding(message.New("is one of over %d values, which is the limit for a categorical column; merge the rare ones, %v", limits.Categories, Texts(t).others()), "Ignore")
}

// EarlyNA is the evidence of an NA that was taken for a gap, before its column turned out to be categorical.
type EarlyNA Texts

func findLateCategory(t EarlyNA) *Finding {
	return Texts(t).finding(message.New("fills the first rows, and words follow only far below; say %s if it is a category, or %s if it is a gap",
		t.Column.Option("Categorical"), message.Set("Options.NoData", t.Example.Text)), "Categorical")
}

// EmptyColumn is the evidence of a training table's feature that has no values.
type EmptyColumn table.Ref

func findNoValues(e EmptyColumn) *Finding {
	ignore := table.Ref(e).Option("Ignore")
	return &Finding{Column: ignore.Value, Message: message.New("%s has no values; leave it out with %s", table.Ref(e), ignore), Options: []message.Option{ignore}}
}

// AlikeCategories is the evidence of a feature's values that were taken for others.
type AlikeCategories struct {
	Column  table.Ref
	Aliases map[string]string
}

func findAlikeCategories(c AlikeCategories) *Finding {
	if len(c.Aliases) == 0 {
		return nil
	}
	return &Finding{Column: c.Column.Value(), Message: message.New("%s has values that differ only in case or markup, so %s", c.Column, describeAliases(c.Aliases))}
}

func describeAliases(aliases map[string]string) string {
	first := slices.Min(slices.Collect(maps.Keys(aliases)))
	text := fmt.Sprintf("%+.40q is read as %+.40q", first, aliases[first])
	if len(aliases) > 1 {
		text += fmt.Sprintf(", and %d more likewise", len(aliases)-1)
	}
	return text
}
