package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func TestAnIdentifierIsNoFeature(t *testing.T) {
	shuffled, scattered := func(i int) any { return i * 37 % 101 }, func(i int) any { return 5_000_000_000 + int64(i*i) }
	for _, c := range []struct {
		name  string
		value func(i int) any
		want  string // the finding's check
	}{
		{"n", func(i int) any { return i + 1 }, "identifier"},
		{"rownames", func(i int) any { return fmt.Sprint("car ", i) }, "identifier"},
		{"Unnamed: 0", shuffled, "identifier"},
		{"customerID", func(i int) any { return fmt.Sprint(i, "-VHVEG") }, "identifier"},
		{"patient_id", func(i int) any { return i / 3 }, "identifier"},
		{"account", scattered, "identifier"},
		{"case no", shuffled, "identifier"},
		{"place", shuffled, "row-numbers"},
		{"price", scattered, ""},
		{"humid", func(i int) any { return i % 9 }, ""},
		{"has_id", func(i int) any { return i % 2 }, ""},
		{"ID", func(i int) any { return noise(i) }, ""},
		{"year", func(i int) any { return 1950 + i }, ""},
		{"t", func(i int) any { return 1_700_000_000 + i }, ""},
		{"age", func(i int) any { return 18 + i }, ""},
	} {
		text := "x," + c.name + "\n" + lines(60, func(i int) string { return fmt.Sprint(noise(i), ",", c.value(i)) })
		notes(t, text, dataset.Options{}, c.want)
		if c.want == "identifier" {
			data, _ := load(t, text, dataset.Options{})
			expect.Equal(t, []any{data.Schema.Columns, data.Schema.Layout, data.Values[59]}, []any{[]string{"x"}, "f-", float32(noise(59))})
		}
	}
	counting := "n,x\n" + lines(60, func(i int) string { return fmt.Sprint(i, ",", noise(i)) })
	for _, o := range []dataset.Options{{Label: "n"}, {Ignore: []string{"x"}}, {Columns: []string{"n,x"}}, {Allow: []string{"identifier"}}} {
		o.Allow = append(o.Allow, "measurement-as-label")
		notes(t, counting, o, "")
	}
	notes(t, "day,x\n"+lines(4000, func(i int) string { return fmt.Sprint(1+i%2000, ",", noise(i)) }), dataset.Options{}, "") // it starts again
	var values []float32
	for i := range 20 {
		values = append(values, float32(noise(i)), float32(i))
	}
	data, _ := load(t, npy("20, 2", values...), dataset.Options{})
	expect.Equal(t, []any{data.Cols, data.Values[19]}, []any{1, float32(noise(19))})
	data, _ = load(t, ",x\n7,1\n", dataset.Options{Allow: []string{"identifier"}})
	expect.Equal(t, data.Schema.Columns, []string{"Unnamed: 0", "x"})
}

