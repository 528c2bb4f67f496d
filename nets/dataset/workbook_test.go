package dataset_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
)

// fillSheet takes rows that "|" separates, of cells that commas separate.
func fillSheet(book *excelize.File, sheet, rows string) {
	expect.Must(book.NewSheet(sheet))
	for r, row := range strings.Split(rows, "|") {
		for c, text := range strings.Split(row, ",") {
			name := expect.Must(excelize.CoordinatesToCellName(c+1, r+1))
			if number, err := strconv.ParseFloat(text, 64); err == nil {
				expect.Must(0, book.SetCellValue(sheet, name, number))
			} else if text != "" {
				expect.Must(0, book.SetCellValue(sheet, name, text))
			}
		}
	}
}

func saved(book *excelize.File) string { return expect.Must(book.WriteToBuffer()).String() }

func mergedBook(rows, merges string) string {
	book := excelize.NewFile()
	fillSheet(book, "Sheet1", rows)
	for merge := range strings.FieldsSeq(merges) {
		first, last, _ := strings.Cut(merge, ":")
		expect.Must(0, book.MergeCell("Sheet1", first, last))
	}
	return saved(book)
}

// What each writer notes about a book's calculation.
var (
	excel       = excelize.CalcPropsOptions{CalcID: new(uint(191029))}
	libreOffice = excelize.CalcPropsOptions{CalcID: new(uint(0))}
	library     = excelize.CalcPropsOptions{CalcID: new(uint(124519)), FullCalcOnLoad: new(true)}
)

// rawBook has rows of XML below the header "x,y". Style 1 is a date and time, 2 a time and 3 a duration.
func rawBook(writer excelize.CalcPropsOptions, rows ...string) string {
	book := excelize.NewFile()
	fillSheet(book, "Sheet1", "x,y")
	for _, format := range []int{22, 21, 46} {
		expect.Must(book.NewStyle(&excelize.Style{NumFmt: format}))
	}
	expect.Must(0, book.SetCalcProps(&writer))
	const part = "xl/worksheets/sheet1.xml"
	file, body := saved(book), ""
	for i, row := range rows {
		body += strings.ReplaceAll(`<row r="@">`+row+"</row>", "@", strconv.Itoa(i+2))
	}
	archive := expect.Must(zip.NewReader(strings.NewReader(file), int64(len(file))))
	return withPart(archive, part, []byte(strings.Replace(string(expect.Must(fs.ReadFile(archive, part))), "</sheetData>", body+"</sheetData>", 1)))
}

func findingsOf(report dataset.Report) (checks []string) {
	for _, f := range report.Findings {
		checks = append(checks, f.Check+" "+string(f.Outcome))
	}
	return checks
}

func TestASheetsCells(t *testing.T) {
	const x = `<c r="A@"><v>1.5</v></c>`
	for cell, want := range map[string]string{
		`<c r="B@" s=""><v>7.25</v></c>`:                   "7.25",
		`<c><v>1234567890123456</v></c>`:                   "1234567890123456",
		`<c><v>12345678901234567891</v></c>`:               "12345678901234567891",
		`<c><v>1.2345678901234499E+17</v></c>`:             "123456789012345000",
		`<c><v>1700000000.123456</v></c>`:                  "1700000000.123456",
		`<c><v>1.1000000000000001</v></c>`:                 "1.1",
		`<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>`:  "0.3",
		`<c s="1"><v>45296.39583622685</v></c>`:            "2024-01-05 09:30:00.25",
		`<c s="1"><v>45296.99999999999</v></c>`:            "2024-01-06 00:00:00",
		`<c s="1"><v>-1.5</v></c>`:                         "1899-12-28 12:00:00",
		`<c s="3"><v>-0.0625</v></c>`:                      "-1:30:00",
		`<c s="2"><v>0.5000000115740741</v></c>`:           "12:00:00.001",
		`<c s="3"><v>1.250005787037037</v></c>`:            "30:00:00.5",
		`<c s="1" t="d"><v>2024-01-05T09:30:00.5Z</v></c>`: "2024-01-05 09:30:00.5",
		`<c t="inlineStr"><is><r><t>a_x0020_</t></r><r><rPr><b/></rPr><t>b</t></r><rPh><t>aid</t></rPh></is></c>`: "a b",
	} {
		data, _ := load(t, rawBook(excel, x+cell), dataset.Options{IDs: []string{"y"}})
		expect.Equal(t, data.IDs[0].Cells, []string{want})
	}
	for _, word := range []string{"#SPILL!", "#CALC!", "#GETTING_DATA", "#YET-TO-COME!"} {
		data, _ := load(t, rawBook(excel, x+`<c><v>4</v></c>`, x+`<c t="e"><v>`+word+`</v></c>`), dataset.Options{Missing: dataset.Mean})
		expect.Equal(t, data.Values, []float32{1.5, 4, 1.5, 4})
	}
	data, _ := load(t, "x\n4\n#SPILL!\n", dataset.Options{Missing: dataset.Mean})
	expect.Equal(t, data.Values, []float32{4, 4})
	for cell, want := range map[string]string{
		`<c t="s"><v>9</v></c>`: "cell B2 refers to a text that the file does not have",
		`<c s="x"><v>9</v></c>`: "a sheet cannot be read past row 1",
		`<c><v>9</c>`:           "a sheet cannot be read past row 1",
	} {
		refused(t, rawBook(excel, x+cell), dataset.Options{Missing: dataset.Mean}, want)
	}
}

