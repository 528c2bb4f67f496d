package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
)

// shop has a name, an amount, a weight and a rate in each row, and a summary after every so many rows and at the end.
func shop(rows, every int, summary func(rows int, amount, weight float64, last bool) string) string {
	var text strings.Builder
	var part, all [2]float64
	text.WriteString("name,amount,weight,rate\n")
	for i := range rows {
		amount, weight := 1+noise(i), 1+noise(i+5)
		fmt.Fprintf(&text, "%c,%g,%g,%d\n", 'p'+i%3, amount, weight, i%7)
		part, all = [2]float64{part[0] + amount, part[1] + weight}, [2]float64{all[0] + amount, all[1] + weight}
		if every > 0 && (i+1)%every == 0 {
			text.WriteString(summary(every, part[0], part[1], false))
			part = [2]float64{}
		}
	}
	return text.String() + summary(rows, all[0], all[1], true)
}

func TestRowsThatSumUpOthersAreLeftOut(t *testing.T) {
	type summary = func(int, float64, float64, bool) string
	total := func(name, rate string) summary {
		return func(_ int, a, w float64, _ bool) string { return fmt.Sprintf("%s,%.1f,%.1f,%s\n", name, a, w, rate) }
	}
	mean := func(n int, a, w float64, _ bool) string {
		return fmt.Sprintf("Average,%.2f,%.2f,\n", a/float64(n), w/float64(n))
	}
	none := func(int, float64, float64, bool) string { return "" }
	for name, c := range map[string]struct {
		rows, every int
		summary     summary
	}{
		"named":          {40, 0, total("TOTAL:", "3")},
		"nameless":       {40, 0, total("", "")},
		"another tongue": {60, 20, total("Yhteensä", "3")},
		"pairs":          {40, 2, total("North Total", "")},
		"single rows":    {12, 1, total("Subtotal", "n/a")},
		"averages":       {60, 20, mean},
		"a whole foot": {40, 0, func(n int, a, w float64, _ bool) string {
			return total("Sum", "-")(n, a, w, true) + mean(n, a, w, true) + "Max,100,100,6\n"
		}},
		"described": {40, 0, func(n int, a, w float64, _ bool) string {
			return "count,40,40,40\n" + mean(n, a, w, true) + "std,29,28,2\nmin,1,1,0\n25%,20,20,1\n50%,50,50,3\n75%,70,70,5\nmax,100,100,6\n"
		}},
		"nameless means": {40, 0, func(n int, a, w float64, _ bool) string {
			return total("", "")(n, a, w, true) + strings.TrimPrefix(mean(n, a, w, true), "Average")
		}},
		"filtered":     {40, 0, func(n int, a, w float64, _ bool) string { return total("Total", "3")(n, 3*a, 2*w, true) }},
		"many batches": {200_000, 50_000, total("", "3")},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{"t.csv": shop(c.rows, c.every, c.summary)})
			for _, o := range []dataset.Options{{}, {Label: "name"}, {Ignore: []string{"name"}, Targets: []string{"amount"}}} {
				want, _ := load(t, shop(c.rows, 0, none), o)
				got, report := loadFile(t, "t.csv", o)
				got.RowNumbers = nil
				expect.Equal(t, []any{got, report.Findings[0].Check}, []any{want, "totals"})
			}
			_, report := loadFile(t, "t.csv", dataset.Options{Memory: 100})
			expect.Equal(t, report.Rows, c.rows)
		})
	}
	_, body, _ := strings.Cut(shop(40, 0, none), "\n")
	for _, name := range []string{"Total", "World"} {
		notes(t, "name,amount,weight,rate\n"+strings.TrimPrefix(shop(40, 0, total(name, "3")), shop(40, 0, none))+body, dataset.Options{}, "totals or averages, at line 2")
	}
	data, _ := load(t, shop(40, 0, total("Total", "3")), dataset.Options{Allow: []string{"totals"}})
	expect.Equal(t, data.Rows, 41)
	notes(t, "year,x\n"+lines(9, func(i int) string { return fmt.Sprint(2000+i/2, ",", 5+i%3) })+"Total,54\n", dataset.Options{}, "at line 11")
}

