package main

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestAMapKeepsGaps(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("gaps.csv", "a,b,c,d\n0,NA,2,4\n,,,\n2,3,,-9999\n20,20,20,20\n")
		write("start.csv", "0,0,0,0\n20,20,20,20\n")
		const flags = " --missing keep --nodata -9999 "
		says(t, 0, "train som --grid 2x1 --scale none --init start.csv --neighborhood box --radius 0.1:0.1 -o m.bin"+flags+"gaps.csv", "skipped 1 row")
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
