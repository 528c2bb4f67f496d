// Package conformance runs every kernel of a back end against cpuref. The tests
// and `vkann check` share it.
package conformance

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/vkann/vkann/cpuref"
	"github.com/vkann/vkann/internal/kernel"
)

// Case is one comparison.
type Case struct {
	Name string
	run  func(t trial) error
}

// trial is what a case works with.
type trial struct {
	ctx                context.Context
	backend, reference kernel.Backend
	random             *rand.Rand
}

// Cases lists the whole suite.
func Cases() []Case { return slices.Concat(reductionCases(), artCases(), somCases()) }

// Run returns the first difference from the reference, or the back end's error.
func (c Case) Run(ctx context.Context, backend kernel.Backend) error {
	seed := fnv.New64a()
	seed.Write([]byte(c.Name))
	return c.run(trial{ctx, backend, cpuref.New(), rand.New(rand.NewPCG(seed.Sum64(), 0))})
}

func same[T comparable](what string, got, want []T) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("%s: value %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
	return nil
}

// poisoned returns n values and a guard after them, all set to what no kernel writes.
func poisoned[T any](n int, poison T) []T { return slices.Repeat([]T{poison}, n+1) }
