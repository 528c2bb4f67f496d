package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// writeSites has two rows of a rare class at each of three sites. Depth alone tells them apart.
func writeSites() {
	text := "name,depth,still,site,class\n"
	for i := range 18 {
		text += fmt.Sprintf("r%d,%d,7,s%d,%s\n", i, i+100*(i/12), i%3, []string{"common", "rare"}[i/12])
	}
	write("t.csv", text)
}

func TestTune(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		writeSites()
		const shared = " --label class --id name -o m.bin t.csv"
		prints(t, "tune knn --try k=11/1/99 --try scale=none/minmax --group Site --folds 3"+shared,
			"k   scale   accuracy  spread\n11  none    0.6667    0.0000\n11  minmax  0.6667    0.0000\n1   none    1.0000    0.0000  best\n"+
				"1   minmax  1.0000    0.0000\n99  none    failed    -\n99  minmax  failed    -\n")
		tuned := read("m.bin")
		vkann(t, 0, "train knn --k 1 --scale none --ignore site"+shared)
		expect.Equal(t, tuned, read("m.bin"))
		prints(t, "tune parzen --try sigma=0.1/auto --folds 2 --ignore site --json"+shared,
			`{"measure":"accuracy","trials":[{"settings":{"sigma":0.1},"scores":[1,1],"mean":1,"spread":0},{"settings":{"sigma":"auto"},"scores":[1,1],"mean":1,"spread":0}],"best":0}`+"\n")
		says(t, 0, "tune kmeans --try clusters=3/2 --folds 2 --ignore class --ignore site --id name -o m.bin t.csv", "2 clusters from 18 patterns, with clusters=2")
		contains(t, "tune som --try grid=2x1/3x1 --epochs 3 --folds 2 --ignore class --ignore site --id name -o m.bin t.csv", "grid minus quantization error spread")
		contains(t, "inspect m.bin", "epochs 3")
	})
}

func TestTuneRefusesBeforeAnyWork(t *testing.T) {
	enter(t, "cpu")
	for flags, want := range map[string]string{
		"--try depth=1/2": `"depth" is not a training setting of knn; it has k, metric, range, sample, scale, threshold, transform, weights`, "--try missing=skip/mean": "not a training setting",
		"--try k=1,2": "values have / between them", "--try k": "want values", "--try k=1/0": "with k=0: k 0", "--try k=1/2 --k 3": "given twice",
		"": "name a flag", "--try k=1 --folds 1": "want 2 or more", "--try k=1 --resume m.bin": "each trial starts anew",
		"--try scale=none --range 0:1": "not both", "--try k=" + strings.Repeat("1/", 10_000) + "1": "limit",
	} {
		if _, said := vkann(t, exitUsage, "tune knn --label site -o m.bin t.csv "+flags); !strings.Contains(said, want) || strings.Contains(said, "device:") {
			t.Errorf("%.40s said %q, want %q", flags, said, want)
		}
	}
	says(t, exitUsage, "tune som --try scale=none/unit --ignore site -o m.bin t.csv", "needs a score of labels or targets")
	says(t, exitFailed, "tune knn --try k=1 --label site --group site -o m.bin t.csv", "cannot be both the label and the group")
	says(t, exitFailed, "tune kmeans --try clusters=2 --group site -o m.bin p.png", "p.png: it is no table")
}

func TestImportance(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		writeSites()
		vkann(t, 0, "train knn --k 1 --scale none --label class --ignore name -o m.bin t.csv")
		matches(t, "eval --importance --model m.bin t.csv", `column +fall in accuracy when shuffled +spread\ndepth +0\.[3-6]\d+ +0\.\d+\nstill +0\.0000 +0\.0000\nsite +0\.0000 +0\.0000\n$`)
		vkann(t, 0, "train kmeans --clusters 2 --scale none --ignore class --ignore name -o m.bin t.csv")
		matches(t, "eval --importance --json --model m.bin t.csv", `"importance":\{"measure":"agreement","baseline":1,"columns":\[\{"column":"depth","mean":0\.[3-6].*"column":"site","mean":0,"spread":0\}\]\}`)
	})
}
