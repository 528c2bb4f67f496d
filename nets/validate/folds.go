package validate

import (
	"cmp"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/nets"
)

// assignFolds gives each row its fold.
func assignFolds(data nets.Data, count int, seed uint64) ([]int, error) {
	switch {
	case count < 2 || count > data.Rows:
		return nil, invalid.Errorf("%d folds: want from 2 to the number of rows, which is %d", count, data.Rows)
	case data.Groups != nil:
		return foldsOfGroups(data.Groups, count)
	}
	order, folds := seeded.Sequence(data.Rows), make([]int, data.Rows)
	pixels := data.Schema.Pattern == nets.Pixel || data.Schema.Pattern == nets.Window
	if !pixels {
		seeded.Shuffle(order, seed, -3)
	}
	classes := labelset.Indices(labelset.Sort(data.Labels), data.Labels)
	if len(classes) > 0 {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(classes[a], classes[b]) })
	}
	dealt := make([]int, data.Rows)
	for place := range dealt { // in turn, so each fold has its share of each class
		dealt[place] = place % count
	}
	// Neighbouring pixels are alike, and would flatter every model if they fell into different folds. So each fold takes its share in one run.
	for start, end := 0, 1; pixels && end <= len(order); end++ {
		if end == len(order) || len(classes) > 0 && classes[order[end]] != classes[order[start]] {
			slices.Sort(dealt[start:end])
			start = end
		}
	}
	for place, row := range order {
		folds[row] = dealt[place]
	}
	return folds, nil
}

// foldsOfGroups puts the largest group that is left in the smallest fold so far. Rows with no name are one group.
func foldsOfGroups(groups []string, count int) ([]int, error) {
	sizes := map[string]int{}
	for _, group := range groups {
		sizes[group]++
	}
	if len(sizes) < count {
		return nil, invalid.Errorf("%d folds need as many groups, and there are %d", count, len(sizes))
	}
	names, foldOf, rows := append([]string{""}, labelset.Sort(groups)...), map[string]int{}, make([]int, count)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	for _, name := range slices.Backward(names) {
		foldOf[name] = slices.Index(rows, slices.Min(rows))
		rows[foldOf[name]] += sizes[name]
	}
	folds := make([]int, len(groups))
	for row, group := range groups {
		folds[row] = foldOf[group]
	}
	return folds, nil
}

// split copies one fold's rows, and the others. The features are those that the others alone would have given.
func split(data nets.Data, folds []int, fold int) (training, heldOut nets.Data) {
	var in, out []int
	for row, own := range folds {
		if own == fold {
			out = append(out, row)
		} else {
			in = append(in, row)
		}
	}
	data.IDs, data.Schema.Areas = nil, data.Areas() // which scattered pixels would not show
	training, heldOut = data.Subset(in), data.Subset(out)
	if kept, schema := seenCategories(training); len(kept) < data.Cols {
		training.Matrix, heldOut.Matrix = selectFeatures(training.Matrix, kept), selectFeatures(heldOut.Matrix, kept)
		training.Schema, heldOut.Schema = schema, schema
	}
	return training, heldOut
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
	part := nets.Matrix{Rows: x.Rows, Cols: len(features), Values: make([]float32, 0, x.Rows*len(features)), Gaps: x.Gaps}
	for i := range x.Rows {
		for _, j := range features {
			part.Values = append(part.Values, x.Row(i)[j])
		}
	}
	if x.Remainders != nil {
		part.Remainders = map[int][]float64{}
	}
	for j, remainders := range x.Remainders {
		if place, found := slices.BinarySearch(features, j); found {
			part.Remainders[place] = remainders
		}
	}
	return part
}
