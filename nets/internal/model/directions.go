package model

import "slices"

// IsZero reports whether a vector has no direction.
func IsZero(vector []float32) bool {
	return !slices.ContainsFunc(vector, func(v float32) bool { return v != 0 })
}

// WithZeroAxis takes rows of length 1 or 0. If there are zero rows, it returns a copy with one more feature, which is 1 for those and
// 0 for the rest. A zero row is then at a right angle to all directions. At the origin it would be nearer than every row that is
// more than 60° away.
func WithZeroAxis(directions Patterns) Patterns {
	features, hasZero := directions.Features, false
	for i := 0; i < directions.Rows && !hasZero; i++ {
		hasZero = IsZero(directions.Row(i))
	}
	if !hasZero {
		return directions
	}
	wider := NewPatterns(directions.Rows, features+1)
	for i := range wider.Rows {
		row := wider.Row(i)
		copy(row[:features], directions.Row(i))
		if IsZero(row) {
			row[features] = 1
		}
	}
	return wider
}
