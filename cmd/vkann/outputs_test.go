package main

import (
	"image/color"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// writers has a command line for each kind of output, which is named OUT.
var writers = []struct{ line, extension, command string }{
	{"train knn --label site --k 1 -o OUT t.csv", ".bin", "train"},
	{"train mlp --label site --epochs 2 --checkpoint OUT --checkpoint-every 0s -o new.bin t.csv", ".bin", "train"},
	{"classify --model map.bin -o OUT t.csv", ".csv", "classify"},
	{"classify --model net.bin --scores -o OUT t.csv", ".csv", "classify"},
	{"classify --model map.bin -o OUT t.csv", ".npy", "classify"},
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
		"fuzzyart -o pixels.bin p.png", "artmap --mask mask.png -o ball.bin p.png",
	} {
		vkann(t, 0, "train "+line)
	}
}

// numpyFile is as NumPy saves it.
func numpyFile(descr, shape, data string) string {
	header := "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }"
	return "\x93NUMPY\x01\x00\x76\x00" + header + strings.Repeat(" ", 117-len(header)) + "\n" + data
}

func TestOnlyAnEarlierResultIsReplaced(t *testing.T) {
	enterWithModels(t)
	type file struct{ content, extension, command string }
	files := []file{
		{content: read("t.csv")}, {content: read("p.png")}, {content: "notes"}, {content: "depth\n0.123456789012\n"}, {content: "depth\n1.5\n2\n"},
		{content: "depth,unit,x,y,distance\n1,0,0,0,0\n"}, {content: "label,confidence,p:a,checked\na,1,1,yes\n"},
		{content: numpyFile("<i4", "(3,)", "abcdefghijkl")}, {content: numpyFile("<f4", "(6, 1)", strings.Repeat("abcd", 6))},
		{content: `<?xml version="1.0"?><svg width="1"/>`},
	}
	for _, w := range writers {
		vkann(t, 0, strings.Replace(w.line, "OUT", "first"+w.extension+" --force", 1))
		files = append(files, file{read("first" + w.extension), w.extension, w.command})
	}
	for _, w := range writers {
		name := "out" + w.extension
		line := strings.Replace(w.line, "OUT", name, 1)
		for _, old := range files {
			write(name, old.content)
			if old.command == w.command && old.extension == w.extension {
				vkann(t, 0, line)
				continue
			}
			before := snapshot()
			says(t, exitFailed, line, name+" exists and is not an earlier result of this command: choose another name, or give --force")
			expect.Equal(t, snapshot(), before)
		}
		for old, flag := range map[string]string{"notes": " --force", "": ""} {
			write(name, old)
			vkann(t, 0, line+flag)
			if read(name) == old {
				t.Errorf("%s kept %q", line+flag, old)
			}
		}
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
		if _, said := vkann(t, exitFailed, line); !strings.HasPrefix(said, "vkann: "+name+" exists") || read(name) != read("p.png") {
			t.Errorf("%s: %s", line, said)
		}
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
