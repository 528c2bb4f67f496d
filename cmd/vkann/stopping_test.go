package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/vkann/vkann/internal/base/expect"
)

// manyRows is more than one batch.
var manyRows = "depth,site\n" + strings.Repeat("8,"+strings.Repeat("x", 1000)+"\n", 3000)

// answersIn counts the rows of a result, in any format.
func answersIn(name string) (rows int) {
	switch text := read(name); {
	case strings.HasSuffix(name, ".npy"):
		_, shape, _ := strings.Cut(text, "(")
		expect.Must(fmt.Sscanf(shape, "%d,)", &rows))
		return min(rows, (len(text)-128)/4)
	case strings.HasSuffix(name, ".parquet"):
		text, _ = parquetAsCSV(name)
		return strings.Count(text, "\n") - 1
	default:
		return strings.Count(text, "\n") - 1
	}
}

var rowWriters = map[string]string{"out.csv": "classify", "out.npy": "classify", "out.parquet": "classify", "near.csv": "neighbors"}

// pause is a gap in a stream, which ends a batch.
type pause struct{}

func (pause) Read([]byte) (int, error) {
	time.Sleep(200 * time.Millisecond)
	return 0, io.EOF
}

func TestAPipeThatFailsKeepsTheAnswersBeforeThat(t *testing.T) {
	enterWithModels(t)
	broken := func(line string) (stdout string) {
		var out, said strings.Builder
		rows := io.MultiReader(strings.NewReader("depth\n8\n0\n8\n"), pause{}, strings.NewReader("oops\n"))
		expect.Equal(t, run(t.Context(), strings.Fields(line), rows, &out, &said), exitFailed)
		mustMatch(t, said.String(), `line 5.*"oops"`)
		return out.String()
	}
	expect.Equal(t, broken("classify --model near.bin -"), "label,confidence\n'=2+2,1\n-1,1\n'=2+2,1\n")
	for name, command := range rowWriters {
		broken(command + " --model near.bin -o " + name + " -")
		expect.Equal(t, answersIn(name), 3)
	}
}

// slowOutput lets the reader get ahead, so that batches are in flight when it fails.
type slowOutput struct{ lines int }

func (o *slowOutput) Write(p []byte) (int, error) {
	time.Sleep(20 * time.Millisecond)
	o.lines += strings.Count(string(p), "\n")
	return len(p), nil
}

func TestEveryBatchBeforeAFailureIsAnswered(t *testing.T) {
	enterWithModels(t)
	write("bad.csv", "depth\noops\n")
	for _, command := range []string{"classify", "neighbors"} {
		var out slowOutput
		status := run(t.Context(), strings.Fields(command+" --model near.bin"+strings.Repeat(" t.csv", 5)+" bad.csv"), nil, &out, io.Discard)
		expect.Equal(t, []int{status, out.lines}, []int{exitFailed, 16})
	}
}

func TestAnInterruptedStreamKeepsItsAnswers(t *testing.T) {
	enterWithModels(t)
	for name, command := range rowWriters {
		line := command + " --model near.bin -o " + name
		vkann(t, 0, line+" t.csv")
		earlier, said := read(name), ""
		await(t, "an interrupt that comes after the answers", func() bool { // Parquet shows nothing of them until its end
			s := startSession(t, line+" -")
			s.send("8\n0\n")
			time.Sleep(100 * time.Millisecond)
			s.stop()
			expect.Equal(t, <-s.status, exitInterrupted)
			said = s.said.String()
			return read(name) != earlier && answersIn(name) == 2
		})
		mustMatch(t, said, "wrote "+name+", with the answers so far")
	}
}

func TestAFilesPartialAnswersReplaceNoResult(t *testing.T) {
	enterWithModels(t)
	vkann(t, 0, "classify --model near.bin -o out.csv t.csv")
	whole := read("out.csv")
	write("first.csv", "depth\n8\n")
	s := startSession(t, "classify --model near.bin -o out.csv first.csv -")
	awaitAnswers(t, 2)
	s.stop() // while it waits for the pipe's first line, which no context ends
	expect.Equal(t, []any{<-s.status, read("out.csv"), read("out-kept.csv")}, []any{exitInterrupted, whole, "label,confidence\n'=2+2,1\n"})
}

func TestLearningThatFailsKeepsAPipesRowsAndNotAFiles(t *testing.T) {
	enterWithModels(t)
	write("bad.csv", "depth,site\noops,x\n")
	refused(t, "classify --learn --save-every 1ns --model near.bin -o out.csv"+strings.Repeat(" t.csv", 20)+" bad.csv", "oops")

	s := startSession(t, "classify --learn --model near.bin -")
	s.send("8,new\n", "label,confidence", "'=2+2,1")
	s.send("oops,new\n")
	expect.Equal(t, []int{<-s.status, rowsKept("near.bin")}, []int{exitFailed, 4})
}

func TestAnInterruptedLearnerHasAnsweredEachRowThatItLearned(t *testing.T) {
	enterWithModels(t)
	write("long.csv", "depth,site\n"+strings.Repeat("NA,x\n4,x\n", 100_000))
	ctx, interrupt := context.WithCancel(t.Context())
	out, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, strings.Fields("classify --learn --missing skip --model near.bin t.csv long.csv"), nil, stdout, io.Discard)
		_ = stdout.Close()
	}()
	first := make([]byte, 1)
	expect.Must(out.Read(first))
	time.Sleep(50 * time.Millisecond) // so that the interrupt is likely to fall inside a batch
	interrupt()
	answers := strings.Count(string(expect.Must(io.ReadAll(out))), ",1\n")
	expect.Equal(t, []int{<-status, rowsKept("near.bin")}, []int{exitInterrupted, 3 + answers})
}
