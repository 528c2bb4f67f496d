// Package cpu is the back end for machines without a GPU. It uses every core.
package cpu

import (
	"fmt"
	"runtime"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

type backend struct{ clock *kernel.Clock }

// New returns the back end.
func New() kernel.Backend { return backend{new(kernel.Clock)} }

func (backend) Name() string {
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		return fmt.Sprintf("cpu (%d cores, %s)", cores, simd.Instructions)
	}
	return fmt.Sprintf("cpu (1 core, %s)", simd.Instructions)
}

func (b backend) Clock() *kernel.Clock { return b.clock }

func (backend) Close() error { return nil }
