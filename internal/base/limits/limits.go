// Package limits holds the sizes that are checked before anything is allocated.
// docs/input.md states them.
package limits

import (
	"math"
	"math/bits"
)

const (
	// Bytes bounds anything held in one piece, to a quarter of the address space: 1 GiB on a 32-bit target.
	Bytes = 1 << (addressBits - 2)
	// Columns bounds a table's columns and a pattern's features.
	Columns = 1 << 20
	// Categories bounds the values of a categorical column.
	Categories = 1000
	// LineBytes bounds one record of a text file.
	LineBytes = 64 << 20
	// WorkbookBytes bounds what an .xlsx file unpacks to.
	WorkbookBytes = 1 << 30
	// Pixels bounds one picture.
	Pixels = min(1<<28, Bytes/16)
	// StripPixels is about how many pixels of a picture are turned into features at once.
	StripPixels = 1 << 18
	// TrainingValues bounds the rows × features held in memory for training.
	TrainingValues = min(1<<32, Bytes/4)
	// Weights bounds those of a map, or of all the MLPs in training.
	Weights = min(1<<28, Bytes/16)
	// ModelBytes bounds a model file.
	ModelBytes = min(LargestModelBytes, Bytes)
	// LargestModelBytes bounds a model file on any target.
	LargestModelBytes = 8 << 30
)

// Product multiplies sizes, and gives the largest int in place of an overflow, which is near where an int has 32 bits.
func Product(sizes ...int) int {
	product := uint(1)
	for _, size := range sizes {
		high, low := bits.Mul(product, uint(size))
		if product = min(low, math.MaxInt); high != 0 {
			product = math.MaxInt
		}
	}
	return int(product)
}
