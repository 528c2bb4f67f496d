package dataset_test

import (
	"fmt"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func TestTargetsComeFromColumnsOrAFile(t *testing.T) {
	inFolder(t, files{
		"all.npy": npy("2, 3", 7, 1, 0.1, 8, 2, 1), "x.npy": npy("2, 1", 1, 2), "y.npy": npy("2, 2", 0.1, 7, 1, 8), "wide.npy": npy("1, 4", 1, 2, 3, 4),
		"y.csv": "q;p\n7;0,1\n8;1\n", "gap.txt": "0.1 7\nNA 3\n", "long.txt": "1 2\n1 2\n1 2\n1 2\n", "t.csv": "q,x,p\n7,1,.1\n5,3,-9\n8,2,1\n",
	})
	both := []string{"p", "q"}
	read := func(input string, o dataset.Options) ([][]float64, error) {
		data, _, err := dataset.Load(t.Context(), []string{input}, o)
		return data.Targets, err
	}
	want := [][]float64{{0.1, 1}, {7, 8}}
	expect.Equal(t, expect.Must(read("all.npy", dataset.Options{Targets: []string{"3", "1"}})), want)
	expect.Equal(t, expect.Must(read("t.csv", dataset.Options{Targets: both, NoData: []float64{-9}, Missing: dataset.Mean})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "y.npy"})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "y.csv"})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "gap.txt", Missing: dataset.Skip})), [][]float64{{0.1}, {7}})
	for file, cause := range map[string]string{"gap.txt": "gap.txt: line 2, column 1", "long.txt": "more than the data's 2 rows", "wide.npy": "2 targets need a last axis"} {
		_, err := read("x.npy", dataset.Options{Targets: both, LabelFile: file})
		expect.Refused(t, err, cause)
	}
}

func TestAMeasurementAsALabelIsPointedOut(t *testing.T) {
	for _, c := range []struct {
		rows  int
		label func(i int) any
		want  string
	}{
		{9, func(i int) any { return 0.37 * float64(i) }, "Options.Targets=y"},
		{300, func(i int) any { return i * i % 211 * (i % 3) }, "Options.Targets=y"},
		{3000, func(i int) any { return float64(i%150) / 10 }, "Options.Targets=y"},
		{3000, func(i int) any { return i % 100 * 7 }, ""},
		{900, func(i int) any { return min(i, 50+i%4) }, ""}, // codes with a long tail
		{300, func(i int) any { return float64(i%10) / 2 }, ""},
		{300, func(i int) any { return fmt.Sprint("n", i) }, ""},
	} {
		notes(t, "x,y\n"+lines(c.rows, func(i int) string { return fmt.Sprint(i%3, ",", c.label(i)) }), dataset.Options{Label: "y"}, c.want)
	}
}
