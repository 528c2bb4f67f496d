package precision_test

import (
	"math"
	"testing"

	"github.com/vkann/vkann/internal/base/precision"
)

func TestRoundingIsToldFromSmallRealSteps(t *testing.T) {
	for name, c := range map[string]struct {
		least, greatest float64
		want            bool
	}{
		"zeros":                      {0, 0, true},
		"one timestamp":              {1.7e18, 1.7e18, true},
		"differences of sums":        {-2.220446049250313e-16, 3.3306690738754696e-16, true},
		"float32 differences":        {0, 1.1920929e-07, true},
		"sums of shares":             {99.99999999999997, 100.00000000000003, true},
		"negative sums":              {-14.620000000000003, -14.619999999999996, true},
		"sums of a budget":           {4999999999.999999, 5000000000.000002, true},
		"a huge constant":            {6.022e23, math.Nextafter(6.022e23, 1e24), true},
		"sums with 15 digits":        {0.999999999999999, 1.00000000000001, true},
		"float32 sums":               {float64(float32(3.1415925)), float64(float32(3.141593)), true},
		"float32 sums as text":       {0.9999999, 1.0000001, true},
		"float32 sums with 9 digits": {99.9999924, 100.000008, true},

		"tiny values":        {0, 1e-30, false},
		"tiny measurements":  {-2e-16, 3e-16, false},
		"seconds":            {1700000000, 1700000001, false},
		"milliseconds":       {1700000000.001, 1700000000.002, false},
		"microseconds":       {1700000000000000, 1700000000000001, false},
		"nanoseconds":        {1.7e18, 1.7e18 + 256, false},
		"a northing":         {5000000, 5000000.001, false},
		"a float32 northing": {5000000, 5000000.5, false},
		"cents":              {50000, 50000.01, false},
		"a latitude":         {52.52001, 52.52002, false},
		"a finer latitude":   {52.52, 52.5200003, false},
	} {
		if got := precision.OnlyRounding(c.least, c.greatest); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
