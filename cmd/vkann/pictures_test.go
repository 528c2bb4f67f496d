package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

// writeVariedPictures writes a picture of each layout, with colours that repeat within and between them.
func writeVariedPictures(jpegs map[string]string) (names []string) {
	bounds := image.Rect(0, 0, 31, 17)
	for name, m := range map[string]draw.Image{
		"rgb": image.NewRGBA(bounds), "clear": image.NewNRGBA(bounds), "grey": image.NewGray(bounds), "grey16": image.NewGray16(bounds),
		"deep": image.NewNRGBA64(bounds), "paletted": image.NewPaletted(bounds, append(color.Palette{color.Transparent}, palette.WebSafe...)),
	} {
		for i := range bounds.Dx() * bounds.Dy() {
			random := rand.New(rand.NewPCG(uint64(i%150), 1))
			c := color.NRGBA64{R: uint16(random.Uint32()), G: uint16(random.Uint32()), B: uint16(random.Uint32()), A: 0xffff}
			if i%7 == 0 && name != "rgb" {
				c.A = 0
			}
			m.Set(i%bounds.Dx(), i/bounds.Dx(), c)
		}
		writeImage(name+".png", m)
		names = append(names, name+".png")
	}
	for name, data := range jpegs {
		write(name, data)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// writePixelsAsTable writes the pictures' visible pixels as rows.npy, which is classified a row at a time. It marks each picture's others.
func writePixelsAsTable(t *testing.T, pictures []string) (absent [][]bool) {
	reader := expect.Must(dataset.Open(pictures, dataset.Options{}))
	defer reader.Close()
	var values []float32
	for range pictures {
		batch := expect.Must(reader.Next(t.Context()))
		if batch.Absent == nil {
			batch.Absent = make([]bool, batch.Rows)
		}
		values, absent = append(values, batch.Values...), append(absent, batch.Absent)
	}
	_, err := reader.Next(t.Context())
	expect.Equal(t, err, io.EOF)
	writeArray("rows.npy", "<f4", fmt.Sprintf("%d, 3", len(values)/3), values...)
	return absent
}

func everyPixel(name string) (colors []color.NRGBA) {
	for pixel := range slices.Chunk(expect.Must(dataset.ReadImage(name, nil)).Pix, 4) {
		colors = append(colors, color.NRGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: pixel[3]})
	}
	return colors
}

func winnersIn(name string) []int32 {
	data := []byte(read(name)[128:])
	winners := make([]int32, len(data)/4)
	expect.Must(0, binary.Read(bytes.NewReader(data), binary.LittleEndian, winners))
	return winners
}

func TestAPictureGivesWhatItsPixelsGiveAsRows(t *testing.T) {
	jpegs := map[string]string{"cmyk.jpg": read("../../testdata/pictures/patches-cmyk.jpg"), "turned.jpg": read("../../testdata/pictures/patches-exif6.jpg")}
	onEachDevice(t, func(t *testing.T) {
		pictures, random, table := writeVariedPictures(jpegs), rand.New(rand.NewPCG(1, 2)), "red,green,blue,class\n"
		absent := writePixelsAsTable(t, pictures)
		for range 400 { // in a part of the range, so that some values are clamped
			r, g, b := 20+random.IntN(200), 20+random.IntN(200), 20+random.IntN(200)
			table += fmt.Sprintf("%d,%d,%d,c%d\n", r, g, b, (r+2*b)/150)
		}
		write("train.csv", table)
		for _, kind := range []string{
			"fuzzyart --ignore class --vigilance 0.8", "fuzzyart --ignore class --vigilance 0.97", // with fewer and more colours than a palette holds
			"som --ignore class", "artmap --label class", "mlp --label class --epochs 3", "parzen --label class --sigma 0.3", "knn --label class",
		} {
			t.Run(kind, func(t *testing.T) {
				vkann(t, 0, "train "+kind+" train.csv -o m.bin")
				checkMapsAgainstRows(t, pictures, absent, strings.Contains(kind, "ignore"))
			})
		}
	})
}

func checkMapsAgainstRows(t *testing.T, pictures []string, absent [][]bool, hasUnits bool) {
	expect.Must(0, errors.Join(os.RemoveAll("maps"), os.Mkdir("maps", 0o700)))
	inputs, flags := strings.Join(pictures, " "), ""
	if hasUnits {
		flags = "--redraw maps/ "
		measures, _ := vkann(t, 0, "eval --json --model m.bin rows.npy")
		prints(t, "eval --json --model m.bin "+inputs, measures)
	}
	rows, rowWarnings := vkann(t, 0, "classify --model m.bin rows.npy")
	vkann(t, 0, "classify --model m.bin -o winners.npy rows.npy")
	counts, warnings := vkann(t, 0, "classify --model m.bin -o maps/ --match-map maps/ "+flags+inputs)
	_, clamped, _ := strings.Cut(rowWarnings, "clamped")
	if !strings.Contains(warnings, clamped) {
		t.Errorf("the pictures gave %q, and their rows %q", warnings, rowWarnings)
	}
	winners, lines := winnersIn("winners.npy"), strings.Split(rows, "\n")
	scoreColumn := slices.IndexFunc(strings.Split(lines[0], ","), func(name string) bool { return name == "match" || name == "confidence" || name == "distance" })
	for i, name := range pictures {
		stem := "maps/" + strings.Split(name, ".")[0]
		var wantWinners []int32
		var wantShades []color.NRGBA
		for _, isAbsent := range absent[i] {
			winner, score := int32(-2), float32(0)
			if !isAbsent {
				winner, winners, lines = winners[0], winners[1:], lines[1:]
				score = float32(parseNumber(strings.Split(lines[0], ",")[scoreColumn]))
				if strings.HasPrefix(rows, "unit") {
					score = 1 / (1 + score)
				}
			}
			shade := uint8(255*score + 0.5)
			wantWinners, wantShades = append(wantWinners, winner), append(wantShades, color.NRGBA{R: shade, G: shade, B: shade, A: 255})
		}
		vkann(t, 0, "classify --model m.bin -o map.npy "+name)
		expect.Equal(t, winnersIn("map.npy"), wantWinners)
		expect.Equal(t, everyPixel(stem+".match.png"), wantShades)
		checkColorsAndCounts(t, everyPixel(stem+".classes.png"), wantWinners, counts, name)
		if hasUnits {
			expect.Equal(t, len(colorsOfWinners(t, everyPixel(stem+".redrawn.png"), wantWinners)) > 1, true)
		}
	}
}

// colorsOfWinners checks that a map gives each winner one colour, which is transparent only for no data.
func colorsOfWinners(t *testing.T, pixels []color.NRGBA, winners []int32) map[int32]color.NRGBA {
	colors := map[int32]color.NRGBA{}
	for i, winner := range winners {
		if known, seen := colors[winner]; seen && known != pixels[i] || (pixels[i].A == 0) != (winner == -2) {
			t.Fatalf("pixel %d has winner %d and the colour %v", i, winner, pixels[i])
		}
		colors[winner] = pixels[i]
	}
	return colors
}

func checkColorsAndCounts(t *testing.T, pixels []color.NRGBA, winners []int32, printed, name string) {
	counts := map[int32]int{}
	for _, winner := range winners {
		counts[winner]++
	}
	delete(counts, -2)
	expect.Equal(t, strings.Count(printed, ","+name+","), len(counts))
	for winner, c := range colorsOfWinners(t, pixels, winners) {
		if want := "," + strconv.Itoa(counts[winner]) + fmt.Sprintf(",#%02x%02x%02x,%s,", c.R, c.G, c.B, name); winner != -2 && !strings.Contains(printed, want) {
			t.Errorf("no row has %q", want)
		}
	}
}
