package onnx

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets/transform"
)

// This file applies and undoes transforms, in float64 as the library does. It uses Log, Exp and Sqrt alone, since runtimes have
// Asinh and Sinh only for float32, and ONNX has no log1p.

// eachFunction applies to every column of x the formula of its own transform. A formula is worked out for all the columns, and
// is given 1 in place of those that it is not for.
func (g *graph) eachFunction(x string, transforms []transform.Transform, formula func(f transform.Function, x, cofactors string) string) string {
	result := x
	for _, function := range []transform.Function{transform.Log, transform.Log1p, transform.Asinh} {
		chosen, cofactors := make([]bool, len(transforms)), slices.Repeat([]float64{1}, len(transforms))
		for j, t := range transforms {
			chosen[j] = t.Function == function
			if chosen[j] && function == transform.Asinh {
				cofactors[j] = t.Cofactor
			}
		}
		if !slices.Contains(chosen, true) {
			continue
		}
		flags, constants := g.flags(chosen), ""
		if function == transform.Asinh {
			constants = g.numbers(float64s, cofactors...)
		}
		result = g.apply("Where", flags, formula(function, g.apply("Where", flags, x, g.number(1)), constants), result)
	}
	return result
}

func (g *graph) number(v float64) string { return g.numbers(float64s, v) }

// smallArgument is the size below which two terms of a series are more exact than a logarithm or an exponential near 1.
const smallArgument = 1e-5

// nearZero gives x + c·x² where x is small, and elsewhere the result of the full formula.
func (g *graph) nearZero(x string, c float64, full string) string {
	series := g.apply("Add", x, g.apply("Mul", g.apply("Mul", x, x), g.number(c)))
	return g.apply("Where", g.apply("Less", g.apply("Abs", x), g.number(smallArgument)), series, full)
}

// transformed takes float64 values within their domains.
func (g *graph) transformed(x string, transforms []transform.Transform) string {
	return g.eachFunction(x, transforms, func(f transform.Function, x, cofactors string) string {
		switch f {
		case transform.Log:
			return g.apply("Log", x)
		case transform.Log1p:
			return g.nearZero(x, -0.5, g.apply("Log", g.apply("Add", x, g.number(1))))
		}
		x = g.apply("Div", x, cofactors) // and asinh x = sign(x)·ln(|x| + √(x² + 1))
		root := g.apply("Sqrt", g.apply("Add", g.apply("Mul", x, x), g.number(1)))
		return g.nearZero(x, 0, g.apply("Mul", g.apply("Sign", x), g.apply("Log", g.apply("Add", g.apply("Abs", x), root))))
	})
}

// inverted undoes transformed.
func (g *graph) inverted(y string, transforms []transform.Transform) string {
	return g.eachFunction(y, transforms, func(f transform.Function, y, cofactors string) string {
		grown := g.apply("Exp", y)
		switch f {
		case transform.Log:
			return grown
		case transform.Log1p:
			return g.nearZero(y, 0.5, g.apply("Sub", grown, g.number(1)))
		}
		sinh := g.apply("Mul", g.apply("Sub", grown, g.apply("Exp", g.apply("Neg", y))), g.number(0.5))
		return g.apply("Mul", g.nearZero(y, 0, sinh), cofactors)
	})
}

// refused tells which features are present and lie outside their domains. It is empty if every domain has all numbers.
// As in the library, a value is judged by its float32.
func (g *graph) refused(features, present string, transforms []transform.Transform) string {
	var bounds []float64
	for _, t := range transforms {
		bounds = append(bounds, t.Bound())
	}
	if !slices.ContainsFunc(bounds, func(bound float64) bool { return !math.IsInf(bound, -1) }) {
		return ""
	}
	return g.apply("And", present, g.apply("Not", g.apply("Greater", g.cast(features, float32s), g.numbers(float32s, bounds...))))
}
