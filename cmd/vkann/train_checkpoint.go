package main

import (
	"fmt"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/atomicfile"
	"github.com/vkann/vkann/nets"
)

func (t *training) planCheckpoints() error {
	switch {
	case t.checkpoint == "" && t.Given("checkpoint-every"):
		return usage.Errorf("--checkpoint-every needs --checkpoint FILE")
	case t.checkpoint == "":
		return nil
	case t.animated:
		return usage.Errorf("--checkpoint is for 'train %s'", t.kind.Name)
	case t.perClass > 0:
		return usage.Errorf("--checkpoint needs --sample all: sampling trains in several short runs")
	case !t.leads():
		return nil
	}
	t.Checkpoint = func(m nets.Model) error {
		if err := t.outputs.Save(t.checkpoint, m.Save); err != nil {
			return err
		}
		t.recoveryHint.Store(new(fmt.Sprintf("%s holds the last checkpoint: the same command with --resume %[1]s finishes the run.", t.checkpoint)))
		return nil
	}
	return nil
}

// claim lets the checkpoint be the model's own file too, which the finished model then replaces.
func (t *training) claim() (err error) {
	if !t.leads() {
		return nil
	}
	if t.output != "" {
		err = t.outputs.Claim(t.output, outputs.Model)
	}
	if err == nil && t.checkpoint != "" && atomicfile.Target(t.checkpoint) != atomicfile.Target(t.output) {
		err = t.outputs.Claim(t.checkpoint, outputs.Model)
	}
	return err
}
