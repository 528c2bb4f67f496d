package parquetfile

import (
	"encoding/json"
	"fmt"

	"github.com/parquet-go/parquet-go"
)

// pandasIndex is what pandas notes in a file about the frame's index.
type pandasIndex struct {
	byPandas bool
	stored   []string // the names of the file's columns that hold it
	// A RangeIndex has no column. Its name is empty unless it has one and fits the file's rows.
	rangeName   string
	start, step int64
}

// readPandasIndex passes over a note that it cannot read, since an index is then a column like any other.
func readPandasIndex(file *parquet.File) (index pandasIndex) {
	var note struct {
		Levels []json.RawMessage `json:"index_columns"`
	}
	text, found := file.Lookup("pandas")
	index.byPandas = found
	_ = json.Unmarshal([]byte(text), &note)
	for _, level := range note.Levels {
		var column string
		var counted struct {
			Name              any
			Start, Stop, Step int64
		}
		if json.Unmarshal(level, &column) == nil {
			index.stored = append(index.stored, column)
			continue
		}
		if json.Unmarshal(level, &counted) != nil || counted.Name == nil || counted.Step == 0 {
			continue
		}
		rows := (counted.Stop - counted.Start) / counted.Step
		if (counted.Stop-counted.Start)%counted.Step != 0 {
			rows++
		}
		// Arrow keeps the note when it saves only some of a frame's rows, whose numbers are then unknown.
		if name := fmt.Sprint(counted.Name); rows == file.NumRows() && file.Root().Column(name) == nil {
			index.rangeName, index.start, index.step = name, counted.Start, counted.Step
		}
	}
	return index
}
