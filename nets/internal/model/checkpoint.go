package model

import (
	"encoding/json"
	"math"
	"time"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
)

// Unfinished marks a model as a checkpoint, and says where its run stood.
type Unfinished struct {
	Epochs int    `json:"epochs"` // of the whole run
	Done   int    `json:"done"`   // rows presented
	Sum    uint32 `json:"sum"`    // of the data and the settings
}

// Checkpoints tells the caller how one run is going.
type Checkpoints struct {
	schedule nets.Schedule
	run      Unfinished
	last     time.Time
}

// StartRun returns the rows that are done already: none, unless the model is a checkpoint, which must be of the
// same data and settings. The model is no longer a checkpoint afterwards.
func (c *Common) StartRun(data Input, schedule nets.Schedule, settings any) (_ *Checkpoints, done int, err error) {
	if schedule.Epochs > math.MaxInt/max(1, data.Len()) {
		return nil, 0, invalid.Errorf("%d epochs of %d rows pass the limit of %d rows in a run on a 32-bit target", schedule.Epochs, data.Len(), math.MaxInt)
	}
	k, was := &Checkpoints{schedule, Unfinished{Epochs: schedule.Epochs}, time.Now()}, c.Unfinished
	c.Unfinished = nil
	if was != nil || schedule.Checkpoint != nil {
		sum, err := data.checksum()
		if err != nil {
			return nil, 0, err
		}
		text, _ := json.Marshal([]any{settings, schedule.Epochs}) // settings are checked
		k.run.Sum = sum.After(append(text, '\n'), c.Scaling.Precise)
	}
	if was == nil {
		return k, 0, nil
	}
	if was.Sum != k.run.Sum || was.Done < 0 {
		return nil, 0, invalid.Errorf("the model is a checkpoint, and can only finish its own run: give the same data, and leave its settings as they are")
	}
	return k, was.Done, nil
}

// Pause reports progress, and hands over a checkpoint if one is due and the run is not over.
// Snapshot gives a model that shares nothing that will change, or nil.
func (k *Checkpoints) Pause(p nets.Progress, snapshot func(*Unfinished) (nets.Model, error)) error {
	if k.schedule.Progress != nil {
		k.schedule.Progress(p)
	}
	if k.schedule.Checkpoint == nil || p.Done >= p.Total || time.Since(k.last) < k.schedule.CheckpointEvery {
		return nil
	}
	m, err := snapshot(&Unfinished{k.run.Epochs, p.Done, k.run.Sum})
	if err == nil && m != nil {
		err = k.schedule.Checkpoint(m)
	}
	k.last = time.Now()
	return err
}

// StoredSchedule drops the parts of a schedule that belong to one call.
func StoredSchedule(s nets.Schedule) nets.Schedule {
	return nets.Schedule{Epochs: s.Epochs, Shuffle: s.Shuffle, Seed: s.Seed}
}
