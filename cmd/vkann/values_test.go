package main

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func writeArray[T any](name, dtype, shape string, values ...T) {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", dtype, shape)
	write(name, fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, expect.Must(binary.Append(nil, binary.LittleEndian, values))))
}

// writeTimes writes 60 times a step apart, all of which are one float32. Each third of them is a class.
func writeTimes(name string, spell func(i int) string) {
	text := "t,y\n"
	for i := range 60 {
		text += fmt.Sprintf("%s,c%d\n", spell(i*7%60), i*7%60/20)
	}
	write(name, text)
}

func seconds(i int) string { return strconv.Itoa(1_700_000_000 + i) }

var everyKind = []string{"fuzzyart", "artmap", "som --grid 60x1", "kmeans --clusters 3", "mlp --epochs 500 --rate 0.05", "parzen --sigma 0.01", "knn --k 1"}

func accuracy(t *testing.T, line string) float64 {
	t.Helper()
	out, _ := vkann(t, 0, "eval --json "+line)
	_, rest, _ := strings.Cut(out, `"accuracy":`)
	return expect.Must(strconv.ParseFloat(rest[:strings.IndexByte(rest, ',')], 64))
}

func TestLargeOffsetsKeepTheirDigitsInEveryKind(t *testing.T) {
	enter(t, "cpu")
	for _, spell := range []func(int) string{
		seconds,
		func(i int) string { return fmt.Sprint(-1_700_000_000_000_000_123 + int64(i)) },
		func(i int) string { return fmt.Sprintf(`"47,123456%02d"`, i) },
		func(i int) string { return fmt.Sprintf("%.18e", 2460000.5+float64(i)/86400) },
	} {
		writeTimes("times.csv", spell)
		for _, kind := range everyKind {
			vkann(t, 0, "train "+kind+" --label y -o m.bin times.csv")
			// So many digits that even the offset is rounded leave the rows a part of the scaled range.
			if got := accuracy(t, "--model m.bin times.csv"); got < 0.9 && (len(spell(0)) != 20 || !strings.HasPrefix(kind, "fuzzyart")) {
				t.Errorf("%s from %s: accuracy %v", kind, spell(0), got)
			}
		}
	}
}

func TestTimestampsFromEveryReaderThroughEveryCommand(t *testing.T) {
	enter(t, "cpu")
	write("a.csv", "t,y\n1700000001,a\nNA,b\n1700000003,c\n")
	writeArray[int64]("i.npy", "<i8", "2,", 1_700_000_003, 1_700_000_001)
	writeArray("f.npy", "<f8", "3,", 1_700_000_002.75, math.NaN(), 1_700_000_001.25)
	for _, flags := range []string{"", "--scale minmax", "--range 1700000000:1700000008", "--sample 1"} {
		vkann(t, 0, "train knn --k 1 --label y --missing mean -o m.bin a.csv "+flags)
		prints(t, "classify --model m.bin --missing mean i.npy f.npy", "label,confidence\nc,1\na,1\nc,1\nb,1\na,1\n")
		prints(t, "classify --model m.bin --missing skip f.npy", "label,confidence\nc,1\n,\na,1\n")
	}
	vkann(t, 0, "train knn --k 1 --label y --missing skip -o m.bin a.csv")
	write("labels.txt", "d\ne\n")
	vkann(t, 0, "train knn --resume m.bin --labels labels.txt -o m.bin i.npy")
	vkann(t, 0, "export --model m.bin --unscaled -o rows.csv")
	expect.Equal(t, read("rows.csv"), "t\n1700000001\n1700000003\n1700000003\n1700000001\n")
	for range 2 { // the second replaces the first
		vkann(t, 0, "export --model m.bin --unscaled -o rows.npy")
	}
	if got := read("rows.npy"); !strings.Contains(got, "<f8") || math.Float64frombits(binary.LittleEndian.Uint64([]byte(got[128:]))) != 1_700_000_001 {
		t.Errorf("%q", got)
	}
	vkann(t, 0, "train fuzzyart --vigilance 0 -o art.bin i.npy")
	vkann(t, 0, "export --model art.bin --unscaled -o centres.csv")
	expect.Equal(t, read("centres.csv"), "feature 1\n1700000002\n")
}

// A net without a hidden layer changes its mind where its two sums cross.
func TestUnscaledWeightsHoldALargeOffset(t *testing.T) {
	enter(t, "cpu")
	write("a.csv", "t,y\n1700000001,a\n1700000002,a\n1700000004,b\n1700000005,b\n")
	vkann(t, 0, "train mlp --hidden none --epochs 300 --rate 0.1 --label y -o m.bin a.csv")
	vkann(t, 0, "export --model m.bin --unscaled -o w.csv")
	var w []float64
	for _, line := range strings.Fields(read("w.csv"))[1:] {
		w = append(w, expect.Must(strconv.ParseFloat(line[strings.LastIndexByte(line, ',')+1:], 64)))
	}
	expect.Within(t, 0.5, []float64{(w[0] - w[1]) / (w[3] - w[2])}, 1_700_000_003)
}

