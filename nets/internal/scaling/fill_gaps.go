package scaling

import "github.com/vkann/vkann/nets"

// FillGaps puts a schema's means in all of a matrix's gaps, in place.
func FillGaps(x *nets.Matrix, schema nets.Schema) {
	for i := 0; x.Gaps && i < x.Rows; i++ {
		Fill(*x, i, schema.Means, schema.Precise)
	}
	x.Gaps = false
}
