package dataset_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
)

// notes fails unless reading gives just the one note or, if none is wanted, no note.
func notes(t *testing.T, contents string, options dataset.Options, want string) {
	t.Helper()
	_, report := load(t, contents, options)
	if got := strings.Join(report.Notes, "\n"); !strings.Contains(got, want) || len(report.Notes) != min(1, len(want)) {
		t.Errorf("%.60q: %q, want %q", contents, got, want)
	}
}

func lines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestFindingsAreData(t *testing.T) {
	text := ",n,x,c\n" + lines(12, func(i int) string {
		return fmt.Sprint(i, ",", 100+i, ",", i%3, ",", []string{"caf\u00e9", "cafe\u0301"}[i%2])
	})
	_, report := load(t, text, dataset.Options{Label: "c"})
	var got []string
	for i, f := range report.Findings {
		got = append(got, fmt.Sprintln(f.Check, f.Outcome, f.File, f.Column, f.Options))
		expect.Equal(t, report.Notes[i], f.Message.Error())
	}
	expect.Equal(t, got, []string{"row-names warn - 1 [Options.Ignore=1]\n", "identifier warn - n [Options.Ignore=n]\n", "alike-labels warn   []\n"})
	expect.Equal(t, strings.Contains(report.Notes[0], "row names") && strings.Contains(report.Notes[2], "look alike"), true)
}

func TestEveryCheckIsDocumented(t *testing.T) {
	page := string(expect.Must(os.ReadFile("../../docs/input.md")))
	for _, check := range checks.All {
		expect.Equal(t, regexp.MustCompile("(?m)^\\| `"+check.Name+"`").FindString(page), "| `"+check.Name+"`")
	}
}

func TestARowOfTotals(t *testing.T) {
	table := "a,b,note\n1.5,20,\"two\nlines\"\n\n2.5,13,\n2,15,\n"
	for foot, want := range map[string]string{
		"6,48,Total\n":            "line 7 holds the sums",
		"NA,1,\n6,48,\n2,16,\n,,": "line 8 holds the sums",
		"6,31,\n":                 "",
		"2.5,20,\n":               "",
	} {
		notes(t, table+foot, dataset.Options{Ignore: []string{"note"}, Missing: dataset.Skip}, want)
	}
	notes(t, npy("6,", 1, 2, 1, 2, 2, 8), dataset.Options{}, "row 6 holds the sums")
	notes(t, lines(20, func(i int) string { return fmt.Sprint(1 << i) }), dataset.Options{}, "") // each is nearly the sum of those before
}

func TestARunningNumber(t *testing.T) {
	for want, number := range map[string]func(int) int{
		`column "case no" is a running number`: func(i int) int { return 1_000_000_001 + i },
		"Options.Ignore=3":                     func(i int) int { return i * 37 % 101 }, // shuffled, with some taken out
		"":                                     func(i int) int { return i * i },
	} {
		notes(t, "c,x,case no\n"+lines(60, func(i int) string { return fmt.Sprint("u,", i/2, ",", number(i)) }), dataset.Options{Label: "c"}, want)
	}
	notes(t, lines(60, func(i int) string { return fmt.Sprint(i) }), dataset.Options{}, "") // nothing else is left to learn from
}

func TestDataFarOutsideTheTrainingBounds(t *testing.T) {
	table := dataset.Options{Model: &nets.Schema{
		Columns: []string{"depth", "year", "rare"}, Means: []float32{15, 2024, 0}, Least: []float64{10, 2024, 0}, Greatest: []float64{20, 2024, 0},
	}}
	usual := "depth,year,rare\n" + strings.Repeat("25,2024,0\n", 99)
	for text, want := range map[string]string{
		usual + "60,2024,9\n":                      "",
		usual + "15,2025,0\n":                      `line 101, column "year" is 2025, and the training data had only 2024`,
		usual + "-999,2024,0\n":                    `line 101, column "depth" is -999, and the training data had 10 to 20`,
		usual + strings.Repeat("60,2024,1\n", 6):   "(2 features are that far out)",
		usual + strings.Repeat("15,2024,0\n", 3e5): "",
		usual + strings.Repeat("15,2024,0\n", 3e5) + strings.Repeat("15,2025,0\n", 200): `column "year" is 2025`,
	} {
		notes(t, text, table, want)
	}
	bands := func(mean float32, greatest float64) dataset.Options {
		return dataset.Options{Model: &nets.Schema{Pattern: nets.Pixel, Means: []float32{mean, mean, mean}, Least: make([]float64, 3), Greatest: []float64{greatest, greatest, greatest}}}
	}
	fractions := npy("1, 1, 3", 0.5, 1, 0)
	notes(t, strip(red), bands(0.5, 1), "band 1 is 200, and the training data had 0 to 1")
	notes(t, fractions, bands(100, 255), "no value is beyond 1, and the training data had 0 to 255")
	notes(t, fractions, bands(0.5, 1), "")
	notes(t, strip(black), bands(100, 255), "")
}

func TestAnArrayThatLooksBandsFirst(t *testing.T) {
	array := func(a, b, c int) string { return npy(fmt.Sprint(a, ",", b, ",", c), make([]float32, a*b*c)...) }
	notes(t, array(3, 20, 30), dataset.Options{}, "moveaxis(x, 0, -1)")
	notes(t, array(50, 8, 8), dataset.Options{}, "Options.Pattern=image")
	notes(t, npy("1, 3, 5, 5", make([]float32, 75)...), dataset.Options{}, "moveaxis(x, 1, -1)")
	notes(t, array(50, 8, 8), dataset.Options{Pattern: nets.Image}, "")
	notes(t, array(20, 30, 3), dataset.Options{}, "")
	notes(t, array(30, 30, 40), dataset.Options{}, "")
	refused(t, array(3, 20, 30), dataset.Options{Model: pixelModel}, "bands must come last")
}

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

func TestLabelsThatLookAlike(t *testing.T) {
	for _, slip := range []string{"NORTH", "north.", "ｎｏｒｔｈ", "**north**", "<b>north</b>&nbsp;", "\x1b[32mnorth\x1b[0m"} {
		notes(t, "x,c\n1,north\n2,"+slip+"\n", dataset.Options{Label: "c"}, "look alike")
	}
	notes(t, "x,c\n1,a\n2,A\n3,A+\n4,A-\n5,.\n6,!\n", dataset.Options{Label: "c"}, "")
	notes(t, "x,c\n1,1.1\n2,1.10\n", dataset.Options{Label: "c"}, `"1.1" and "1.10" look alike`)
	notes(t, "x,c\n1,1\n2,1.0\n3,01\n", dataset.Options{Label: "c"}, "")
}
