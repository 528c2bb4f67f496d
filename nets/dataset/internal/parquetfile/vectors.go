package parquetfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/internal/base/limits"
)

// vectorLeaves returns the fields of a struct that is a vector of Spark ML: type, size, indices and values. Otherwise it is nil.
func vectorLeaves(group *parquet.Column) []*parquet.Column {
	fields, leaves := group.Columns(), leavesOf(group)
	if len(fields) != 4 || len(leaves) != 4 {
		return nil
	}
	for i, name := range []string{"type", "size", "indices", "values"} {
		kind := leaves[i].Type().Kind()
		isWhole, isFloat := kind == parquet.Int32 || kind == parquet.Int64, kind == parquet.Float || kind == parquet.Double
		if fields[i].Name() != name || leaves[i].MaxRepetitionLevel() != i/2 || isWhole == (i == 3) || isFloat != (i == 3) {
			return nil
		}
	}
	return leaves
}

// vectorCursor reads Spark's vectors as lists. Each row is either dense, or sparse: zeros but for the values at its indices.
type vectorCursor struct {
	kinds, sizes, indices, values *cursor
	zero                          parquet.Value
	row                           []parquet.Value
}

func (t *Table) newVectorCursor(leaves []*parquet.Column, group int) *vectorCursor {
	return &vectorCursor{
		kinds: t.newCursor(leaves[0], group), sizes: t.newCursor(leaves[1], group), indices: t.newCursor(leaves[2], group), values: t.newCursor(leaves[3], group),
		zero: parquet.ZeroValue(leaves[3].Type().Kind()),
	}
}

// list implements [lists].
func (c *vectorCursor) list(most int) ([]parquet.Value, error) {
	const sparse, dense = 0, 1
	var parts [4][]parquet.Value
	for i, field := range []*cursor{c.kinds, c.sizes, c.indices, c.values} {
		var err error
		parts[i], err = field.list(most)
		if i > 0 && errors.Is(err, io.EOF) {
			return nil, damaged(errTooFew)
		} else if err != nil {
			return nil, err
		}
	}
	kind, size, indices, values := parts[0][0], whole(parts[1][0]), parts[2], parts[3]
	switch {
	case kind.IsNull() || whole(kind) == dense || len(values) > most:
		return values, nil
	case whole(kind) != sparse || size < 0 || len(indices) != len(values) || indices[0].IsNull() && !values[0].IsNull():
		return nil, damaged("a vector is neither dense nor sparse")
	case size > limits.Columns:
		return nil, fmt.Errorf("it has a vector of %d values, and the limit is %d columns", size, limits.Columns)
	case size == 0:
		return []parquet.Value{{}}, nil
	}
	c.row = slices.Grow(c.row[:0], int(size))[:size]
	for i := range c.row {
		c.row[i] = c.zero
	}
	for i, index := range indices {
		switch {
		case index.IsNull(): // the list is empty
		case whole(index) < 0 || whole(index) >= size:
			return nil, damaged(fmt.Sprintf("a vector of %d values has the index %d", size, whole(index)))
		default:
			c.row[whole(index)] = values[i]
		}
	}
	return c.row, nil
}
