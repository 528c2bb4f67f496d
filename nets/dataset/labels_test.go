package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestOneHotLabels(t *testing.T) {
	rows, pixels := "5\n7\n6\n", npy("3, 2, 1", 1, 2, 3, 4, 5, 6)
	for _, c := range []struct{ data, labels, want string }{
		{rows, npy("3, 3", 0, 0, 1, 1, 0, 0, 0, 1, 0), "[2 0 1]"},
		{rows, npy("3, 2", 0, 1, 0, 0, 1, 0), "[1 0]"},
		{rows, npy("1, 3", 0, 1, 0), "[0 1 0]"},
		{rows, "0.0e+00 1.0e+00\n1 0\n0 1\n", "[1 0 1]"},
		{rows, "wet,dry\nTrue,False\nFalse,True\nTrue,False\n", "[wet dry wet]"},
		{rows, "0,1,2\n0,0,1\n0,1,0\n0,0,1\n", "[2 1 2]"},
		{rows, "1,0\n0,0\n1,0\n", "[1,0 0,0 1,0]"},
		{pixels, npy("3, 2", 0, 1, 1, 0, 0, 1), "[0 1 1 0 0 1]"},
		{pixels, npy("3, 2, 2", 0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1), "[1 1 1 0 0 1]"},
	} {
		inFolder(t, files{"labels": c.labels})
		data, _ := load(t, c.data, dataset.Options{LabelFile: "labels", Missing: dataset.Skip})
		expect.Equal(t, fmt.Sprint(data.Labels), c.want)
	}
	for labels, want := range map[string]string{
		npy("1001, 2", make([]float32, 2002)...): "2 columns, which are not one-hot",
		strings.Repeat("0,1\n", 1000) + "1,1\n":  "row 1001 is not",
	} {
		inFolder(t, files{"labels": labels})
		refused(t, strings.Repeat("1\n", 1001), dataset.Options{LabelFile: "labels"}, want)
	}
}

func TestLabelsThatDifferInCaseOrMarkupAreOneClass(t *testing.T) {
	labels := func(text string, o dataset.Options) string {
		o.Label = "c"
		data, _ := load(t, "x,c\n1,"+strings.ReplaceAll(text, " ", "\n1,")+"\n", o)
		return strings.Join(data.Labels, " ")
	}
	for _, slip := range []string{"NORTH", "north.", "ｎｏｒｔｈ", "**north**", "<b>north</b>&nbsp;", "\x1b[32mnorth\x1b[0m"} {
		expect.Equal(t, labels(slip+" north north", dataset.Options{}), "north north north")
	}
	for _, apart := range []string{"a A A+ A- . ! * **", "Co CO", "hid hId had hAd HID", "1 01"} {
		expect.Equal(t, labels(apart, dataset.Options{}), apart)
	}
	expect.Equal(t, labels("North north", dataset.Options{Allow: []string{"alike-labels"}}), "North north")
	model := &nets.Schema{Columns: []string{"x"}, Means: []float32{0}, Classes: []string{"East", "east", "north"}}
	expect.Equal(t, labels("NORTH NORTH east East EAST West west west", dataset.Options{Model: model}), "north north east East EAST west west west")
	notes(t, "x,c\n1,1.1\n2,1.10\n", dataset.Options{Label: "c"}, `"1.1" and "1.10" are one number`)
}

func TestNAIsNeverSilentlyAClass(t *testing.T) {
	skip := dataset.Options{Label: "c", Missing: dataset.Skip}
	for _, text := range []string{"x,c\n1,0\n2,NA\n3,1\n", "x,c\n1,0\n2,None\n3,1\n", "x,c\n1,u\n2,NA\nNA,v\n3,v\n"} {
		data, _ := load(t, text, skip)
		expect.Equal(t, data.Values, []float32{1, 3})
		notes(t, text, dataset.Options{Label: "c"}, "missing-values")
	}
	for _, word := range []string{"NA", "?", "nan", "#N/A"} {
		text := "x,c\n1,EU\n2," + word + "\n3,None\n"
		expect.Equal(t, secondTry(t, text, skip, "Options.NoData="+word).Labels, []string{"EU", "None"})
		data, _ := load(t, text, dataset.Options{Label: "c", Allow: []string{"na-label"}})
		expect.Equal(t, data.Labels, []string{"EU", word, "None"})
		notes(t, text, dataset.Options{Label: "c", Model: &nets.Schema{Columns: []string{"x"}, Means: []float32{0}, Classes: []string{"EU", word}}}, "")
	}
}
