package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

// session is a running command, whose input stays open.
type session struct {
	t      *testing.T
	in     *io.PipeWriter
	lines  chan string
	status chan int
	stop   func()
	said   *strings.Builder // to be read once it has ended
}

func startSession(t *testing.T, line string) session {
	ctx, stop := context.WithCancel(t.Context())
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	s := session{t, in, make(chan string, 100), make(chan int, 1), stop, new(strings.Builder)}
	t.Cleanup(func() { _ = in.Close() })
	go func() {
		s.status <- run(ctx, strings.Fields(line), stdin, stdout, s.said)
		_ = stdout.Close()
	}()
	go func() {
		defer close(s.lines)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			s.lines <- lines.Text()
		}
	}()
	return s
}

// send writes each line on its own, and waits for the answers without sending more.
func (s session) send(text string, answers ...string) {
	s.t.Helper()
	for line := range strings.Lines(text) {
		expect.Must(io.WriteString(s.in, line))
		time.Sleep(25 * time.Millisecond) // so that it is read before the next
	}
	for _, want := range answers {
		select {
		case got := <-s.lines:
			expect.Equal(s.t, got, want)
		case <-time.After(time.Minute):
			s.t.Fatalf("no answer to %q", text)
		}
	}
}

// awaitAnswers waits until the output that is being written has that many lines.
func awaitAnswers(t *testing.T, lines int) {
	t.Helper()
	await(t, "the answers", func() bool {
		return slices.ContainsFunc(expect.Must(filepath.Glob(".vkann-*.tmp")), func(path string) bool {
			text, _ := os.ReadFile(path)
			return strings.Count(string(text), "\n") == lines
		})
	})
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (s session) end() int {
	expect.Must(0, s.in.Close())
	return <-s.status
}

func TestALiveStreamIsAnsweredRowByRow(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", "when,depth,flow,site\nmon,0,0,dry\ntue,8,8,wet\n")
		vkann(t, 0, "train knn --k 1 --label site --ignore when -o m.bin t.csv")
		for _, c := range [][2]string{
			{"flow,depth\n7,7\n", "1,1\n"},
			{"wed,7,7,x\n", "thu,1,1,x\n"}, // as tail gives it
			{"Station 12\r\n\r\nwhen;depth;flow\r\nwed;7,5;7\r\n", "thu;0,5;1\r\n"},
			{"7 7\n", "1 1\n"},
		} {
			s := startSession(t, "classify --model m.bin -")
			s.send(c[0], "label,confidence", "wet,1")
			s.send(c[1][:2])
			s.send(c[1][2:], "dry,1")
			expect.Equal(t, s.end(), 0)
		}
		s := startSession(t, "neighbors --model m.bin -")
		s.send("8,8\n", "query,rank,row,distance", "0,0,1,0")
		expect.Equal(t, s.end(), 0)
	})
}

func TestLearnKeepsTheModelUpToDate(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		vkann(t, 0, "train fuzzyart --vigilance 0.75 --label site -o m.bin t.csv")
		write("more.csv", "depth,site\n4,mid\n5,mid\n")
		vkann(t, 0, "train fuzzyart --resume m.bin -o resumed.bin more.csv")
		before := read("m.bin")

		s := startSession(t, "classify --learn --save-every 10ms --model m.bin -")
		s.send("depth,site\n4,mid\n", "category,match,label", "-1,0,")
		await(t, "the model to be written while the stream is idle", func() bool { return read("m.bin") != before })
		expect.Equal(t, s.end(), 0)

		s = startSession(t, "classify --learn --save-every 1h --model m.bin -")
		s.send("5,mid\n", "category,match,label", "2,0.875,mid")
		s.stop()
		expect.Equal(t, <-s.status, exitInterrupted)
		want, _ := vkann(t, 0, "inspect resumed.bin")
		prints(t, "inspect m.bin", want)
	})
}

func TestLearnForEachKind(t *testing.T) {
	enter(t, "cpu")
	write("more.csv", "depth,site\n30,far\nNA,far\n31,far\n")
	for kind, want := range map[string]string{
		"artmap --range 0:32": "label,confidence\n'=2+2,0.3125\n,\nfar,0.96875\n",
		"knn --k 1":           "label,confidence\n'=2+2,1\n,\nfar,1\n",
		"parzen --sigma 0.1":  "label,confidence\n'=2+2,1\n,\nfar,1\n",
		"som --grid 1x1 --scale none --clusters 1": "unit,x,y,distance,label,cluster\n0,0,0,27,-1,0\n,,,,,\n0,0,0,27.73,-1,0\n",
	} {
		vkann(t, 0, "train "+kind+" --label site -o m.bin t.csv")
		prints(t, "classify --learn --missing skip --model m.bin more.csv", want)
		contains(t, "inspect m.bin", "3: -1, =2+2, far")
	}
	write("flow.csv", "depth,flow\n0,10\n8,20\n")
	write("more.csv", "depth,flow\n5,70\n5,80\n")
	vkann(t, 0, "train knn --k 1 --target flow -o m.bin flow.csv")
	prints(t, "classify --learn --model m.bin more.csv", "flow\n20\n70\n")
	says(t, exitFailed, "classify --learn --model m.bin -", "it has no labels or targets to learn from")

	vkann(t, 0, "train knn --k 1 --label site -o m.bin t.csv")
	before := read("m.bin")
	says(t, exitFailed, "classify --learn --model m.bin -", "it has no labels or targets to learn from")
	says(t, exitUsage, "classify --learn --model m.bin -o r.npy t.csv", "--learn prints CSV")
	says(t, exitUsage, "classify --learn --model m.bin p.png", "rows of tables")
	expect.Equal(t, read("m.bin"), before)
	vkann(t, 0, "train mlp --epochs 1 --label site -o m.bin t.csv")
	says(t, exitUsage, "classify --learn --model m.bin t.csv", "m.bin is a mlp model")
}