func TestNumbersWithOneUnitAreNumbers(t *testing.T) {
	for cells, want := range map[string][]float64{
		"16.5%|-2 %|0":              {0.165, -0.02, 0},
		"16,5 %|100 %|0,5 %":        {0.165, 1, 0.005},
		"$1,200|-$3|($4.50)":        {1200, -3, -4.5},
		"1.200,50 €|3,5 €|7":        {1200.5, 3.5, 7},
		"EUR 5|EUR 6.25|EUR -1":     {5, 6.25, -1},
		"5.1 cm|3cm|1e2 cm":         {5.1, 3, 100},
		"36 months|60 months|0":     {36, 60, 0},
		"1.5 mg/dL|2 mg/dL|3 mg/dL": {1.5, 2, 3},
		"-3°C|4°C|.5°C":             {-3, 4, 0.5},
	} {
		text := "x\tv\n1\t" + strings.ReplaceAll(cells, "|", "\n2\t") + "\n"
		notes(t, text, dataset.Options{}, "Options.Allow=units")
		features, _ := load(t, text, dataset.Options{})
		targets, _ := load(t, text, dataset.Options{Targets: []string{"v"}})
		for i, v := range want {
			expect.Equal(t, []float32{features.Row(i)[1], float32(targets.Targets[0][i])}, []float32{float32(v), float32(v)})
		}
	}
	notes(t, "x,v\n1,5 cm\n2,6 cm\n3,70 mm\n", dataset.Options{}, `line 4, column "v": "70 mm" does not have the unit`)
	notes(t, "x,v\n1,5%\n2,6%\n3,0.07\n", dataset.Options{}, `"0.07" does not have the unit`)
	notes(t, "x,v\n1,0%\n1,0%\n1,0%\n2,1 - 10%\n1,0%\n1,11 - 23%\n", dataset.Options{}, "")
	for _, text := range []string{"v\n5 %\n6.5 %\n", "v\n5%\n6,5%\n", "5%\n6.5%\n"} {
		lone, _ := load(t, text, dataset.Options{})
		expect.Equal(t, lone.Values, []float32{0.05, 0.065})
	}
	data, _ := load(t, "v\n5%\n6%\n", dataset.Options{Allow: []string{"units"}})
	expect.Equal(t, data.Schema.Columns, []string{"v=5%", "v=6%"})

	data, _ = load(t, "v,w\n5%,2 cm\n6%,3 cm\n", dataset.Options{})
	model := dataset.Options{Model: &data.Schema}
	model.Model.Means = []float32{0, 0}
	expect.Equal(t, model.Model.Units, map[string]string{"v": "%", "w": "cm"})
	later, _ := load(t, "w,v\n4 cm,7%\n5,0.5\n", model)
	expect.Equal(t, later.Values, []float32{0.07, 4, 0.5, 5})
	notes(t, "w,v\n40 mm,7%\n", model, `"40 mm" does not have the unit`)
}

func TestAFillCodeIsStopped(t *testing.T) {
	table := func(cell string, scale, offset float64) string {
		return "x,v\n" + lines(50, func(i int) string { return fmt.Sprint(i%3, ",", offset+scale*noise(i)) }) + "1," + cell + "\n2,\n"
	}
	skip := dataset.Options{Missing: dataset.Skip}
	for _, code := range []string{"999", "-999", "9999", "-9999", "99999", "-99999", "-32768", "65535", "-999.9"} {
		expect.Equal(t, secondTry(t, table(code, 1, 0), skip, "Options.NoData="+code).Rows, 50)
		expect.Equal(t, secondTry(t, table(code, 1, 0), dataset.Options{Targets: []string{"v"}}, "Options.NoData="+code+" Options.Missing=skip").Rows, 50)
	}
	notes(t, table("-999", 500, 0), skip, "fill-codes") // the only negative value
	for _, text := range []string{table("999", 20, 0), table("999", 0.05, 990), table("-999", 20, -900), table("5000", 1, 0)} {
		notes(t, text, skip, "")
	}
	notes(t, table("999", 1, 0), dataset.Options{Missing: dataset.Skip, Allow: []string{"fill-codes"}}, "")
	wide := func(codes int) string {
		return strings.Repeat("1,", 1999) + "1\n" + strings.Repeat("2,", 1999) + "2\n" + strings.Repeat("999,", codes) + strings.Repeat("3,", 1999-codes) + "3\n"
	}
	expect.Equal(t, []int{len(findings(t, wide(2), skip)), len(findings(t, wide(3), skip))}, []int{0, 3})
	notes(t, "z,x\n1,5\n2,5\n999,6\n", dataset.Options{Categorical: []string{"z"}}, "")
	notes(t, "x\n999\n"+strings.Repeat("1\n", 1e6)+"900\n", skip, "")
	expect.Equal(t, secondTry(t, npy("1, 3, 2", 1, 2, -9999, -9999, 3, 4), dataset.Options{}, "Options.NoData=-9999").Values, []float32{1, 2, 3, 4})
}

func TestADoubtfulDecimalMarkIsStopped(t *testing.T) {
	expect.Equal(t, secondTry(t, "a,b\n\"1,234\",2\n", dataset.Options{}, "Options.Decimal=.").Values, []float32{1234, 2})
	expect.Equal(t, secondTry(t, "a;b\n1.234;2\n", dataset.Options{}, "Options.Decimal=,").Values, []float32{1234, 2})
	expect.Equal(t, secondTry(t, "x\n1,5\n2,25\n", dataset.Options{}, "Options.Decimal=,").Values, []float32{1.5, 2.25})
	notes(t, "1,2,,\n3,4,,\n", dataset.Options{}, "empty-columns")
}
