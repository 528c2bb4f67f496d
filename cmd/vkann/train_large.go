package main

import (
	"github.com/docker/go-units"

	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
)

// addLargeDataFlags hides those that the kind refuses, so that it can give the reason.
func (t *training) addLargeDataFlags() {
	flags := t.cmd.Flags()
	flags.StringVar(&t.memory, "memory", "", "hold about `SIZE` of the rows, such as 64M or 8G, and read them again for each epoch")
	t.addMPIFlag(t.cmd, "the rows, and rank 0 writes the model")
	flags.Lookup("memory").Hidden, flags.Lookup("mpi").Hidden = t.kind.Schedule == nil, t.kind.Serial != ""
}

// planLargeData follows prepare.
func (t *training) planLargeData() (err error) {
	const leastMemory = 1 << 10
	t.Shared, t.Input.Ranks = t.wantsMPI, t.ranks()
	if t.Given("memory") {
		if t.Input.Memory, err = units.RAMInBytes(t.memory); err != nil || t.Input.Memory < leastMemory {
			return usage.Errorf("--memory %.40q: want a size with its unit, such as 64M or 8G", t.memory)
		}
	}
	switch {
	case t.Shared && t.kind.Serial != "":
		return usage.Errorf("--mpi cannot split the training of %s: %s; it is for som, kmeans and mlp", t.kind.Name, t.kind.Serial)
	case t.Given("memory") && t.kind.Schedule == nil:
		return usage.Errorf("--memory cannot bound %s: %s; --sample N keeps fewer", t.kind.Name, kinds.OnlyKeepsRows)
	case t.streams() && t.Given("sample") && t.sample != "all":
		return usage.Errorf("--memory and --mpi train on every row: leave out --sample")
	}
	return nil
}

func (t *training) streams() bool { return t.Shared || t.Input.Memory > 0 }
