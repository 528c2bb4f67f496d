package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestSpellingsOfANumberAreOneClassInEveryKind(t *testing.T) {
	enter(t, "cpu")
	write("a.csv", "x,y\n0,0.0\n1,0.0\n8,1.0\n9,1e0\n")
	write("b.csv", "x,y\n0,+0\n9,1\n")
	write("labels.txt", "0e0\n1.000000000000000000e+00\n")
	for _, kind := range everyKind {
		vkann(t, 0, "train "+kind+" --label y -o m.bin a.csv")
		vkann(t, 0, "train "+strings.Fields(kind)[0]+" --resume m.bin -o m.bin b.csv")
		contains(t, "inspect --json m.bin", `"classes":["0.0","1.0"]`)
		expect.Equal(t, accuracy(t, "--model m.bin b.csv"), 1)
		expect.Equal(t, accuracy(t, "--model m.bin --labels labels.txt b.csv"), 1)
	}
	says(t, 0, "train knn --resume m.bin --sample 1 -o m.bin b.csv", "0 of all 2 labelled patterns")
}

func TestEveryKindWarnsOfDataFarFromItsOwnUntilItLearnsIt(t *testing.T) {
	enter(t, "cpu")
	write("old.csv", "x,year,y\n0,2024,a\n4,2024,a\n9,2024,b\n")
	write("new.csv", "x,year,y\n0,2025,a\n9,2025,b\n")
	const warning = `new.csv: line 2, column "year" is 2025, and the training data had only 2024`
	for i, kind := range everyKind {
		scale := []string{"--scale minmax", "--scale standard", "--scale unit", "--scale none", "--range 0:3000"}[i%5]
		vkann(t, 0, "train "+kind+" "+scale+" --label y -o m.bin old.csv")
		says(t, 0, "classify --model m.bin new.csv", warning)
		says(t, 0, "train "+strings.Fields(kind)[0]+" --resume m.bin -o m.bin new.csv", warning)
		if _, said := vkann(t, 0, "eval --model m.bin new.csv old.csv"); strings.Contains(said, "training data had") {
			t.Errorf("%s: %s", kind, said)
		}
	}
}

func TestTrackWarnsOfAModelOfFractions(t *testing.T) {
	enter(t, "cpu")
	writeArray[float32]("p.npy", "<f4", "1, 2, 3", 0.75, 0, 0, 0, 0, 0.75)
	write("labels.txt", "ball\ngrass\n")
	vkann(t, 0, "train knn --k 1 --labels labels.txt -o m.bin p.npy")
	says(t, 0, "track --model m.bin p.png", "frames have values up to 255, and the training data had none beyond 0.75")
}

func TestAModelWithoutBoundsGainsNone(t *testing.T) {
	released := read(filepath.Join("..", "..", "testdata", "models", "knn-v1.bin"))
	enter(t, "cpu")
	write("m.bin", released)
	write("a.csv", "depth,flow,site\n1,10,dry\n")
	write("b.csv", "depth,flow\n8,50\n")
	vkann(t, 0, "train knn --resume m.bin -o m.bin a.csv")
	if _, said := vkann(t, 0, "classify --model m.bin b.csv"); strings.Contains(said, "warning") {
		t.Error(said)
	}
}
