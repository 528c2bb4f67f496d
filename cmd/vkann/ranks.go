package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/mpi"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/nets"
)

func (a *app) addMPIFlag(cmd *cobra.Command, what string) {
	cmd.Flags().BoolVar(&a.wantsMPI, "mpi", false, "under mpirun or srun, the ranks share "+what)
}

// join follows --mpi. Only rank 0 speaks from then on, but for a rank's device and its failure.
func (a *app) join() error {
	world, err := mpi.Join()
	if err != nil {
		return err
	}
	a.world.Store(world)
	a.console.Mute(!a.leads())
	if a.placement, err = mpi.Locate(world); err != nil {
		return err
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(1, runtime.GOMAXPROCS(0)/a.placement.Sharers))
	}
	a.console.Say("%s on %s", plural.Count(world.Size(), "rank", "ranks"), plural.Count(a.placement.Hosts, "host", "hosts"))
	return nil
}

// ranks is nil without --mpi.
func (a *app) ranks() nets.Ranks {
	if world := a.world.Load(); world != nil {
		return world
	}
	return nil
}

// leads is true of the process that writes a job's one result.
func (a *app) leads() bool { return a.ranks() == nil || a.ranks().Rank() == 0 }

func (p *prediction) warnOfIdleRanks() {
	if size := p.ranks().Size(); len(p.files) < size {
		p.console.Warn("%s deals out whole files, and %s for %d ranks", p.cmd.Name(), plural.Count(len(p.files), "file is too few", "files are too few"), size)
	}
}

// relayWarnings has rank 0 print those of the other ranks that it has not had itself.
func (a *app) relayWarnings(own []string) error {
	all, err := ranks.Gather(a.ranks(), own)
	for rank := 1; rank < len(all); rank++ {
		for _, warning := range all[rank] {
			if !slices.Contains(all[0], warning) {
				a.console.Warn("rank %d: %s", rank, warning)
			}
		}
	}
	return err
}

// announce prints a message from any rank, with its number.
func (a *app) announce(prefix, format string, args ...any) {
	if group := a.ranks(); group != nil {
		prefix += fmt.Sprintf("rank %d: ", group.Rank())
	}
	a.console.Announce(prefix+format, args...)
}

// leave ends the job. A failure ends every rank, since the others may be waiting for this one.
func (a *app) leave(status int) int {
	world := a.world.Load()
	switch {
	case world == nil:
	case status != 0:
		a.outputs.Discard()
		world.Abort(status)
	default:
		if err := world.Leave(); err != nil {
			a.announce("vkann: ", "%v", err)
			return exitFailed
		}
	}
	return status
}
