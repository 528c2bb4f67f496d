package dataset_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/dataset/internal/checks"
	"github.com/vkann/vkann/nets/message"
)

// findings gives those of a load, whether it was refused or not.
func findings(t *testing.T, contents string, options dataset.Options) []message.Finding {
	t.Helper()
	options.Stdin = strings.NewReader(contents)
	_, report, err := dataset.Load(t.Context(), []string{"-"}, options)
	if refusal, is := errors.AsType[*message.Refusal](err); is {
		return refusal.Findings
	}
	expect.Must(0, err)
	return report.Findings
}

// notes fails unless reading gives just the one finding or, if none is wanted, no finding.
func notes(t *testing.T, contents string, options dataset.Options, want string) {
	t.Helper()
	if got := findings(t, contents, options); len(got) != min(1, len(want)) || len(got) == 1 && !strings.Contains(got[0].Message.Error(), want) {
		t.Errorf("%.60q: %v, want %q", contents, got, want)
	}
}

// secondTry loads an input that is refused once, with the options that the refusal ends with.
func secondTry(t *testing.T, contents string, options dataset.Options, want string) nets.Data {
	t.Helper()
	options.Stdin = strings.NewReader(contents)
	_, _, err := dataset.Load(t.Context(), []string{"-"}, options)
	refusal, is := errors.AsType[*message.Refusal](err)
	if !is || !strings.HasSuffix(err.Error(), "\ntry: "+want) {
		t.Fatalf("%.60q: %v, want a refusal that ends with %s", contents, err, want)
	}
	data, _ := load(t, contents, options.With(refusal.Options...))
	return data
}

func lines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// noise is a number from 0 to 99.9 that looks random.
func noise(i int) float64 { return float64((i*i*7919+i*104729)%1000) / 10 }

func TestFindingsAreData(t *testing.T) {
	text := ",n,x,c\n" + lines(12, func(i int) string {
		return fmt.Sprint(i, ",", 1+i, ",", i%3, ",", []string{"caf\u00e9", "cafe\u0301"}[i%2])
	})
	_, report := load(t, text, dataset.Options{Label: "c"})
	var got []string
	for i, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Check, " ", f.Outcome, " ", f.File, " ", f.Column))
		expect.Equal(t, []any{report.Notes[i], strings.Contains(report.Notes[i], "Options.Allow="+f.Check)}, []any{f.Message.Error(), true})
	}
	expect.Equal(t, got, []string{"identifier mend - 1", "identifier mend - n", "alike-labels mend - "})
}

func TestEveryCheckIsDocumented(t *testing.T) {
	page := string(expect.Must(os.ReadFile("../../docs/checks.md")))
	for _, check := range checks.All {
		row := fmt.Sprintf("| `%s`%s | %s |", check.Name, map[bool]string{true: " †"}[check.Firm], check.Outcome)
		expect.Equal(t, regexp.MustCompile("(?m)^"+regexp.QuoteMeta(row)).FindString(page), row)
	}
}

func TestOnlyACheckThatCanBeTurnedOffIsAllowed(t *testing.T) {
	for _, name := range []string{"total", "missing-values"} {
		expect.Refused(t, dataset.Options{Allow: []string{name}}.Check(), "one of totals, ")
	}
}

var untidy = "day,note,,a,a,depth,doors,void,sold on,kind,\xe4,y\n" + lines(1500, func(i int) string {
	depth, doors, kind := fmt.Sprint(noise(i)), fmt.Sprint(2+i%3), []string{"u", "v"}[i%2]
	switch i {
	case 700:
		depth = "-9999"
	case 800:
		depth = "**"
	case 900, 901:
		doors = "5more"
	case 1400:
		kind = "7"
	}
	return fmt.Sprintf("2024-03-%02d,seen by %d,1,%g,2,%s,%s,,%d:30,%s,1,%g", i%28+1, i, noise(i+1), depth, doors, i%24, kind, noise(i+2)+0.01)
})

func TestOneRefusalSettlesEveryFinding(t *testing.T) {
	const want = `Options.Ignore=3 Options.Ignore=5 Options.Encoding=windows-1252 Options.Ignore=day Options.Ignore=note Options.Ignore="sold on" Options.Targets=y ` +
		`Options.NoData=-9999 Options.Ignore=void Options.NoData=** Options.Categorical=doors Options.Categorical=kind Options.Missing=mean`
	data := secondTry(t, untidy, dataset.Options{Label: "y"}, want)
	expect.Equal(t, fmt.Sprint(data.Rows, data.Schema.ColumnNames(), data.Schema.Targets), "1500 [a depth doors kind ä] [y]")
	expect.Equal(t, math.Abs(data.At(700, 1)-50) < 2 && data.At(800, 1) == data.At(700, 1), true)

	inFolder(t, files{"t.csv": untidy})
	_, _, err := dataset.Load(t.Context(), []string{"t.csv"}, dataset.Options{Label: "y", Memory: 1000})
	expect.Refused(t, err, want)
}