func TestFormulasThatWereNeverComputed(t *testing.T) {
	book := func(writer excelize.CalcPropsOptions, formula string, values ...string) string {
		var rows []string
		for i, value := range values {
			rows = append(rows, fmt.Sprintf(`<c r="A@"><v>%d.5</v></c><c r="B@"><f>%s</f>%s</c>`, i, formula, value))
		}
		return rawBook(writer, rows...)
	}
	const zero = "<v>0</v>"
	for want, file := range map[string]string{
		"the formula in B3 has no stored value":                book(library, "A@*2", "<v>1</v>", "<v/>"),
		"the formula in B2 has no stored value":                book(excel, "A@*2", "", ""),
		`the formula in B2 was never computed: it gives "1"`:   book(library, "A@*2", zero, zero),
		`the formula in B3 was never computed: it gives "3"`:   book(library, "A@*2", "<v>1</v>", zero),
		`the formula in B4 was never computed: it gives "big"`: book(library, `IF(A@>2,"big",0)`, zero, zero, zero),
		`the formula in B2 was never computed: it gives "2"`:   book(libreOffice, "A@*4", zero, zero),
		"its formulas, from B2 on, have all stored 0":          book(library, "NOSUCH(A@)", zero, zero),
	} {
		refused(t, file, dataset.Options{}, want)
		data, _ := load(t, file, dataset.Options{Ignore: []string{"y"}})
		expect.Equal(t, data.Values[:2], []float32{0.5, 1.5})
	}
	for i, file := range []string{
		book(library, "A@*0", zero, zero), book(excel, "NOSUCH(A@)", zero, zero), book(library, "A@-0.5", zero, "<v>1</v>"), book(library, "NOSUCH(A@)", zero, "<v>1</v>"),
	} {
		data, report := load(t, file, dataset.Options{})
		expect.Equal(t, []any{data.Values, findingsOf(report)}, []any{[]float32{0.5, 0, 1.5, float32(i / 2)}, []string(nil)})
	}
	data, _ := load(t, book(library, "A@*2", zero, zero), dataset.Options{Allow: []string{"uncomputed-formulas"}})
	expect.Equal(t, data.Values, []float32{0.5, 0, 1.5, 0})

	titled := excelize.NewFile()
	fillSheet(titled, "Sheet1", "Made on||x,y|0.5,2|1.5,7")
	expect.Must(0, titled.SetCellFormula("Sheet1", "B1", "TODAY()"))
	data, _ = load(t, saved(titled), dataset.Options{})
	expect.Equal(t, data.Values, []float32{0.5, 2, 1.5, 7})
}

