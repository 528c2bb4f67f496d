package main

import (
	"regexp"
	"strings"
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

		says(t, 0, "train mlp --label site --hidden 4,3 --activation tanh --rate 0.05 --validation 0 -o m.bin t.csv", "one 1-4-3-2 net")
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

func TestNeighborsAreListedNearestFirst(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("rows.csv", "x,y\n0,0\n3,4\n6,8\n3,4\n0,1\n")
		write("q.csv", "y,x\n0,0\n,1\n8,6\n")
		says(t, 0, "train knn --scale none --k 1 -o m.bin rows.csv", "5 rows without labels")
		const nearest = "query,rank,row,distance\n0,0,0,0\n2,0,2,0\n"
		out, _ := vkann(t, 0, "neighbors --model m.bin --missing skip q.csv")
		expect.Equal(t, out, nearest)
		for range 2 {
			vkann(t, 0, "neighbors --model m.bin --missing skip --k 4 -o out.csv q.csv q.csv")
			lines := strings.Fields(read("out.csv"))
			expect.Equal(t, lines[:8], strings.Fields("query,rank,row,distance 0,0,0,0 0,1,4,1 0,2,1,5 0,3,3,5 2,0,2,0 2,1,1,5 2,2,3,5"))
			expect.Equal(t, lines[len(lines)-2], "5,2,3,5")
		}
	})
}

func TestNeighborsRefusesWhatItCannotDo(t *testing.T) {
	enter(t, "cpu")
	vkann(t, 0, "train knn --k 1 --ignore site -o m.bin t.csv")
	vkann(t, 0, "train fuzzyart --ignore site -o art.bin t.csv")
	says(t, exitUsage, "neighbors --model m.bin --k 4 t.csv", "want 1 to 3, the number of rows in m.bin")
	says(t, exitUsage, "neighbors --model art.bin t.csv", "art.bin is a fuzzyart model")
	says(t, exitUsage, "classify --model m.bin t.csv", "m.bin has no labels")
	says(t, exitUsage, "eval --model m.bin t.csv", "vkann neighbors")
	write("mine.csv", "a,b\n1,2\n")
	says(t, exitFailed, "neighbors --model m.bin -o mine.csv t.csv", "--force")
	expect.Equal(t, read("mine.csv"), "a,b\n1,2\n")
}

func TestAFarQueryTakesTheClassOfItsNearestRow(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("rows.csv", "x,y,size\n1,5,small\n1.5,4,small\n1.2,6,small\n6,5,large\n")
		write("q.csv", "x,y\n999999999,5\n-1e12,5\n")
		for _, kind := range []string{"knn --k 1", "parzen", "som --grid 4x1"} {
			vkann(t, 0, "train "+kind+" --label size -o m.bin rows.csv")
			out, _ := vkann(t, 0, "classify --model m.bin q.csv")
			if lines := strings.Fields(out); !strings.Contains(lines[1], "large") || !strings.Contains(lines[2], "small") {
				t.Errorf("%s gives %s", kind, lines)
			}
		}
	})
}
