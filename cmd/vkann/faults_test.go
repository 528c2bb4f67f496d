//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

// process is the command on its own, after some words of shell.
func process(prelude, line string) (*exec.Cmd, *strings.Builder) {
	cmd, said := exec.Command("sh", "-c", prelude+` exec "$0" `+line, expect.Must(os.Executable())), new(strings.Builder)
	cmd.Env, cmd.Stderr = append(os.Environ(), "VKANN_TEST_AS_COMMAND=1"), said
	return cmd, said
}

func fails(t *testing.T, prelude, line, want string) {
	t.Helper()
	cmd, said := process(prelude, line)
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(said.String(), want) {
		t.Errorf("%s: %v: %s", line, cmd.ProcessState, said)
	}
}

// once sends a signal as soon as a file that matches has something in it.
func once(t *testing.T, cmd *exec.Cmd, pattern string, signal os.Signal) {
	t.Helper()
	expect.Must(0, cmd.Start())
	ended := make(chan bool, 1)
	go func() { ended <- cmd.Wait() == nil }()
	for len(ended) == 0 {
		for _, path := range expect.Must(filepath.Glob(pattern)) {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				_ = cmd.Process.Signal(signal)
				<-ended
				return
			}
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func TestWithoutALoader(t *testing.T) {
	enter(t, "")
	write("lib/libvulkan.so.1", "")
	write("lib/libvulkan.so", "")
	fails(t, "export LD_LIBRARY_PATH=lib;", "train fuzzyart --device vulkan -o m.bin p.png", "apt install libvulkan1")
	cmd, said := process("export LD_LIBRARY_PATH=lib;", "devices")
	if got, err := cmd.Output(); err != nil || !strings.Contains(string(got), "auto picks cpu") {
		t.Errorf("%v: %s%s", err, got, said)
	}
}

func TestAFullDiskLosesNoFile(t *testing.T) {
	enter(t, "cpu")
	write("long.csv", "depth,site\n"+strings.Repeat("1,a\n2,b\n", 5000))
	vkann(t, 0, "train knn --label site --k 1 -o m.bin t.csv")
	vkann(t, 0, "classify --model m.bin -o out.csv t.csv")
	before := snapshot()
	for _, line := range []string{
		"train knn --label site -o m.bin long.csv", "classify --model m.bin -o out.csv long.csv",
		"train mlp --label site --checkpoint m.bin --checkpoint-every 0s -o new.bin long.csv",
	} {
		fails(t, "ulimit -f 2;", line, "free some room")
	}
	says(t, exitFailed, "train knn --label site --k 1 -o /dev/full t.csv", "cannot write /dev/full: no space left on device; free some room")
	expect.Equal(t, snapshot(), before)
}

func TestAKillDuringSavingLeavesTheOldModel(t *testing.T) {
	enter(t, "cpu")
	vkann(t, 0, "train mlp --label site -o m.bin t.csv")
	before := read("m.bin")
	for range 20 { // until the kill comes in time
		cmd, _ := process("", "train mlp --label site --hidden 2000,2000 --epochs 1 -o m.bin t.csv")
		once(t, cmd, ".vkann-*", syscall.SIGKILL)
		vkann(t, 0, "inspect m.bin")
		if read("m.bin") == before {
			return
		}
		write("m.bin", before)
	}
	t.Error("no kill left the old model")
}

func TestCtrlCKeepsACheckpointThatFinishesTheRun(t *testing.T) {
	enter(t, "cpu")
	write("long.csv", "depth,site\n"+strings.Repeat("1,a\n2,b\n3,a\n", 1000))
	const train = "train mlp --label site --hidden 64,64 --epochs 100 --order file long.csv"
	cmd, said := process("", train+" --checkpoint c.bin --checkpoint-every 0s -o m.bin")
	once(t, cmd, "c.bin", os.Interrupt)
	if cmd.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(said.String(), "--resume c.bin finishes the run") || snapshot()["m.bin"] != "" {
		t.Fatalf("%v: %s", cmd.ProcessState, said)
	}
	says(t, exitFailed, "train mlp --resume c.bin -o m.bin long.csv --rate 0.5", "can only finish its own run")
	vkann(t, 0, train+" --checkpoint c.bin --resume c.bin -o m.bin")
	vkann(t, 0, train+" -o whole.bin")
	if read("m.bin") != read("whole.bin") {
		t.Error("the resumed run ends in another model")
	}
}
