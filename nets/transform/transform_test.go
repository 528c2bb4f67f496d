package transform_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/transform"
)

var (
	log   = transform.Transform{Function: transform.Log}
	log1p = transform.Transform{Function: transform.Log1p}
	asinh = transform.Transform{Function: transform.Asinh, Cofactor: 5}
)

func TestEachFunctionHasThirteenGoodDigitsAndAnInverse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for f, exact := range map[transform.Transform]func(float64) float64{log: math.Log, log1p: math.Log1p, asinh: func(x float64) float64 { return math.Asinh(x / 5) }} {
		for i := range 60_000 {
			size := math.Exp(random.NormFloat64() * []float64{0.01, 3, 100}[i%3])
			for _, x := range []float64{size, -size} {
				got, want := f.Apply(x), exact(x)
				switch {
				case f.Refuses(x) != (math.IsNaN(want) || math.IsInf(want, 0)):
					t.Fatalf("%v refuses %v: %v", f, x, f.Refuses(x))
				case f.Refuses(x):
				case !(math.Abs(got-want) <= 1e-13*math.Abs(want)):
					t.Fatalf("%v of %v is %v, want %v", f, x, got, want)
				case !(math.Abs(f.Invert(got)-x) <= 1e-12*size):
					t.Fatalf("%v of %v comes back as %v", f, x, f.Invert(got))
				}
			}
		}
	}
}

func TestAShortNumberComesBackExactly(t *testing.T) {
	for _, f := range []transform.Transform{{}, log, log1p, asinh} {
		for _, x := range []float64{0, 1, 100, 0.3, 1295.06, 452_000, 7e-9, 1.25e20, -0.5, -81.7} {
			if !f.Refuses(x) {
				expect.Equal(t, f.Invert(f.Apply(x)), x)
			}
		}
	}
}

func TestOnlyNumbersAreOutsideADomain(t *testing.T) {
	var refused []bool
	for _, x := range []float64{0, -1, math.NaN(), math.Inf(-1)} {
		refused = append(refused, log.Refuses(x), log1p.Refuses(x), asinh.Refuses(x))
	}
	expect.Equal(t, refused, []bool{true, false, false, true, true, false, false, false, false, false, false, false})
}

func TestRulesAreReadAsTheyAreWritten(t *testing.T) {
	for text, want := range map[string]transform.Rule{
		"none": {}, "log": {Transform: log}, "3=log1p": {Column: "3", Transform: log1p}, "CD4=asinh:5": {Column: "CD4", Transform: asinh}, "a=b=log": {Column: "a=b", Transform: log},
	} {
		expect.Equal(t, []any{expect.Must(transform.ParseRule(text)), want.String()}, []any{want, text})
	}
	for _, text := range []string{"", "sqrt", "=log", "a=", "log:2", "asinh", "asinh:0", "asinh:-5", "asinh:NaN", "asinh:inf"} {
		_, err := transform.ParseRule(text)
		expect.Is(t, err, nets.ErrInvalid)
	}
}
