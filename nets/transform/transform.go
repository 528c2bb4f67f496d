// Package transform has the functions that a model applies to a column before it scales it, such as the logarithm of a price.
//
// Rows always stay in the data's own units. Give [Rule] values as the Transforms of a nets.Data, and the model keeps
// them, applies them to every row that it is given, and undoes a target's in its predictions.
package transform

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/invalid"
)

// Transform is a rising function of one value. The zero Transform leaves the value as it is.
type Transform struct {
	Function Function
	// Cofactor is the C of Asinh, from 1e-30 to 1e30. It is 0 for the other functions.
	Cofactor float64
}

// Function is the formula of a [Transform].
type Function int

// The functions.
const (
	None  Function = iota
	Log            // ln x, for x > 0
	Log1p          // ln(1 + x), for x > −1
	Asinh          // asinh(x/C), which is nearly linear within ±C and logarithmic beyond
)

const leastCofactor, greatestCofactor = 1e-30, 1e30

// Parse reads log, log1p, asinh:C or none. Its error matches nets.ErrInvalid.
func Parse(text string) (Transform, error) {
	for _, plain := range []Transform{{Function: None}, {Function: Log}, {Function: Log1p}} {
		if text == plain.String() {
			return plain, nil
		}
	}
	name, number, _ := strings.Cut(text, ":")
	if name != "asinh" {
		return Transform{}, errUnknown
	}
	cofactor, err := strconv.ParseFloat(number, 64)
	t := Transform{Asinh, cofactor}
	if err != nil || t.Check() != nil {
		return Transform{}, errCofactor
	}
	return t, nil
}

var (
	errUnknown  = invalid.Errorf("want log, log1p, asinh:C or none")
	errCofactor = invalid.Errorf("want asinh with a cofactor from %g to %g, as in asinh:5", leastCofactor, greatestCofactor)
)

// Check reports whether the function is known, and has the cofactor that it needs.
func (t Transform) Check() error {
	switch {
	case t.Function == Asinh && !(t.Cofactor >= leastCofactor && t.Cofactor <= greatestCofactor):
		return errCofactor
	case t.Function < None || t.Function > Asinh || t.Function != Asinh && t.Cofactor != 0:
		return errUnknown
	}
	return nil
}

// String gives the text that [Parse] reads.
func (t Transform) String() string {
	switch t.Function {
	case None:
		return "none"
	case Log:
		return "log"
	case Log1p:
		return "log1p"
	case Asinh:
		return "asinh:" + strconv.FormatFloat(t.Cofactor, 'g', -1, 64)
	}
	return fmt.Sprint("function ", int(t.Function))
}

// MarshalText implements [encoding.TextMarshaler].
func (t Transform) MarshalText() ([]byte, error) { return []byte(t.String()), t.Check() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Transform) UnmarshalText(text []byte) (err error) {
	*t, err = Parse(string(text))
	return err
}

// Bound is the greatest value that lies outside the function's domain. It is −Inf if the domain has every number.
func (t Transform) Bound() float64 {
	switch t.Function {
	case Log:
		return 0
	case Log1p:
		return -1
	}
	return math.Inf(-1)
}

// Refuses reports whether x is a number outside the domain. NaN and the infinities are not numbers in that sense.
func (t Transform) Refuses(x float64) bool { return x <= t.Bound() && x >= -math.MaxFloat64 }

// Apply gives the function's value. That is not finite if x is not, or lies outside the domain.
func (t Transform) Apply(x float64) float64 {
	switch t.Function {
	case Log:
		return ln(x)
	case Log1p:
		return log1p(x)
	case Asinh:
		return asinh(x / t.Cofactor)
	}
	return x
}

// Invert undoes Apply. A number of up to 12 digits comes back exactly, so that the logarithm of 100 gives 100 and not 100.00000000000004.
func (t Transform) Invert(y float64) float64 {
	var x float64
	switch t.Function {
	case Log:
		x = math.Exp(y)
	case Log1p:
		x = math.Expm1(y)
	case Asinh:
		x = math.Sinh(y) * t.Cofactor
	default:
		return y
	}
	if short := withTwelveDigits(x); t.Apply(short) == y {
		return short
	}
	return x
}

// withTwelveDigits rounds x. It leaves a number so large or small that the power of 10 for that is not exact.
func withTwelveDigits(x float64) float64 {
	const digits, greatestExactPower = 12, 22
	decimals := digits - 1 - math.Floor(math.Log10(math.Abs(x)))
	if !(math.Abs(decimals) <= greatestExactPower) {
		return x
	}
	power := math.Pow10(int(math.Abs(decimals)))
	if decimals < 0 {
		return math.Round(x/power) * power
	}
	return math.Round(x*power) / power
}

// At returns the transform of column i, from a list that is nil if no column has one.
func At(all []Transform, i int) Transform {
	if i < len(all) {
		return all[i]
	}
	return Transform{}
}
