// Package cpu is the back end for machines without a GPU. It uses every core.
package cpu

import (
	"fmt"
	"runtime"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

type backend struct{}

// New returns the back end.
func New() kernel.Backend { return backend{} }

func (backend) Name() string {
	return fmt.Sprintf("cpu (%d cores, %s)", runtime.GOMAXPROCS(0), simd.Instructions)
}

func (backend) Close() error { return nil }
