package main

import (
	"fmt"
	"image/color"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// writers has a command line for each kind of result, which is named OUT.
var writers = []struct{ line, extension, command string }{
	{"classify --model map.bin -o OUT t.csv", ".csv", "classify"},
	{"classify --model net.bin --scores -o OUT t.csv", ".csv", "classify"},
	{"classify --model map.bin -o OUT t.csv", ".npy", "classify"},
	{"classify --model map.bin -o OUT t.csv", ".parquet", "classify"},
	{"neighbors --model near.bin -o OUT t.csv", ".csv", "neighbors"},
	{"classify --model pixels.bin -o OUT p.png", ".npy", "classify"},
	{"classify --model pixels.bin -o OUT p.png", ".png", "classify"},
	{"classify --model pixels.bin --match-map OUT p.png", ".png", "classify"},
	{"classify --model pixels.bin --redraw OUT p.png", ".png", "classify"},
	{"plot --model map.bin -o OUT", ".png", "plot"},
	{"plot --model net.bin -o OUT", ".svg", "plot"},
	{"report --model net.bin -o OUT t.csv", ".html", "report"},
	{"export --model map.bin -o OUT", ".csv", "export"},
	{"export --model map.bin -o OUT", ".npy", "export"},
	{"export --model net.bin -o OUT", ".onnx", "export"},
	{"track --model ball.bin -o OUT p.png", ".csv", "track"},
	{"track --model ball.bin --marked OUT p.png", ".rgb", "track"},
}

func enterWithModels(t *testing.T) {
	enter(t, "cpu")
	writePicture("mask.png", color.Black, color.White, color.Black)
	for _, line := range []string{
		"som --label site --grid 3x2 -o map.bin t.csv", "mlp --label site --epochs 2 -o net.bin t.csv",
		"fuzzyart -o pixels.bin p.png", "artmap --mask mask.png -o ball.bin p.png", "knn --k 1 --label site -o near.bin t.csv",
	} {
		vkann(t, 0, "train "+line)
	}
}

const notOurs = " exists and is not an earlier result of this command, or has been changed since: choose another name, or give --force"

// refused checks that a command fails with a message, and changes no file.
func refused(t *testing.T, line, want string) {
	t.Helper()
	before := snapshot()
	says(t, exitFailed, line, want)
	if after := snapshot(); !maps.Equal(after, before) {
		t.Errorf("%s changed the files, which are %v", line, slices.Sorted(maps.Keys(after)))
	}
}

// editInPlace changes one bit near a file's end, and keeps its size and time.
func editInPlace(name string) {
	modified, text := expect.Must(os.Stat(name)).ModTime(), []byte(read(name))
	text[len(text)-2] ^= 1
	write(name, string(text))
	expect.Must(0, os.Chtimes(name, modified, modified))
}

func TestAResultReplacesOnlyItsOwnKindAtItsOwnPath(t *testing.T) {
	enterWithModels(t)
	for i, first := range writers {
		for j, second := range writers {
			if first.extension != second.extension {
				continue
			}
			name := fmt.Sprint("out", i, "-", j, first.extension)
			vkann(t, 0, strings.Replace(first.line, "OUT", name, 1))
			old, line := read(name), strings.Replace(second.line, "OUT", name, 1)
			if first.command != second.command {
				refused(t, line, name+notOurs)
				continue
			}
			vkann(t, 0, line)
			if read(name) != old { // a copy is the user's, whatever it looks like
				write("copy-"+name, old)
				refused(t, strings.Replace(second.line, "OUT", "copy-"+name, 1), "copy-"+name+notOurs)
			}
		}
	}
}

func TestAResultIsKeptOnceItIsEdited(t *testing.T) {
	enterWithModels(t)
	for i, w := range writers {
		name := fmt.Sprint("out", i, w.extension)
		line := strings.Replace(w.line, "OUT", name, 1)
		write(name, "") // as mktemp leaves it
		vkann(t, 0, line)
		result := read(name)
		editInPlace(name)
		refused(t, line, name+notOurs)
		for _, own := range []string{result + "checked\n", result[:len(result)-1], "notes"} {
			write(name, own)
			refused(t, line, name+notOurs)
		}
		vkann(t, 0, line+" --force")
		expect.Equal(t, read(name), result)
	}
}

func TestWithoutACacheACommandCanStillBeRunAgain(t *testing.T) {
	for _, cache := range []string{"off", "t.csv"} {
		enterWithModels(t)
		t.Setenv("VKANN_CACHE", cache)
		for i, w := range writers {
			line := strings.Replace(w.line, "OUT", fmt.Sprint("out", i, w.extension), 1)
			vkann(t, 0, line)
			vkann(t, 0, line)
		}
		vkann(t, 0, "classify --model map.bin -o r.csv t.csv")
		refused(t, "classify --model net.bin -o r.csv t.csv", "without a cache folder to write in ($VKANN_CACHE): choose another name, or give --force")
		vkann(t, 0, "train som --label site -o net.bin t.csv")
	}
}

func TestAUsersFileIsRefusedAsSoonAsItDiffers(t *testing.T) {
	enterWithModels(t)
	for _, line := range []string{"train som --label site t.csv -o own.bin", "classify --model map.bin t.csv -o own.npy", "report --model net.bin t.csv -o own.html"} {
		_, name, _ := strings.Cut(line, "-o ")
		write(name, "notes")
		if _, said := vkann(t, exitFailed, line); !strings.HasPrefix(said, "vkann: own.") {
			t.Errorf("%s began its work: %s", line, said)
		}
	}
	write("own.csv", "label,confidence\nmine,1\n")
	model := read("near.bin")
	s := startSession(t, "classify --learn --model near.bin -o own.csv -")
	s.send("8,x\n")
	expect.Equal(t, []any{<-s.status, read("own.csv"), read("near.bin") == model}, []any{exitFailed, "label,confidence\nmine,1\n", true})
}

func TestAFileThatAppearsDuringTheWorkIsKeptAndSoIsTheResult(t *testing.T) {
	enterWithModels(t)
	for _, kept := range []string{"out-kept.csv", "out-kept-2.csv"} {
		write("out.csv", "")
		s := startSession(t, "classify --model near.bin -o out.csv -")
		s.send("8\n")
		awaitAnswers(t, 2)
		write("out.csv", "mine\n")
		expect.Equal(t, []any{s.end(), read("out.csv"), read(kept)}, []any{exitFailed, "mine\n", "label,confidence\n'=2+2,1\n"})
		mustMatch(t, s.said.String(), "out.csv was written by another program .* is in "+kept)
	}
}

func TestNamesThatTheCommandChoosesAreGuardedToo(t *testing.T) {
	enterWithModels(t)
	for name, line := range map[string]string{
		"p.classes.png": "classify --model pixels.bin p.png", "p.match.png": "classify --model pixels.bin --match-map . p.png",
		"p.marked.png": "track --model ball.bin --marked . p.png",
	} {
		vkann(t, 0, line)
		vkann(t, 0, line)
		write(name, read("p.png"))
		refused(t, line, name+notOurs)
		expect.Must(0, os.Remove(name))
	}
}

func TestAnExportReplacesThatOfARetrainedModel(t *testing.T) {
	enterWithModels(t)
	for _, kind := range []string{"som --grid 9x3", "som --grid 4x4", "mlp", "artmap"} {
		vkann(t, 0, "train "+kind+" --label site -o m.bin t.csv")
		vkann(t, 0, "export --model m.bin -o w.npy")
		vkann(t, 0, "export --model m.bin -o w.csv")
	}
}

func TestNamesAreCheckedBeforeTheWork(t *testing.T) {
	enterWithModels(t)
	write("locked.bin", read("map.bin"))
	expect.Must(0, os.Chmod("locked.bin", 0o400))
	expect.Must(0, os.Mkdir("folder", 0o700))
	before := snapshot()
	refuses := func(status int, line, want string) {
		t.Helper()
		if _, said := vkann(t, status, line); !strings.Contains(said, want) || strings.Contains(said, "device:") {
			t.Errorf("%s said %q, want %q", line, said, want)
		}
	}
	commands := []string{
		"train knn --label site --k 1 t.csv -o ", "train som --label site t.csv -o new.bin --checkpoint ", "classify --model map.bin t.csv -o ", "track --model ball.bin p.png -o ",
	}
	for _, command := range commands {
		for _, name := range []string{"a.xlsx", "a.csv.gz", "a.ONNX", "a.feather", "a.Json", "a.jp2"} {
			refuses(exitUsage, command+name+" --force", name+": this output is")
		}
		refuses(exitUsage, command+"a.tsv", "not .tsv")
		refuses(exitFailed, command+"nowhere/a", "cannot write nowhere/a")
		refuses(exitFailed, command+strings.Repeat("a", 300), "cannot write aaa")
		refuses(exitFailed, command+"locked.bin", "locked.bin is read-only")
	}
	refuses(exitUsage, commands[0]+"model.csv", "not .csv")
	refuses(exitFailed, commands[0]+"folder", "cannot write folder")
	refuses(exitFailed, commands[0]+"t.csv --force", "t.csv is an input")
	refuses(exitFailed, "classify --model pixels.bin p.png --redraw nowhere/", "cannot write nowhere")
	expect.Equal(t, snapshot(), before)

	for _, command := range commands {
		for _, name := range []string{"a.bin", "a.model", "a", "a.txt", "a.v1.2", os.DevNull} {
			if status := run(t.Context(), strings.Fields(command+name+" --force"), nil, io.Discard, io.Discard); status != 0 {
				t.Errorf("%s: status %d", command+name, status)
			}
		}
	}
}
