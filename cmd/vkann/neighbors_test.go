package main

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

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