func TestMergedCells(t *testing.T) {
	const body = "|a,1.5,2|b,3.5,7"
	for name, c := range map[string]struct {
		rows, merges string
		want         string // columns, values and labels
		silent       bool
	}{
		"down":                {"kind,x|a,1.5|,2.5|b,3.5|,9.5", "A2:A3 A4:A5", "[x] [1.5 2.5 3.5 9.5] [a a b b]", false},
		"a number down":       {"kind,x,y|a,1.5,2|b,,7", "B2:B3", "[x y] [1.5 2 1.5 7] [a b]", false},
		"from a gap":          {"kind,x|a,|,2.5|b,3.5", "A2:A3", "[x] [3 2.5 3.5] [a a b]", false},
		"tall rows":           {"kind,x|a,1.5||b,3.5", "A2:A3 B2:B3 A4:A5 B4:B5", "[x] [1.5 3.5] [a b]", false},
		"all names":           {"kind,x,y|" + body, "A1:A2 B1:B2 C1:C2", "[x y] [1.5 2 3.5 7] [a b]", false},
		"one name":            {"kind|,x,y" + body, "A1:A2", "[x y] [1.5 2 3.5 7] [a b]", false},
		"units":               {"kind,x,y|,cm,kg" + body, "A1:A2", "[x cm y kg] [1.5 2 3.5 7] [a b]", false},
		"a group":             {"kind,size|,x,y" + body, "A1:A2 B1:C1", "[x y] [1.5 2 3.5 7] [a b]", false},
		"a group of numbers":  {"kind,dose|,10,20" + body, "A1:A2 B1:C1", "[dose 10 dose 20] [1.5 2 3.5 7] [a b]", false},
		"years as groups":     {",2019,,2020|kind,x,y,x,y|a,1.5,2,3,4", "B1:C1 D1:E1", "[2019 x 2019 y 2020 x 2020 y] [1.5 2 3 4] [a]", false},
		"years as sub-names":  {",in,,out|kind,2019,2020,2019,2020|a,1.5,2,3,4", "B1:C1 D1:E1", "[in 2019 in 2020 out 2019 out 2020] [1.5 2 3 4] [a]", false},
		"as pandas writes it": {",in,,out|,x,y,x,y|kind|a,1.5,2,3,4", "B1:C1 D1:E1", "[in x in y out x out y] [1.5 2 3 4] [a]", false},
		"three rows":          {"kind,all|,size|,x,y" + body, "A1:A3 B1:C1 B2:C2", "[x y] [1.5 2 3.5 7] [a b]", false},
		"below a title":       {"Plots||kind,size|,x,y" + body, "A1:C2 A3:A4 B3:C3", "[x y] [1.5 2 3.5 7] [a b]", false},
		"a title":             {"Plots||kind,x,y" + body, "A1:C2", "[x y] [1.5 2 3.5 7] [a b]", true},
		"empty cells":         {"kind,x,y" + body, "E1:F9", "[x y] [1.5 2 3.5 7] [a b]", true},
		"notes":               {"kind,x,y|North|a,1.5,2|South|b,3.5,7||Source: us", "A2:C2 A4:C4 A7:C8", "[x y] [1.5 2 3.5 7] [a b]", false},
		"a tall note":         {"kind,x,y" + body + "|Source: us", "A4:A6", "[x y] [1.5 2 3.5 7] [a b]", false},
		"words only":          {"kind,soil|a,clay|,sand|b,clay", "A2:A3", "[soil=clay soil=sand] [1 0 0 1 1 0] [a a b]", false},
	} {
		t.Run(name, func(t *testing.T) {
			data, report := load(t, mergedBook(c.rows, c.merges), dataset.Options{Label: "kind", Missing: dataset.Mean})
			expect.Equal(t, fmt.Sprint(data.Schema.Columns, data.Values, data.Labels), c.want)
			expect.Equal(t, fmt.Sprint(findingsOf(report)), map[bool]string{false: "[merged-cells mend]", true: "[]"}[c.silent])
		})
	}
	data, _ := load(t, mergedBook("a,1.5|,2.5|b,3.5", "A1:A2"), dataset.Options{Label: "1"})
	expect.Equal(t, data.Labels, []string{"a", "a", "b"})
	refused(t, mergedBook("kind,x|a,1.5|,2.5", "A2:A3"), dataset.Options{Label: "kind", Allow: []string{"merged-cells"}}, `row 3, column "kind"`)

	data, report := load(t, mergedBook("kind,x"+strings.Repeat("|a,1.5|a,4.5", 600)+"|b,2.5|,3.5", "A1202:A1203"), dataset.Options{Label: "kind"})
	expect.Equal(t, []any{data.Labels[1199:], findingsOf(report)}, []any{[]string{"a", "b", "b"}, []string{"merged-cells mend"}})
}

func TestSeveralSheetsWithTables(t *testing.T) {
	book := excelize.NewFile()
	fillSheet(book, "Sheet1", "Read me")
	fillSheet(book, "North field", "plot,x,crop|p,1.5,oat|q,2.5,rye")
	fillSheet(book, "South field", "plot,x,y|p,3.5,8|q,4.5,2")
	type o = dataset.Options
	for want, options := range map[string]o{
		"[1.5 2.5]":     {IDs: []string{"plot"}, Label: "crop"},
		"[3.5 4.5]":     {IDs: []string{"plot"}, Ignore: []string{"y"}},
		"[3.5 8 4.5 2]": {IDs: []string{"plot"}, Sheet: "south field"},
		"[8 3.5 2 4.5]": {IDs: []string{"plot"}, Model: &nets.Schema{Columns: []string{"y", "x"}, Means: []float32{0, 0}}},
	} {
		data, report := load(t, saved(book), options)
		expect.Equal(t, []any{fmt.Sprint(data.Values), findingsOf(report)}, []any{want, []string(nil)})
	}
	for _, options := range []o{{}, {IDs: []string{"plot"}}} {
		options.Stdin = strings.NewReader(saved(book))
		_, _, err := dataset.Load(t.Context(), []string{"-"}, options)
		expect.Refused(t, err, `the sheets ["North field" "South field"] have tables`)
		refusal, _ := errors.AsType[*message.Refusal](err)
		expect.Equal(t, refusal.Options[0], message.Set("Options.Sheet", "North field"))
	}
}
