package main

import (
	"regexp"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func matches(t *testing.T, line, pattern string) {
	t.Helper()
	got, _ := vkann(t, 0, line)
	mustMatch(t, got, pattern)
}

func mustMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got\n%s\nwant %s", got, pattern)
	}
}

func TestClassifiersThatGiveProbabilities(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("q.csv", "depth\n0\nNA\n8\n")
		says(t, 0, "train knn --label site --k 3 -o k.bin t.csv", "3 rows with k 3")
		prints(t, "classify --model k.bin --scores --missing skip q.csv",
			"label,confidence,p:-1,p:=2+2\n-1,0.6666667,0.6666667,0.33333334\n,,,\n-1,0.6666667,0.6666667,0.33333334\n")
		matches(t, "eval --model k.bin t.csv", `accuracy +0.6667\n(.*\n)*true \\ predicted +-1 +=2\+2\n-1 +2 +0\n=2\+2 +1 +0\n$`)
		matches(t, "inspect k.bin", `class +rows\n-1 +2\n=2\+2 +1\n`)

		vkann(t, 0, "train parzen --label site --sigma 0.01 --scale none -o p.bin t.csv")
		write("more.csv", "site,depth\nnew,4\n")
		says(t, 0, "train parzen --resume p.bin -o p.bin more.csv", "4 windows with sigma 0.01")
		matches(t, "classify --model p.bin --scores --density more.csv", `^label,confidence,p:-1,p:=2\+2,p:new,log_density\nnew,1,0,0,1,2\.29993\d*\n$`)
		vkann(t, 0, "train parzen --ignore site --sigma 0.01 --scale none -o d.bin t.csv")
		matches(t, "classify --model d.bin -", `^log_density\n2\.58761\d*\n$`)
		matches(t, "eval --json --model d.bin -", `"mean_log_density":2\.58761`)

		says(t, 0, "train mlp --label site --hidden 4,3 --activation tanh --rate 0.05 -o m.bin t.csv", "one 1-4-3-2 net")
		says(t, 0, "train mlp --resume m.bin --optimizer rprop --epochs 3 -o m.bin t.csv", "after 3 epochs")
		matches(t, "classify --model m.bin t.csv", `^label,confidence\n(-1,[01].*\n){2}'=2\+2,[01].*\n$`)
		matches(t, "inspect m.bin", "tanh, cross-entropy loss, rprop\ntrained +to epoch 203")
	})
}

func TestMistakesWithClassifiers(t *testing.T) {
	enter(t, "cpu")
	vkann(t, 0, "train mlp --label site -o m.bin t.csv")
	before := read("m.bin")
	says(t, exitFailed, "train mlp --label site --rate 1e20 -o m.bin t.csv", "try a lower rate")
	for line, want := range map[string]string{
		"train mlp -o m.bin t.csv":                                 "needs labels",
		"train mlp --label site --hidden 4x4 -o m.bin t.csv":       "such as 128,64",
		"train mlp --label site --batch 0 -o m.bin t.csv":          "1 or more, or full",
		"train mlp --label site --class-weight x -o m.bin t.csv":   "none or balanced",
		"train mlp --resume m.bin --hidden 7 -o m.bin t.csv":       "leave out --hidden",
		"train parzen --sigma -1 -o m.bin t.csv":                   "sigma -1",
		"train knn --label site --k 0 -o m.bin t.csv":              "k 0",
		"train parzen --checkpoint c.bin -o m.bin t.csv":           "unknown flag: --checkpoint",
		"train knn --label site --checkpoint c.bin -o m.bin t.csv": "unknown flag: --checkpoint",
		"classify --model m.bin --density t.csv":                   "is for parzen",
		"plot --model m.bin --view confusion -o x.png":             "needs an input",
	} {
		says(t, exitUsage, line, want)
	}
	expect.Equal(t, read("m.bin"), before)
}
