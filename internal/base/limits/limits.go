// Package limits holds the sizes that are checked before anything is allocated.
// docs/input.md states them.
package limits

const (
	// Columns bounds a table's columns and a pattern's features.
	Columns = 1 << 20
	// Categories bounds the values of a categorical column.
	Categories = 1000
	// LineBytes bounds one record of a text file.
	LineBytes = 64 << 20
	// WorkbookBytes bounds what an .xlsx file unpacks to.
	WorkbookBytes = 1 << 30
	// Pixels bounds one picture.
	Pixels = 1 << 28
	// StripPixels is about how many pixels of a picture are turned into features at once.
	StripPixels = 1 << 18
	// TrainingValues bounds the rows × features held in memory for training.
	TrainingValues = 1 << 32
	// ModelBytes bounds a model file.
	ModelBytes = 8 << 30
)