func TestARefusalKeepsTheFindingsBeforeABrokenRow(t *testing.T) {
	refused(t, "a,b\n1,\n3,4\n5\n", dataset.Options{}, "line 4: the table has 2 fields a row")
	refused(t, "a,b\n1,\n3,4\n5\n", dataset.Options{}, `line 2, column "b": the cell is empty`)
}

// answered counts the rows that a reader gives, absent ones included, before its error.
func answered(t *testing.T, path string, options dataset.Options) (rows int, _ error) {
	reader := expect.Must(dataset.Open([]string{path}, options))
	defer reader.Close()
	for {
		batch, err := reader.Next(t.Context())
		if err != nil {
			return rows, err
		}
		rows += max(batch.Rows, len(batch.Absent))
	}
}

func TestOnlyAPipeGivesTheRowsBeforeABadOne(t *testing.T) {
	model := &nets.Schema{Columns: []string{"a", "b"}, Means: []float32{2, 2}, Least: []float64{0, 0}, Greatest: []float64{5, 5}}
	for bad, want := range map[string]string{"1,x": "is not a number", "1": "2 fields a row", "1,-999": "fill-codes", "1,": "the cell is empty"} {
		text := "a,b\n1,2\n,\n3,4\n" + bad + "\n2,2\n"
		inFolder(t, files{"t.csv": text})
		for path, good := range map[string]int{"-": 3, "t.csv": 0} {
			rows, err := answered(t, path, dataset.Options{Model: model, Live: true, Stdin: strings.NewReader(text)})
			expect.Equal(t, rows, good)
			expect.Refused(t, err, want)
		}
	}
	inFolder(t, files{"t.csv": "a,b\n1,x\n" + strings.Repeat("1,2\n", 1e6) + "?,2\n"})
	_, err := answered(t, "t.csv", dataset.Options{Model: model})
	expect.Refused(t, err, "line 1000003")
}

func TestAModelKeepsItsRulesForGaps(t *testing.T) {
	data, _ := load(t, "a,b\n1,**\n3,8\n5,-9\n", dataset.Options{Missing: dataset.Mean, NoData: []float64{-9}, NoDataText: []string{"**"}})
	model := data.Schema
	model.Means = []float32{3, 8}
	later, _ := load(t, "b,a\n**,-9\n", dataset.Options{Model: &model})
	expect.Equal(t, later.Values, []float32{3, 8})
	refused(t, "b,a\n**,1\n", dataset.Options{Model: &model, Missing: dataset.Refuse}, "is a no-data value")
}

func TestTextIsNeverDecodedByAGuess(t *testing.T) {
	text := "x,y,z\n" + strings.Repeat("1,\xe4\xe0,a\n9,\xed\xe5\xf2,b\n", 3)
	for _, o := range []dataset.Options{{Label: "y"}, {}, {IDs: []string{"y"}}} {
		notes(t, text, o, `line 2, column "y", "\xe4\xe0", is not UTF-8`)
	}
	notes(t, text, dataset.Options{Ignore: []string{"y"}}, "")
	notes(t, "x,y\n1,\x81\n", dataset.Options{Label: "y", Encoding: "shift_jis"}, "has bytes that the encoding lacks")
	notes(t, "x,y\n1,\ufffd\n", dataset.Options{Label: "y"}, "")
	data, _ := load(t, text, dataset.Options{Label: "y", Encoding: "windows-1251"})
	expect.Equal(t, data.Labels[:2], []string{"да", "нет"})
	data, _ = load(t, text, dataset.Options{Label: "y", Allow: []string{"encoding"}})
	expect.Equal(t, data.Labels[:2], []string{`\xe4\xe0`, `\xed\xe5\xf2`})
	expect.Equal(t, secondTry(t, "x,Gr\xf6\xdfe\n1,2\n", dataset.Options{Label: "Größe"}, "Options.Encoding=windows-1252").Labels, []string{"2"})
	expect.Equal(t, secondTry(t, "x;p\n1;5 \x80\n2;7 \x80\n", dataset.Options{}, "Options.Encoding=windows-1252").Values, []float32{1, 5, 2, 7})
	inFolder(t, files{"labels": "\xe4\xe0\n"})
	notes(t, "1\n", dataset.Options{LabelFile: "labels"}, "labels: label 1")
	data, _ = load(t, "1\n", dataset.Options{LabelFile: "labels", Encoding: "cp1251"})
	expect.Equal(t, data.Labels, []string{"да"})
	expect.Refused(t, dataset.Options{Encoding: "klingon"}.Check(), "want a WHATWG name")
}

func TestColumnsChooseTheFeatures(t *testing.T) {
	text := "id,a,\"a,b\",b,day,y\n1,2,3,4,2024-01-05,u\n"
	for list, want := range map[string]string{"b, A": "[a b] [2 4]", "a,b": "[a,b] [3]", "a|b": "[a b] [2 4]", "id,a,b": "[id a,b] [1 3]", "4,y": "[b] [4]"} {
		data, _ := load(t, text, dataset.Options{Label: "y", Columns: strings.Split(list, "|")})
		expect.Equal(t, fmt.Sprint(data.Schema.Columns, data.Values), want)
	}
	refused(t, text, dataset.Options{Columns: []string{"a,c"}}, `there is no column "c"`)
}
