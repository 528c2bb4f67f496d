// Package machine tells what the host has.
package machine

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Memory is the least of the machine's bytes and those that its container or batch job may use.
var Memory = sync.OnceValue(func() float64 {
	least := math.Inf(1)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = min(least, float64(bytes))
		}
	}
	return least
})
