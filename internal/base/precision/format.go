package precision

import (
	"math"
	"strconv"
)

// Format gives some digits of a value, or more where that is needed to place it within a span. NaN is a dash.
func Format(value, span float64, digits int) string {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return "-"
	case size == 0 || size < span*1e-7:
		return "0"
	case span > 0 && size > span:
		digits = min(12, max(digits, digits-1+int(math.Log10(size/span))))
	}
	if size >= 1000 && size < 1e15 {
		digits = max(digits, int(math.Log10(size))+1)
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}
