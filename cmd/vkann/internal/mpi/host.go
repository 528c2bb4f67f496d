package mpi

import (
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
)

// Placement is where a rank stands among those on its host.
type Placement struct {
	// Turn counts the host's ranks before it.
	Turn int
	// Sharers counts the ranks that may run on its cores, itself included.
	Sharers int
	Hosts   int
}

type location struct {
	Host  string
	Cores []int // nil for any
}

// Locate is called by all ranks.
func Locate(group ranks.Group) (Placement, error) {
	host, _ := os.Hostname() // ranks without one count as neighbours
	all, err := ranks.Gather(group, location{host, allowedCores()})
	if err != nil {
		return Placement{}, err
	}
	return place(all, group.Rank()), nil
}

func place(all []location, rank int) (p Placement) {
	own, hosts := all[rank], map[string]bool{}
	for r, other := range all {
		if hosts[other.Host] = true; other.Host != own.Host {
			continue
		}
		if r < rank {
			p.Turn++
		}
		if own.Cores == nil || slices.ContainsFunc(other.Cores, func(core int) bool { return slices.Contains(own.Cores, core) }) {
			p.Sharers++
		}
	}
	p.Hosts = len(hosts)
	return p
}
