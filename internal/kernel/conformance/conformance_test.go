package conformance

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/cpu"
	"github.com/vkann/vkann/internal/kernel"
)

func runAll(t *testing.T, backend kernel.Backend, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			expect.Equal(t, c.Run(t.Context(), backend), nil)
		})
	}
}

func TestCPU(t *testing.T) { runAll(t, cpu.New(), Cases()) }

// newestWins breaks ties the wrong way, and is otherwise right.
type newestWins struct{ kernel.Backend }

func (b newestWins) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	reversed := slices.Clone(values)
	slices.Reverse(reversed)
	found, err := b.Backend.Min(ctx, reversed)
	found.Index = uint32(len(values)) - 1 - found.Index
	return found, err
}

type reversedClassifier struct {
	kernel.ARTClassifier
	last int32
}

func (b newestWins) NewARTClassifier(config kernel.ARTConfig, boxes kernel.Boxes) (kernel.ARTClassifier, error) {
	var reversed kernel.Boxes
	for j := range slices.Backward(boxes.Labels) {
		low, high := boxes.Corners(j, config.Stride())
		reversed.Append(low, high, 0)
	}
	classifier, err := b.Backend.NewARTClassifier(config, reversed)
	return reversedClassifier{classifier, int32(boxes.Len() - 1)}, err
}

func (c reversedClassifier) Classify(ctx context.Context, patterns kernel.Input[int32], matches []kernel.Match, pending *kernel.Pending) error {
	err := c.ARTClassifier.Classify(ctx, patterns, matches, pending)
	for i, match := range matches {
		if match != kernel.NoMatch {
			matches[i].Category = c.last - match.Category
		}
	}
	return err
}

func TestTheSuiteCatchesAWrongTie(t *testing.T) {
	for _, name := range []string{"reduce/min and max", "art/classify/pixels and ties", "art/classify/wide"} {
		c := Cases()[slices.IndexFunc(Cases(), func(c Case) bool { return c.Name == name })]
		if c.Run(t.Context(), newestWins{cpu.New()}) == nil {
			t.Errorf("%s passed", name)
		}
	}
}

// The shapes fall on both sides of every size at which the cpu back end changes its method.
func TestRandomSearchesAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	about := func(most int) int { return 1 + int(math.Pow(float64(most), random.Float64())) }
	for i := range 60 {
		c := nearestWorstCases[i%len(nearestWorstCases)]
		c.rows, c.features, c.queries = 20*about(100), about(80)-1, about(100)
		c.k = about(c.rows) - 1
		name := fmt.Sprintf("%s: %d of %d x %d, for %d", c.name, c.k, c.rows, c.features, c.queries)
		runAll(t, cpu.New(), []Case{{name, c.check}, {name + ", as a map", c.asMap(kernel.Metric(i / 10 % 2))}})
	}
}
