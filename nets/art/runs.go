package art

import (
	"slices"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/nets"
)

// runValues bounds a run: the narrow rows that one call puts on the grid.
const runValues = 512

// runs has an encoder's offsets and steps, repeated for each row of a run.
type runs struct {
	rows           int // 0 where rows must go one at a time
	offsets, steps []float64
}

func newRuns(e *encoder) runs {
	if e.scaling.Method == nets.Unit || e.scaling.Precise != nil {
		return runs{}
	}
	rows := runValues / max(1, len(e.steps)) &^ 3
	return runs{rows, slices.Repeat(e.scaling.Offset, rows), slices.Repeat(e.steps, rows)}
}

// encodeRun encodes a run's patterns from first on, unless its rows do not follow one another or a value must be clamped.
func (e *encoder) encodeRun(patterns []int32, x nets.Matrix, first int, rowAt func(int) int) (done bool) {
	start, rows := rowAt(first), e.runs.rows
	for i := 1; i < rows; i++ {
		if rowAt(first+i) != start+i {
			return false
		}
	}
	patterns = patterns[first*e.stride:][:rows*e.stride]
	done = simd.ToGrid(patterns[:rows*x.Cols], x.Values[start*x.Cols:][:rows*x.Cols], e.runs.offsets, e.runs.steps, 1, e.grid)
	for i := rows - 1; i >= 0 && x.Cols < e.stride; i-- { // from the end, as padding moves each row on
		pattern := patterns[i*e.stride:][:e.stride]
		copy(pattern, patterns[i*x.Cols:][:x.Cols])
		clear(pattern[x.Cols:])
	}
	return done
}
