// Package seeded draws random orders and values that a seed fixes for good.
package seeded

import (
	"math/bits"
	"math/rand/v2"
)

// Shuffle puts rows in the order for one epoch. It uses only PCG's raw output,
// which is fixed, so a seed gives the same model under every release of Go.
func Shuffle[T any](rows []T, seed uint64, epoch int) {
	source := rand.NewPCG(seed, uint64(epoch))
	for i := len(rows) - 1; i > 0; i-- {
		j, _ := bits.Mul64(source.Uint64(), uint64(i+1))
		rows[i], rows[j] = rows[j], rows[i]
	}
}

// Uniform returns a source of values from −1 to 1, as fixed as [Shuffle]. Each stream has its own.
func Uniform(seed uint64, stream int) func() float64 {
	source := rand.NewPCG(^seed, uint64(stream)*0x9e3779b97f4a7c15)
	return func() float64 { return float64(source.Uint64()>>11)/(1<<52) - 1 }
}

// Sequence returns 0 to n−1.
func Sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}
