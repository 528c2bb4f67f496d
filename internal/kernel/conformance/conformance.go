// Package conformance runs every kernel of a back end against cpuref. The tests and `vkann check` share
// the whole suite. The Vulkan back end runs the small cases on itself, before it first uses a kernel.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vkann/vkann/cpuref"
	"github.com/vkann/vkann/internal/kernel"
)

// Case is one comparison.
type Case struct {
	Name string
	run  func(t trial) error
}

// trial is one run of a case: the two back ends, and its random numbers.
type trial struct {
	ctx                context.Context
	backend, reference kernel.Backend
	random             *rand.Rand
}

// Cases lists the whole suite.
func Cases() []Case {
	return slices.Concat(reductionCases(), artCases(), somCases(), gemmCases(), matrixCases(), mlpCases(), smallNetCases(), searchCases(), parzenRegressionCases(), visionCases())
}

func sorted(cases []Case) []Case {
	return slices.SortedFunc(slices.Values(cases), func(a, b Case) int { return strings.Compare(a.Name, b.Name) })
}

// Run returns the first difference from the reference, or the back end's error.
func (c Case) Run(ctx context.Context, backend kernel.Backend) error {
	seed := fnv.New64a()
	seed.Write([]byte(c.Name))
	return c.run(trial{ctx, backend, cpuref.New(), rand.New(rand.NewPCG(seed.Sum64(), 0))})
}

// WithOtherValues returns the case with other random numbers.
func (c Case) WithOtherValues() Case { return Case{c.Name + ", again", c.run} }

// onBoth runs the same work on the back end and on the reference.
func onBoth[T any](t trial, work func(kernel.Backend) (T, error)) (got, want T, _ error) {
	got, gotErr := work(t.backend)
	want, wantErr := work(t.reference)
	return got, want, errors.Join(gotErr, wantErr)
}

// withKernel opens the same kernel on the back end and on the reference, runs the same work on each, and closes them.
func withKernel[K interface{ Close() }, T any](t trial, open func(kernel.Backend) (K, error), work func(K) (T, error)) (got, want T, _ error) {
	return onBoth(t, func(backend kernel.Backend) (none T, _ error) {
		opened, err := open(backend)
		if err != nil {
			return none, err
		}
		defer opened.Close()
		return work(opened)
	})
}

func alike[T any](what string, got, want []T, agree func(got, want T) bool) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !agree(got[i], want[i]) {
			return fmt.Errorf("%s: value %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
	return nil
}

func same[T comparable](what string, got, want []T) error {
	return alike(what, got, want, func(a, b T) bool { return a == b })
}

func near(got, want float32, tolerance float64) bool {
	return math.Abs(float64(got)-float64(want)) <= tolerance*max(1, math.Abs(float64(want)))
}

func allNear(what string, got, want []float32, tolerance float64) error {
	return alike(what, got, want, func(a, b float32) bool { return near(a, b, tolerance) })
}

// poisoned returns n values and a guard after them, all set to what no kernel writes.
func poisoned[T any](n int, poison T) []T { return slices.Repeat([]T{poison}, n+1) }
