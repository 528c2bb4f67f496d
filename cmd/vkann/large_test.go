package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// writeShards writes all.csv, and the same rows as part0.csv to part2.csv. Each part has a class and a soil of its own.
func writeShards() {
	const header = "id,x,y,soil,class\n"
	random, all := rand.New(rand.NewPCG(5, 6)), header
	for part, soil := range []string{"sand", "clay", "peat"} {
		var rows strings.Builder
		for i := range 200 + 100*part {
			fmt.Fprintf(&rows, "r%d-%d,%.4f,%.4f,%s,c%d\n", part, i, random.NormFloat64()+float64(4*part), random.NormFloat64(), []string{soil, "loam"}[i%2], part)
		}
		write(fmt.Sprintf("part%d.csv", part), header+rows.String())
		all += rows.String()
	}
	write("all.csv", all)
}

// sameAsWanted compares all that inspect shows of a model with want.bin, to rounding.
func sameAsWanted(t *testing.T, got string) {
	t.Helper()
	const want = "want.bin"
	var decoders [2]*json.Decoder
	for i, path := range []string{got, want} {
		text, _ := vkann(t, 0, "inspect --json "+path)
		decoders[i] = json.NewDecoder(strings.NewReader(text))
	}
	for b, err := decoders[1].Token(); err == nil; b, err = decoders[1].Token() {
		a := expect.Must(decoders[0].Token())
		x, isNumber := a.(float64)
		if y, _ := b.(float64); a != b && !(isNumber && math.Abs(x-y) < 2e-4) {
			t.Fatalf("at byte %d of its JSON, %s has %v and %s has %v", decoders[1].InputOffset(), got, a, want, b)
		}
	}
}

func TestABoundOnMemoryGivesTheSameModel(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		writeShards()
		for _, kind := range []string{"som --grid 4x3 --epochs 2", "kmeans --clusters 3 --epochs 2", "fuzzyart --vigilance 0.5", "artmap --vigilance 0", "mlp --hidden 4 --batch full --epochs 2"} {
			line := "train " + kind + " --label class --id id "
			vkann(t, 0, line+"-o want.bin all.csv")
			says(t, 0, line+"--memory 32k -o got.bin part0.csv part1.csv part2.csv", "from 900 patterns")
			sameAsWanted(t, "got.bin")
		}
	})
}

func TestAStreamStillWarnsOfANetThatGuesses(t *testing.T) {
	enter(t, "cpu")
	write("noise.csv", "x,class\n"+strings.Repeat("1,a\n1,b\n2,b\n2,a\n3,a\n3,b\n4,b\n", 10_000))
	says(t, 0, "train mlp --label class --memory 1MiB --hidden 2 --l2 10 --epochs 2 -o m.bin noise.csv", "no better than guessing")
}

func TestLargeDataFlagsThatCannotServe(t *testing.T) {
	enter(t, "cpu")
	for flags, want := range map[string]string{
		"som --memory 64":            `--memory "64": want a size with its unit`,
		"som --memory lots":          `--memory "lots": want a size with its unit`,
		"knn --memory 1G":            "its model holds every row",
		"mlp --memory 1G --sample 5": "train on every row: leave out --sample",
	} {
		says(t, exitUsage, "train "+flags+" --label site -o m.bin t.csv", want)
	}
	t.Setenv("VKANN_MPI", "/no/libmpi.so")
	says(t, exitFailed, "train som --mpi -o m.bin t.csv", "no MPI library loads")
	vkann(t, 0, "train som --label site -o m.bin t.csv")
	if maps, err := os.ReadFile("/proc/self/maps"); err == nil && strings.Contains(string(maps), "libmpi") {
		t.Error("MPI was loaded without --mpi")
	}
}
