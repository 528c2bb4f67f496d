// Package missing knows the numbers that stand for no data.
package missing

import (
	"cmp"
	"math"
	"slices"
)

// FillSize is the size from which a number is a fill value, such as netCDF's 9.96921e36 or GDAL's −3.4e38.
const FillSize = 9e36

// IsFill also holds for an infinity.
func IsFill(v float32) bool { return v >= FillSize || v <= -FillSize }

// IsNoData reports whether v is one of the values, as it is or as a file of float32 has it.
func IsNoData(v float64, values []float64) bool {
	return slices.ContainsFunc(values, func(value float64) bool {
		return v == value || v == float64(float32(value)) || math.IsNaN(v) && math.IsNaN(value)
	})
}

// MayBeNoData is [IsNoData] for a number that has been rounded: it is true of near ones too.
func MayBeNoData(v float32, values []float64) bool {
	for _, value := range values {
		if v == float32(value) {
			return true
		}
	}
	return false
}

// Union returns the distinct values of two lists, in order.
func Union[T cmp.Ordered](a, b []T) []T {
	return slices.CompactFunc(slices.Sorted(slices.Values(slices.Concat(a, b))), func(x, y T) bool { return cmp.Compare(x, y) == 0 })
}
