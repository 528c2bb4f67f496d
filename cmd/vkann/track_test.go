package main

import (
	"bytes"
	"encoding/csv"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/picture"
	"github.com/vkann/vkann/internal/base/pitch"
)

func writeImage(name string, m image.Image) {
	var file bytes.Buffer
	expect.Must(0, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, m))
	write(name, file.String())
}

func checkTrack(t *testing.T, printed string, names []string, shown ...int) {
	t.Helper()
	rows := expect.Must(csv.NewReader(strings.NewReader(printed)).ReadAll())
	expect.Equal(t, rows[0], []string{"frame", "x", "y", "confidence"})
	if len(rows) != 1+len(shown) {
		t.Fatal(printed)
	}
	for i, row := range rows[1:] {
		x, _ := strconv.ParseFloat(row[1], 64)
		y, _ := strconv.ParseFloat(row[2], 64)
		wantX, wantY, visible := pitch.Ball(shown[i])
		if confidence := parseNumber(row[3]); confidence < 0 || confidence > 1 || (confidence >= 0.5) != visible {
			t.Errorf("%v: the confidence is wrong", row)
		}
		if row[0] != names[i] || visible && math.Hypot(x-wantX, y-wantY) > 2 || !visible && row[1]+row[2] != "" {
			t.Errorf("got %v, want %s at %.1f, %.1f, if %v", row, names[i], wantX, wantY, visible)
		}
	}
}

func TestTheBallIsTracked(t *testing.T) {
	for _, device := range expect.Devices[1:] {
		t.Run(device, func(t *testing.T) {
			enter(t, device)
			writeImage("train.png", pitch.Frame(0))
			writeImage("mask.png", pitch.Mask(0))
			var raw []byte
			for _, frame := range []int{2, 9, 10} {
				writeImage("frames/"+strconv.Itoa(frame)+".png", pitch.Frame(frame))
				raw = picture.AppendRGB(raw, pitch.Frame(frame))
			}
			for _, kind := range []string{"artmap", "mlp --hidden 3 --activation sigmoid"} {
				says(t, 0, "train "+kind+" --features window --mask mask.png -o m.bin train.png", "; 0 of all 306")
				printed, said := vkann(t, 0, "track --model m.bin --marked frames frames")
				mustMatch(t, said, "found #ffffff in 2 of 3 frames")
				checkTrack(t, printed, []string{"frames/2.png", "frames/9.png", "frames/10.png"}, 2, 9, 10)
			}
			matches(t, "eval --model m.bin --mask mask.png train.png", `accuracy +1.0000`)
			matches(t, "classify --model m.bin frames/9.png", "^label,pixels,color,file,map\n#000000,307[12]")

			var marked bytes.Buffer
			line := strings.Fields("track --model m.bin --class FFFFFF --size 640x480 --marked - -o rows.csv -")
			expect.Equal(t, run(t.Context(), line, bytes.NewReader(raw), &marked, io.Discard), 0)
			checkTrack(t, read("rows.csv"), []string{"0", "1", "2"}, 2, 9, 10)
			size := len(raw) / 3
			if got := marked.Bytes(); len(got) != len(raw) || bytes.Equal(got[:size], raw[:size]) || !bytes.Equal(got[size:2*size], raw[size:2*size]) {
				t.Error("only the frames with a ball should be marked")
			}
			x, y, _ := pitch.Ball(2)
			expect.Equal(t, expect.Must(png.Decode(strings.NewReader(read("frames/2.marked.png")))).At(int(x+0.5), int(y+0.5)+16), color.Color(color.RGBA{255, 255, 255, 255}))
		})
	}
}

func TestMistakesWithMasksAndFrames(t *testing.T) {
	enter(t, "cpu")
	writePicture("mask.png", color.White, color.Black, color.Transparent)
	writePicture("short.png", color.White, color.Black)
	writePicture("plain.png", color.White, color.White, color.Transparent)
	vkann(t, 0, "train knn --k 1 --mask mask.png -o m.bin p.png")
	vkann(t, 0, "train knn --k 1 --label site -o table.bin t.csv")
	says(t, 0, "train som --features window --mask mask.png -o map.bin p.png", "from 3 patterns")
	for line, want := range map[string]string{
		"train mlp --mask short.png -o x.bin p.png":                   "short.png: the mask is 2x1, and p.png is 3x1",
		"train mlp --mask plain.png -o x.bin p.png":                   "plain.png: the mask has only one class, #ffffff",
		"train mlp --mask t.csv -o x.bin p.png":                       "t.csv: it is not a picture",
		"train mlp --mask mask.png -o mask.png p.png":                 "mask.png is an input",
		"train mlp --mask mask.png --mask mask.png -o x.bin p.png":    "2 masks for 1 pictures",
		"train som --features window --ignore site -o x.bin t.csv":    "t.csv: window features come from a picture",
		"train mlp --mask mask.png --ignore site -o x.bin t.csv":      "t.csv: a mask labels a picture's pixels",
		"track --model table.bin p.png":                               "table.bin: the model was not trained on a colour picture",
		"track --model m.bin --class ball p.png":                      `no class "ball"`,
		"track --model m.bin p.png t.csv":                             "t.csv: it is not a picture",
		"track --model m.bin -":                                       "give their --size",
		"track --model m.bin --size 1x1 -o rows.csv --marked x.rgb -": "frame 2 ends after 2 of 3 bytes",
	} {
		says(t, exitFailed, line, want)
	}
	says(t, exitUsage, "track --model m.bin --marked - p.png", "with -o")
	says(t, exitUsage, "track --model m.bin --size 3x1 p.png", "name - as the only input")
	files := snapshot() // a pipe's whole frames are kept
	expect.Equal(t, []int{strings.Count(files["rows.csv"], "\n"), len(files["x.rgb"]), len(files["x.bin"])}, []int{3, 6, 0})
}
