package main

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestAnInputIsKeptUnderEveryName(t *testing.T) {
	enterWithModels(t)
	expect.Must(0, os.Symlink("t.csv", "link.csv"))
	expect.Must(0, os.Symlink(".", "here"))
	expect.Must(0, os.Symlink("new.png", "dangling.png"))
	before := snapshot()
	for _, line := range []string{"-o link.csv t.csv", "-o t.csv link.csv", "-o here/t.csv t.csv", "-o here/map.bin t.csv"} {
		says(t, exitFailed, "classify --force --model map.bin "+line, "is an input")
	}
	fails(t, "", "classify --force --model map.bin -o t.csv - <t.csv", "is an input")
	says(t, exitFailed, "classify --model pixels.bin -o here/new.png --redraw dangling.png p.png", "two outputs")
	expect.Equal(t, snapshot(), before)
}

func TestPipesAndDescriptorsAreWrittenDirectly(t *testing.T) {
	enterWithModels(t)
	want, _ := vkann(t, 0, "classify --model map.bin t.csv")
	write("log", "before\n")
	cmd, said := process("", "classify --model map.bin -o /dev/stdout t.csv >>log")
	if err := cmd.Run(); err != nil || read("log") != "before\n"+want {
		t.Errorf("%v: %s: %q", err, said, read("log"))
	}
	for _, name := range []string{"pipe", "pipe.npy"} {
		expect.Must(0, syscall.Mkfifo(name, 0o600))
	}
	got := make(chan string)
	go func() { got <- read("pipe") }()
	vkann(t, 0, "classify --model map.bin -o pipe t.csv")
	expect.Equal(t, <-got, want)
	says(t, exitFailed, "classify --model map.bin -o pipe.npy t.csv", "needs a file")
}

func TestAClosedPipeLeavesNoTemporaryFile(t *testing.T) {
	enterWithModels(t)
	before := snapshot()
	reader, writer, err := os.Pipe()
	expect.Must(0, err)
	expect.Must(0, reader.Close())
	defer writer.Close()
	cmd, said := process("", "track --model ball.bin --marked - -o rows.csv p.png")
	cmd.Stdout = writer
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() != exitPipeClosed || strings.Contains(said.String(), "vkann:") {
		t.Errorf("%v: %s", cmd.ProcessState, said)
	}
	expect.Equal(t, snapshot(), before)
}

func TestASignalKeepsTheTrackSoFarAndNoTemporaryFile(t *testing.T) {
	enterWithModels(t)
	// If the tests run under nohup, a child ignores SIGHUP as they do, unless they catch it.
	_, stop := signal.NotifyContext(t.Context(), syscall.SIGHUP)
	defer stop()
	for _, c := range []struct {
		prelude string
		signal  syscall.Signal
		status  int
	}{{"", syscall.SIGHUP, exitInterrupted}, {"", syscall.SIGTERM, exitInterrupted}, {"trap '' HUP;", syscall.SIGHUP, 0}} {
		write("rows.csv", "")
		before := snapshot()
		cmd, said := process(c.prelude, "track --model ball.bin --size 1x1 -o rows.csv -")
		feed := expect.Must(cmd.StdinPipe())
		expect.Must(0, cmd.Start())
		expect.Must(io.WriteString(feed, "rgb"))
		awaitAnswers(t, 2)
		expect.Must(0, cmd.Process.Signal(c.signal))
		if c.status == 0 { // as under nohup
			time.Sleep(50 * time.Millisecond)
			expect.Must(0, feed.Close())
		}
		_ = cmd.Wait()
		if cmd.ProcessState.ExitCode() != c.status || len(snapshot()) != len(before) || strings.Count(read("rows.csv"), "\n") != 2 {
			t.Errorf("%v: %v, %d files: %s", c, cmd.ProcessState, len(snapshot()), said)
		}
	}
}

func TestAResultIsKnownThroughALink(t *testing.T) {
	enterWithModels(t)
	expect.Must(0, os.Symlink("out.csv", "link.csv"))
	vkann(t, 0, "classify --model map.bin -o link.csv t.csv")
	vkann(t, 0, "classify --model net.bin -o out.csv t.csv")
	vkann(t, 0, "classify --model near.bin -o link.csv t.csv")
	expect.Equal(t, []string{expect.Must(os.Readlink("link.csv")), read("out.csv")}, []string{"out.csv", "label,confidence\n-1,1\n-1,1\n'=2+2,1\n"})
}

func TestANamedPipeIsAStreamAndARedirectedFileIsNot(t *testing.T) {
	enterWithModels(t)
	write("bad.csv", manyRows+"oops\n")
	before := snapshot()
	fails(t, "", "classify --learn --model near.bin -o out.csv - <bad.csv", "standard input: line")
	expect.Equal(t, snapshot(), before)
	expect.Must(0, syscall.Mkfifo("pipe", 0o600))
	go write("pipe", read("bad.csv"))
	says(t, exitFailed, "classify --model near.bin -o out.csv pipe", "wrote out.csv, with the answers so far")
}
