package transform

import "math"

// These functions take a fraction of the time of package math's, which counts for a table of 10⁸ values. They have 13 good digits
// or more. Each product is converted, which forbids fusing, so that processors with and without a fused multiply-add round alike.

// tableBits is how many bits of a number's fraction choose its entry in logTable. What is left is within a share of nearZero.
const tableBits, nearZero = 7, 1.0 / (2 << tableBits)

// logTable has ln c and 1/c, for c = 1 + i/2^tableBits.
var logTable = func() (table [1 << tableBits]struct{ log, inverse float64 }) {
	for i := range table {
		c := 1 + float64(i)/float64(len(table))
		table[i].log, table[i].inverse = math.Log(c), 1/c
	}
	return table
}()

// ln splits x into 2^k·c·(1 + r), for the nearest c in the table, and adds the logarithms of the three.
func ln(x float64) float64 {
	const fractionBits, bias, droppedBits = 52, 1023, 52 - tableBits
	if !(x >= 1e-300 && x <= 1e300) {
		return math.Log(x)
	}
	bits := math.Float64bits(x)
	nearest := (bits + 1<<(droppedBits-1)) >> droppedBits
	k, entry := int64(nearest>>tableBits)-bias, &logTable[nearest%(1<<tableBits)]
	power := uint64(k) << fractionBits
	r := float64((math.Float64frombits(bits-power) - math.Float64frombits(nearest<<droppedBits-power)) * entry.inverse)
	return (float64(float64(k)*math.Ln2) + entry.log) + log1pSeries(r)
}

// log1pSeries is ln(1 + r) to its sixth term, for |r| ≤ nearZero.
func log1pSeries(r float64) float64 {
	square := float64(r * r)
	late := (-1.0/4 + float64(r*(1.0/5))) - float64(square*(1.0/6))
	return r + float64(square*((-1.0/2+float64(r*(1.0/3)))+float64(square*late)))
}

func log1p(x float64) float64 {
	if math.Abs(x) < nearZero {
		return log1pSeries(x)
	}
	return ln(1 + x)
}

// asinh is ln(x + √(x² + 1)) for x ≥ 0, and is odd.
func asinh(x float64) float64 {
	size, square := math.Abs(x), float64(x*x)
	switch {
	case size < nearZero:
		return x + float64(float64(x*square)*(-1.0/6+float64(square*(3.0/40))))
	case size < 1e150:
		return math.Copysign(ln(size+math.Sqrt(square+1)), x)
	}
	return math.Asinh(x)
}