func TestNoDataIsKeptInTheModel(t *testing.T) {
	enter(t, "cpu")
	write("a.csv", "x,y\n1,a\n-9999,b\n9,c\n-1,d\n")
	says(t, 1, "train knn --k 1 --label y --nodata -9999 -o m.bin a.csv", `line 3, column "x": "-9999" is a no-data value; --missing`)
	says(t, 2, "train knn --k 1 --label y --nodata -9999,-1 -o m.bin a.csv", `--nodata "-9999,-1": want one value`)
	vkann(t, 0, "train knn --k 1 --label y --nodata -9999 --nodata -1 --missing skip -o m.bin a.csv")
	prints(t, "classify --model m.bin a.csv", "label,confidence\na,1\n,\nc,1\n,\n")
	vkann(t, 0, "train knn --resume m.bin --nodata 9 --missing skip -o m.bin a.csv")
	contains(t, "inspect --json m.bin", `"nodata":["-9999","-1","9"]`)

	writePicture("gaps.png", red, color.NRGBA{R: 1, G: 7, A: 255}, blue)
	write("labels.txt", "a\nb\nc\n")
	for _, kind := range []string{"knn --k 1", "mlp --features window --epochs 300 --rate 0.05"} {
		says(t, 0, "train "+kind+" --labels labels.txt --nodata 7 -o p.bin gaps.png", "from 2 patterns")
		vkann(t, 0, "classify --model p.bin -o map.npy gaps.png")
		expect.Equal(t, read("map.npy")[128:], "\x00\x00\x00\x00\xfe\xff\xff\xff\x01\x00\x00\x00")
	}
}

func TestOnlyAColumnThatNeedsItIsPrecise(t *testing.T) {
	enter(t, "cpu")
	writeTimes("times.csv", seconds)
	write("ordinary.csv", "t,year,pascal,y\n0.1,2024,101325,a\n0.123456789012,2024,101326,b\n")
	for input, want := range map[string]bool{"ordinary.csv": false, "times.csv": true, "--scale none times.csv": false} {
		vkann(t, 0, "train knn --k 1 --label y -o m.bin "+input)
		expect.Equal(t, strings.Contains(read("m.bin"), `"precise"`), want)
		expect.Equal(t, read("m.bin")[8], 3) // the format's version
	}
}

func TestFilesOfVersion2OpenWhole(t *testing.T) {
	files := expect.Must(filepath.Glob(expect.Must(filepath.Abs("../../testdata/models/*-v2.bin"))))
	enter(t, "cpu")
	write("q.csv", "t,depth,site\n1700000002,1.5,dry\n1700000002,-9999,wet\n1700000008,1.5,wet\n")
	for _, file := range files {
		write("m.bin", read(file))
		flags := map[bool]string{true: " --vigilance 0"}[strings.HasSuffix(file, "fuzzyart-v2.bin")]
		expect.Equal(t, accuracy(t, "--model m.bin --missing skip q.csv"+flags), 1)
	}
	expect.Equal(t, len(files) >= len(everyKind), true)
}

func TestAMapKeepsGaps(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("gaps.csv", "a,b,c,d\n0,NA,2,4\n,,,\n2,3,,-9999\n20,20,20,20\n")
		write("start.csv", "0,0,0,0\n20,20,20,20\n")
		const flags = " --missing keep --nodata -9999 "
		says(t, 0, "train som --grid 2x1 --scale none --init start.csv --neighborhood box --radius 0.1:0.1 -o m.bin"+flags+"gaps.csv", "left out 1 row")
		vkann(t, 0, "export --model m.bin -o w.csv")
		expect.Equal(t, strings.Fields(read("w.csv"))[1], "1,3,2,4")
		write("q.csv", "a,b,c,d\n,,,7\n,,,\n,19,,\n")
		out, _ := vkann(t, 0, "classify --model m.bin"+flags+"q.csv")
		expect.Equal(t, out, "unit,x,y,distance\n0,0,0,6\n,,,\n1,1,0,2\n")
	})
}

func TestOtherKindsRefuseToKeepGaps(t *testing.T) {
	enter(t, "cpu")
	says(t, exitUsage, "train mlp --missing keep --label site -o m.bin t.csv", "--missing keep is for som and kmeans, and mlp needs every value")
	vkann(t, 0, "train fuzzyart --label site -o m.bin t.csv")
	says(t, exitUsage, "classify --missing keep --model m.bin t.csv", "fuzzyart needs every value")
	write("none.csv", "a,b,c\n1,NA,2\n3,NA,4\n")
	says(t, exitFailed, "train som --missing keep -o m.bin none.csv", "none.csv: column \"b\" has no values")
}
