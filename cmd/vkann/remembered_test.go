package main

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestWhatAModelRemembersOfItsInputIsShown(t *testing.T) {
	file := read("../../testdata/models/mlp-v3.bin")
	enter(t, "cpu")
	write("m.bin", file)
	contains(t, "inspect m.bin", "no data -9999, **, NA missing values mean column units depth in m, share in % constant year")
	for _, want := range []string{`"column_units":{"depth":"m","share":"%"}`, `"missing":"mean"`, `"nodata_text":["**","NA"]`} {
		contains(t, "inspect --json m.bin", want)
	}
	vkann(t, 0, "report --model m.bin -o r.html")
	for _, want := range []string{"-9999, **, NA", "Missing values", "depth in m, share in %"} {
		expect.Equal(t, strings.Contains(read("r.html"), want), true)
	}
}
