package kernel

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/kernel/lattice"
)

// SOMConfig describes a map.
type SOMConfig struct {
	lattice.Lattice
	Features int
	Metric   Metric
	Box      bool // in place of a Gaussian neighbourhood
}

// Stride is the length of a pattern or a unit: the features, then zeros up to a multiple of 4.
func (c SOMConfig) Stride() int { return Stride(c.Features) }

// Cell is the length of a unit's sums: of its patterns, then their count, with gaps each feature's own count, and then zeros.
func (c SOMConfig) Cell(gaps bool) int {
	if gaps {
		return Stride(2*c.Features + 1)
	}
	return Stride(c.Features + 1)
}

// Where a Gaussian exp(−e) is cut off, as values of e.
const (
	// OnlineCutoff is at 6 radii, where a step no longer moves a float32.
	OnlineCutoff = 18
	// BatchCutoff is where float64 gives zero: in a ratio, even the least weight can decide.
	BatchCutoff = 745
	// EmptyCutoff is where Σh counts as zero, a little before float64 loses digits.
	EmptyCutoff = 700
)

// Neighborhood is h for one radius, as a factor for each axis. Within reach,
// h = exp(−HalfDecay·halves² − RowDecay·rows²), and beyond it h = 0.
type Neighborhood struct {
	HalfReach, RowReach int
	HalfDecay, RowDecay float64
}

// Neighborhood works out h for a radius, with a Gaussian cut at cutoff.
func (c SOMConfig) Neighborhood(radius, cutoff float64) (n Neighborhood) {
	reach := radius + BoxSlack
	if !c.Box {
		reach = radius * math.Sqrt(2*cutoff)
		decay := 1 / max(2*radius*radius, 1e-6) // any smaller radius reaches only the winner
		n.HalfDecay, n.RowDecay = decay/4, decay*c.RowStep()*c.RowStep()
	}
	n.HalfReach, n.RowReach = int(min(2*reach, float64(2*c.Width))), int(min(reach/c.RowStep(), float64(c.Height)))
	return n
}

// BoxSlack keeps a radius that should be whole from rounding to just under it.
const BoxSlack = 1e-9

// ColumnReach covers HalfReach, whichever way the two rows are shifted.
func (n Neighborhood) ColumnReach() int { return (n.HalfReach + 1) / 2 }

// Gap stands for a feature that a pattern lacks, since a shader cannot count on NaN. A pattern has at least one other.
// Its sum of squared or absolute differences is over the features present, times Features/present, and only they are
// learned: a batch gives each feature Σhx/Σh over the patterns that have it.
const Gap = math.MaxFloat32

// LeastPresent is the share of a unit's Σh at or below which a feature counts as absent, and keeps its weight.
const LeastPresent = 0x1p-40

// Nearest is a pattern's best unit with its distance, and its second best or −1.
type Nearest struct {
	Unit, RunnerUp int32
	Distance       float32
}

// SOMStep is the schedule's values for one pattern.
type SOMStep struct{ Rate, Radius float64 }

// SOM holds a map's weights. The same calls on the same device give the same bits.
// Search and Batch order the units as an [Index] does; for Cosine, by directions that are rounded to float32.
// Online, whose weights are rounded at every step, compares float32 distances.
type SOM interface {
	// SetGaps says whether the patterns of later calls may hold Gap. It is not for Cosine.
	SetGaps(bool)
	// Search finds each pattern's best two units. With winnersOnly it may give −1 for the second, if that saves time.
	Search(ctx context.Context, patterns Input[float32], winnersOnly bool, found []Nearest) error
	// Online presents one pattern for each step: w += rate·h·(x − w).
	Online(ctx context.Context, patterns Input[float32], steps []SOMStep) error
	// Batch runs an epoch for each radius: w = Σhx/Σh, where Σh is not zero. It calls done after each.
	Batch(ctx context.Context, patterns Input[float32], radii []float64, done func() error) error
	// Hits gives the number of patterns that each unit won in the epoch that just ended. Only Batch's done may call it.
	Hits() ([]int, error)
	// AddSums and Update are the two halves of a batch epoch, for patterns that come in parts. AddSums adds one or more
	// patterns to their winners' cells, and Update sets the weights from all the cells.
	AddSums(ctx context.Context, patterns []float32, sums []float64) error
	Update(ctx context.Context, sums []float64, radius float64) error
	// Revisit promises that each of the next epochs has a radius of 0, and gives AddSums the same patterns in the same order.
	// The kernel may keep up to some bytes of what it learns about them, to save time. Revisit(0, 0) ends the promise.
	Revisit(patterns int, bytes int64)
	Weights() ([]float32, error)
	Close()
}
