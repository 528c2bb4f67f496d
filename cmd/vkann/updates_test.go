package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/knn"
	"github.com/vkann/vkann/nets/models"
)

func rowsKept(model string) int { return expect.Must(models.LoadFile(model)).(*knn.Model).Len() }

func TestAModelThatHasChangedIsNotReplacedAndNeitherLosesItsWork(t *testing.T) {
	for _, line := range []string{"classify --learn --force --model near.bin -", "train knn --force --resume near.bin -o near.bin -"} {
		enterWithModels(t)
		t.Setenv("VKANN_CACHE", "off")
		s := startSession(t, line)
		s.send("depth,site\n4,x\n")
		write("same.csv", "depth,site\n4,x\n")
		vkann(t, 0, "classify --learn --model near.bin same.csv")
		expect.Equal(t, []int{s.end(), rowsKept("near.bin"), rowsKept("near-kept.bin")}, []int{exitFailed, 4, 4})
		mustMatch(t, s.said.String(), "near.bin has changed since .* is in near-kept.bin")
	}
}

func TestALiveLearnerStopsWhenItsModelIsWrittenByAnother(t *testing.T) {
	enterWithModels(t)
	for i, flag := range []string{"--save-every 1ms", "--save-every 1h"} {
		s := startSession(t, "classify --learn --model near.bin - "+flag)
		s.send("depth,site\n")
		vkann(t, 0, "train knn --k 1 --label site -o near.bin t.csv"+strings.Repeat(" t.csv", 1+i))
		s.send("0,x\n", "label,confidence", "-1,1")
		if i == 1 {
			s.stop()
		}
		kept := []string{"near-kept.bin", "near-kept-2.bin"}[i]
		expect.Equal(t, []int{<-s.status, rowsKept("near.bin"), rowsKept(kept)}, []int{[]int{exitFailed, exitInterrupted}[i], 6 + 3*i, 4 + 3*i})
		expect.Equal(t, strings.Count(s.said.String(), "is in "+kept), 1)
	}
}

func TestCommandsThatRaceLoseNoRowsWithStatusZero(t *testing.T) {
	enterWithModels(t)
	var racers sync.WaitGroup
	var won, lost atomic.Int32
	for range 8 {
		racers.Go(func() {
			for range 10 {
				if run(t.Context(), strings.Fields("classify --learn --model near.bin t.csv"), nil, io.Discard, io.Discard) == 0 {
					won.Add(1)
				} else {
					lost.Add(1)
				}
			}
		})
	}
	racers.Wait()
	expect.Equal(t, []int{rowsKept("near.bin"), len(expect.Must(filepath.Glob("near-kept*"))), len(expect.Must(filepath.Glob(".vkann*")))},
		[]int{3 + 3*int(won.Load()), int(lost.Load()), 0})
}

const longRun = "train mlp --label site --checkpoint-every 0s --checkpoint run.bin t.csv --epochs 10000000 -o m.bin"

// startLongRun returns once the run has written a checkpoint.
func startLongRun(t *testing.T) (interrupt func(), status <-chan int, said *strings.Builder) {
	ctx, interrupt := context.WithCancel(t.Context())
	ended, said := make(chan int, 1), new(strings.Builder)
	go func() { ended <- run(ctx, strings.Fields(longRun), nil, io.Discard, said) }()
	await(t, "a checkpoint", func() bool {
		_, err := os.Stat("run.bin")
		return err == nil
	})
	return interrupt, ended, said
}

func TestAnUnfinishedCheckpointIsReplacedOnlyByItsOwnRun(t *testing.T) {
	enterWithModels(t)
	interrupt, status, _ := startLongRun(t)
	interrupt()
	expect.Equal(t, <-status, exitInterrupted)
	for _, line := range []string{
		longRun, longRun + " --force", longRun + " --resume net.bin", "train som --label site -o run.bin t.csv",
		"tune knn --label site --try k=1/2 -o run.bin t.csv", "classify --force --model net.bin -o run.bin t.csv",
	} {
		refused(t, line, "run.bin is the checkpoint of an unfinished run: finish that with --resume run.bin")
	}
}

func TestTheCheckpointOfAFinishedRunIsReplaced(t *testing.T) {
	enter(t, "cpu")
	const line = "train mlp --label site --checkpoint-every 0s t.csv -o m.bin --epochs "
	for epochs := 3; epochs <= 4; epochs++ {
		vkann(t, 0, fmt.Sprint(line, epochs, " --checkpoint run.bin"))
	}
	write("other.bin", read("run.bin"))
	refused(t, line+"5 --checkpoint other.bin", "unfinished run")
	vkann(t, 0, line+"4 --checkpoint other.bin --resume other.bin")
	vkann(t, 0, line+"5 --checkpoint other.bin")
	vkann(t, 0, line+"5 --checkpoint m.bin")
	expect.Equal(t, expect.Must(models.IsCheckpointFile("m.bin")), false)
}

func TestARunStopsWhenItsCheckpointIsWrittenByAnother(t *testing.T) {
	enterWithModels(t)
	interrupt, status, said := startLongRun(t)
	defer interrupt()
	await(t, "the run to stop", func() bool {
		write("next.bin", read("net.bin"))
		expect.Must(0, os.Rename("next.bin", "run.bin"))
		return len(status) > 0
	})
	expect.Equal(t, []any{<-status, expect.Must(models.IsCheckpointFile("run-kept.bin"))}, []any{exitFailed, true})
	mustMatch(t, said.String(), "run.bin has changed since .* is in run-kept.bin\n$")
}

func TestAModelReplacesNoDamagedModel(t *testing.T) {
	enterWithModels(t)
	editInPlace("net.bin")
	refused(t, "train som --label site -o net.bin t.csv", "net.bin exists and is not a model that this vkann can read: choose another name, or give --force")
	vkann(t, 0, "train som --label site --force -o net.bin t.csv")
}
