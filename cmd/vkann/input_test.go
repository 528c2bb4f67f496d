package main

import (
	"os"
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

func TestEveryKindStopsDataFarFromItsOwnUntilItLearnsIt(t *testing.T) {
	enter(t, "cpu")
	write("old.csv", "x,mass,y\n0,1,a\n4,2,a\n9,3,b\n")
	write("new.csv", "x,mass,y\n"+strings.Repeat("0,1000,a\n9,2000,b\n", 10))
	const refusal = `new.csv: line 2, column "mass" is 1000, and the training data had 1 to 3; most rows are that far out`
	for i, kind := range everyKind {
		scale := []string{"--scale minmax", "--scale standard", "--scale unit", "--scale none", "--range 0:3000"}[i%5]
		resume := "train " + strings.Fields(kind)[0] + " --resume m.bin -o m.bin new.csv"
		vkann(t, 0, "train "+kind+" "+scale+" --label y -o m.bin old.csv")
		says(t, 1, "classify --model m.bin new.csv", refusal)
		says(t, 1, resume, refusal)
		vkann(t, 0, resume+" --allow outside-training")
		if _, said := vkann(t, 0, "eval --model m.bin new.csv old.csv"); strings.Contains(said, "training data had") {
			t.Errorf("%s: %s", kind, said)
		}
	}
	vkann(t, 0, "train parzen --ignore y -o m.bin old.csv")
	vkann(t, 0, "classify --model m.bin new.csv")
	vkann(t, 0, "train parzen --label y -o m.bin old.csv")
	vkann(t, 0, "classify --density --model m.bin new.csv")
}

func TestARefusalEndsWithTheFlagsToPaste(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "Id,it's sold,x,y\n1,2024-01-05,1,10\n2,2024-01-06,**,20\n3,2024-01-07,5,30\n4,2024-01-08,-9999,40\nTotal,,,100\n")
	says(t, 1, "train knn --k 1 --target y -o m.bin t.csv", "\ntry: --ignore 'it'\"'\"'s sold' --nodata -9999 --nodata '**' --missing mean\n")
	_, said := vkann(t, 0, "train knn --k 1 --target y -o m.bin --ignore 2 --nodata -9999 --nodata ** --missing mean t.csv")
	expect.Equal(t, strings.Count(said, "mended: t.csv: "), 2)
	write("q.csv", "x,y\n1,10\n5,30\n5,30\n**,20\n")
	prints(t, "classify --model m.bin q.csv", "y\n10\n30\n30\n30\n") // the last is the mean of the two rows that were filled alike
	says(t, 1, "classify --model m.bin --missing error q.csv", "is a no-data value")
	write("t.csv", "x,y\n1,0.1\n2,0.5\n3,0.7\n4,1.1\n,1.5\n")
	says(t, 1, "train knn --label y -o m.bin t.csv", "\ntry: --target y --missing mean\n")
	vkann(t, 0, "train knn --label y -o m.bin t.csv --target y --missing mean")
	says(t, 1, "train artmap --label y -o m.bin t.csv", "\ntry: --missing mean\n")
	says(t, 2, "classify --model m.bin --allow everything q.csv", "one of totals, ")
}

func TestEvalRefusesLabelsThatAreAllUnknown(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "x,y\n0,wet\n9,dry\n")
	vkann(t, 0, "train knn --k 1 --label y -o m.bin t.csv")
	write("q.csv", "x,y\n0,WET\n9,Dry\n")
	expect.Equal(t, accuracy(t, "--model m.bin q.csv"), 1)
	write("q.csv", "x,y\n0,0\n9,1\n")
	says(t, 1, "eval --model m.bin q.csv", `none of its labels, such as "0", is among the model's classes, such as "dry"`)
}

func TestTrackRefusesAModelOfFractions(t *testing.T) {
	enter(t, "cpu")
	writeArray[float32]("p.npy", "<f4", "1, 2, 3", 0.75, 0, 0, 0, 0, 0.75)
	write("labels.txt", "ball\ngrass\n")
	vkann(t, 0, "train knn --k 1 --labels labels.txt -o m.bin p.npy")
	says(t, 1, "track --model m.bin p.png", "frames have values up to 255, and the training data had none beyond 0.75")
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

func TestAResultInAnInputFolderIsNoInput(t *testing.T) {
	enter(t, "cpu")
	expect.Must(0, os.Mkdir("year", 0o700))
	write("year/jan.csv", "x,y\n0,wet\n")
	write("year/feb.csv", "x,y\n9,dry\n")
	vkann(t, 0, "train knn --k 1 --label y -o m.bin year")
	for range 2 {
		vkann(t, 0, "classify --model m.bin -o year/out.csv year")
		expect.Equal(t, read("year/out.csv"), "label,confidence\ndry,1\nwet,1\n")
	}
	says(t, 1, "classify --force --model m.bin -o year/jan.csv year", "is an input")
}