func TestRowsThatOnlyLookLikeSummariesAreKept(t *testing.T) {
	for _, name := range []string{"Average", "Total", "All", "Max"} {
		notes(t, "c,x\n"+lines(900, func(i int) string {
			return fmt.Sprint([]string{"Good", name, "Poor"}[int(noise(i))%3], ",", 1+int(noise(i+9))%5)
		}), dataset.Options{Label: "c"}, "")
		for _, sorted := range []int{1, 300} { // a survey's answers, most of them the usual one
			notes(t, "c,p,q,r,s,t,u\n"+lines(900, func(i int) string {
				answer := func(k int) any { return max(1, int(noise(7*i+k))%9-5) }
				return fmt.Sprint([]string{"Good", name + " Family", "Poor"}[i/sorted%3], ",", answer(0), ",", answer(1), ",", answer(2), ",", answer(3), ",", answer(4), ",", answer(5))
			}), dataset.Options{}, "")
		}
		notes(t, shop(40, 0, func(int, float64, float64, bool) string { return name + ",99,120,2\n" }), dataset.Options{}, "")
	}
	notes(t, lines(20, func(i int) string { return fmt.Sprint(1 << i) }), dataset.Options{}, "") // each is nearly the sum of those before
	notes(t, "x\n1\n1\n1\n1\n1\n5\n1\n1\n1\n1\n", dataset.Options{}, "")
}

func TestANoteIsNoRow(t *testing.T) {
	for _, note := range []string{"Source: census", "\nNotes: in cm, rounded", "* estimated,,", "# restarted", "\"Last updated: 5 May, at noon\",,"} {
		text := "a,b,c\n1,2,3\n" + note + "\n4,5,6\n" + note + "\n"
		data, report := load(t, text, dataset.Options{})
		expect.Equal(t, []any{data.Values, report.Findings[0].Check}, []any{[]float32{1, 2, 3, 4, 5, 6}, "notes"})
	}
	for _, cut := range []string{"oops", "7,8", "#7", "Item: a red box,8"} {
		refused(t, "a,b,c\n1,2,3\n4,5,6\n"+cut+"\n", dataset.Options{}, "line 4: the table has 3 fields")
	}
}

func TestAHeaderIsNoRow(t *testing.T) {
	body := func(columns int) string {
		return lines(12, func(i int) string {
			return []string{"north", "south"}[i%2] + strings.ReplaceAll(lines(columns, func(c int) string { return fmt.Sprint(",", 40*noise(7*i+c)) }), "\n", "")
		})
	}
	for header, want := range map[string]string{
		"region,2019,2020,2021":                        "number-header",
		"region,2020,2015,2010,2005":                   "number-header",
		"sample,400.1,402.0,404.0,406.1,408.0":         "number-header",
		"region,a,b\n,cm,kg":                           "second-header",
		"region,a,b,c\n,,[kg],":                        "second-header",
		"region,a,b\n,-,-":                             "second-header",
		"region,2019,2020":                             "Options.Header=yes",
		"region,area,2020":                             "Options.Header=yes",
		"region,1,2,5,10,20,50,100,200":                "Options.Header=yes",
		"north,2019,310,2021":                          "",
		"region,a,b\nnorth,1,2\nRegion,A,B\nsouth,2,1": "repeated-header",
	} {
		first, _, _ := strings.Cut(header, "\n")
		text := header + "\n" + body(strings.Count(first, ","))
		notes(t, text, dataset.Options{}, want)
		if data, _ := load(t, text, dataset.Options{}.With(append(findings(t, text, dataset.Options{}), message.Finding{})[0].Options...)); want != "" {
			expect.Equal(t, data.Schema.ColumnNames(), strings.Split(first, ","))
		}
	}
	years := lines(12, func(i int) string { return fmt.Sprint(1990+i, ",", 1991+i, ",", 1992+i) })
	notes(t, years, dataset.Options{}, "")
	data, _ := load(t, "region,2019,2020,2021\n"+body(3), dataset.Options{Allow: []string{"number-header"}})
	expect.Equal(t, data.Rows, 13)
	data, _ = load(t, "y,soil\nwet,clay\ny,soil\ndry,sand\n", dataset.Options{Label: "y"})
	expect.Equal(t, data.Labels, []string{"wet", "dry"})
}
