package validate

import (
	"context"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// parts copies the rows to train on, and those held out. The features are those that the first alone would have given,
// unless the data was read for a model, which has its own.
func parts(data nets.Data, kept, held []int) (training, heldOut nets.Data) {
	data.Schema.Areas = data.Areas() // which scattered pixels would not show
	model.FixPositive(&data)
	if data.Split == "" && data.Schema.Pattern == nets.TableRow && data.Groups == nil { // as has been found for all the rows
		data.Split = nets.RandomSplit
	}
	training, heldOut = data.Subset(kept), data.Subset(held)
	if features, schema := seenCategories(training); len(features) < data.Cols && data.Schema.Means == nil {
		training.Matrix, heldOut.Matrix = selectFeatures(training.Matrix, features), selectFeatures(heldOut.Matrix, features)
		training.Schema, heldOut.Schema = schema, schema
	}
	return training, heldOut
}

// fillWithMeans fills the gaps of both with the means of the first.
func fillWithMeans(ctx context.Context, training, heldOut *nets.Matrix) error {
	if !training.Gaps {
		return nil
	}
	*training, *heldOut = training.Expanded(), heldOut.Expanded()
	var schema nets.Schema
	totals, err := scaling.Summarise(ctx, *training)
	if err == nil {
		_, err = totals.Describe(nets.Standard, &schema)
	}
	if err != nil {
		return err
	}
	scaling.FillGaps(training, schema)
	scaling.FillGaps(heldOut, schema)
	return nil
}

// seenCategories lists the features but for the categories that no row has, and describes them.
func seenCategories(data nets.Data) (kept []int, schema nets.Schema) {
	schema = data.Schema
	schema.Categorical, schema.Columns = nil, nil
	seen, next := make([]bool, data.Cols), 0
	for i := 0; data.Schema.Categorical != nil && i < data.Rows; i++ {
		for j, v := range data.Row(i) {
			seen[j] = seen[j] || v > 0
		}
	}
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			kept = append(kept, next)
		}
	}
	for _, source := range data.Schema.Categorical {
		keepUpTo(source.First)
		own := nets.Source{Name: source.Name, First: len(kept)}
		for i, value := range source.Categories {
			if seen[source.First+i] || own.Categories == nil && i == source.Len()-1 { // a column keeps at least one
				kept, own.Categories = append(kept, source.First+i), append(own.Categories, value)
			}
		}
		schema.Categorical, next = append(schema.Categorical, own), source.First+source.Len()
	}
	keepUpTo(data.Cols)
	for i := 0; data.Schema.Columns != nil && i < len(kept); i++ {
		schema.Columns = append(schema.Columns, data.Schema.Columns[kept[i]])
	}
	return kept, schema
}

func selectFeatures(x nets.Matrix, features []int) nets.Matrix {
	part := nets.Matrix{Rows: x.Rows, Cols: len(features)}
	if coded := model.CodedRows(x); coded != nil {
		part = (*nets.CodedRows)(coded.Keep(features)).Matrix()
	} else {
		part.Values = make([]float32, 0, x.Rows*len(features))
		for row := range slices.Chunk(x.Values, x.Cols) {
			for _, j := range features {
				part.Values = append(part.Values, row[j])
			}
		}
	}
	part.Gaps, part.Remainders, part.Filled = x.Gaps, selectColumns(x.Remainders, features), selectColumns(x.Filled, features)
	return part
}

// selectColumns numbers the columns that are among the features by their places there. It is nil if there are none.
func selectColumns[T any](columns map[int][]T, features []int) (selected map[int][]T) {
	for place, j := range features {
		if columns[j] == nil {
			continue
		}
		if selected == nil {
			selected = map[int][]T{}
		}
		selected[place] = columns[j]
	}
	return selected
}
