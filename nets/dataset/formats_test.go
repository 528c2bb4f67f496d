package dataset_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

const tables = "../../testdata/tables/"

func contentsOf(name string) string { return string(expect.Must(os.ReadFile(tables + name))) }

func TestEveryFormatGivesTheSameTable(t *testing.T) {
	for _, missing := range []dataset.Missing{dataset.Skip, dataset.Mean, dataset.Keep} {
		options := dataset.Options{Label: "crop", IDs: []string{"tag"}, Missing: missing}
		want, _ := load(t, contentsOf("plots.csv"), options)
		expect.Equal(t, want.Schema.Columns, []string{"soil=clay", "soil=sand", "soil=sandy loam", "depth", "stems", "time", "wet=false", "wet=true"})
		expect.Equal(t, []any{want.At(3, 5), want.IDs[0].Cells[3], want.Labels[3]}, []any{1700000002.125, "010", "oat, wild"})
		for _, name := range []string{"pandas.parquet", "polars.parquet", "duckdb.parquet", "plots.xlsx"} {
			got, _ := loadFile(t, tables+name, options)
			piped, _ := load(t, packed(contentsOf(name)), options)
			if fmt.Sprint(got) != fmt.Sprint(want) || fmt.Sprint(piped) != fmt.Sprint(want) {
				t.Errorf("%s, %s: %v, and from a pipe %v, want %v", name, missing, got, piped, want)
			}
		}
	}
}

func idCells(data nets.Data) (cells []string) {
	for _, id := range data.IDs {
		cells = append(cells, id.Cells[0])
	}
	return cells
}

func TestParquetTypes(t *testing.T) {
	data, _ := load(t, contentsOf("types.parquet"), dataset.Options{Ignore: []string{"ragged", "tags"}, IDs: []string{"day", "at", "key"}})
	expect.Equal(t, data.Schema.Columns, strings.Fields("half u big money words vector[0] vector[1] vector[2] place.x place.y"))
	expect.Equal(t, data.Values, []float32{1.5, 1 << 32, 1 << 62, -12.5, 1.5, 1, 2, 3, 1, 2, -0.25, 1, 1 << 62, 3.25, -2, 4, 5, 6, 3, 4})
	expect.Equal(t, data.Remainders[2], []float64{1, 3})
	expect.Equal(t, idCells(data), []string{"2024-01-05", "2024-01-05 09:30:00.5", "00000000-0000-0000-0000-0000000000ff"})

	data, report := load(t, contentsOf("index.parquet"), dataset.Options{Missing: dataset.Skip})
	expect.Equal(t, []any{data.Schema.Columns, data.Schema.Layout, len(report.Notes)}, []any{[]string{"depth", "stems"}, "--ff", 2})
}

func TestAFolderOfParts(t *testing.T) {
	data, _ := loadFile(t, tables+"spark", dataset.Options{Label: "crop", IDs: []string{"tag", "seen", "site"}, Missing: dataset.Mean})
	expect.Equal(t, []any{data.Rows, data.Schema.Columns[8], data.At(3, 8), data.At(4, 8)}, []any{6, "year", 2023.0, 2024.0})
	expect.Equal(t, []any{idCells(data), data.IDs[2].Cells[5]}, []any{[]string{"001", "2024-01-05 09:30:00", "a/b"}, ""})
}

func TestASheetsDatesAndLines(t *testing.T) {
	data, _ := load(t, contentsOf("plots.xlsx"), dataset.Options{Sheet: "dates", IDs: []string{"day", "at", "clock", "spent", "note"}})
	expect.Equal(t, idCells(data), []string{"2024-01-05", "2024-01-05 09:30:00", "13:05:00", "30:00:00", "two\n\"lines\""})
	expect.Equal(t, []any{data.Schema.Columns, data.Values[0]}, []any{[]string{"sum\nof parts"}, float32(1.23456789012345e-7)})
}

// claiming is an archive whose one part says that it has a size.
func claiming(name string, size uint64) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	expect.Must(w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}))
	expect.Must(0, w.Close())
	return file.String()
}

func TestRefusalsOfParquetAndWorkbooks(t *testing.T) {
	type o = dataset.Options
	types, book := contentsOf("types.parquet"), contentsOf("plots.xlsx")
	for want, c := range map[string]struct {
		contents string
		options  o
	}{
		`column "tags": it is a map, or a list of something other than numbers; Options.Ignore=tags`: {types, o{}},
		`row 2, column "ragged": the first list has 1 values`:                                        {types, o{Ignore: []string{"tags"}}},
		`row 1, column "day": "2024-01-05" is a date`:                                                {types, o{Ignore: []string{"tags", "ragged"}}},
		`row 6, column "depth": the cell is empty; Options.Missing`:                                  {contentsOf("polars.parquet"), o{Ignore: []string{"soil", "wet"}}},
		`row 2, column "stems": "7" is a no-data value`:                                              {contentsOf("polars.parquet"), o{Ignore: []string{"depth"}, NoData: []float64{7}}},
		"the Parquet data is damaged or cut short":                                                   {types[:len(types)-9], o{}},
		`sheet "Plots", row 9, column "depth": "#DIV/0!" is a missing value`:                         {book, o{Sheet: "Plots", Columns: []string{"depth"}}},
		`sheet "Dates", row 2, column "day": "2024-01-05" is a date`:                                 {book, o{Label: "note"}},
		`there is no sheet "x"; it has ["About" "Old" "Plots" "Dates"]`:                              {book, o{Sheet: "x"}},
		`column "twice": the formula in B2 has no stored value`:                                      {contentsOf("uncomputed.xlsx"), o{}},
		"it unpacks to 2048 MiB, and the limit for .xlsx is 1024 MiB":                                {claiming("xl/workbook.xml", 2<<30), o{}},
		"it is a zip archive, such as":                                                               {claiming("x.npy", 0), o{}},
	} {
		refused(t, c.contents, c.options, "standard input: "+want)
	}
}

// loadsOrRefuses fails on anything but finite rows, or an error that names the input.
func loadsOrRefuses(t *testing.T, contents string, options dataset.Options) {
	options.Stdin = strings.NewReader(contents)
	data, _, err := dataset.Load(t.Context(), []string{"-"}, options)
	if err != nil && !strings.HasPrefix(err.Error(), "standard input: ") {
		t.Error(err)
	}
	if len(data.Values) != data.Rows*data.Cols || data.Labels != nil && len(data.Labels) != data.Rows ||
		slices.ContainsFunc(data.IDs, func(id nets.IDColumn) bool { return len(id.Cells) != data.Rows }) ||
		slices.ContainsFunc(data.Values, func(v float32) bool { return math.IsNaN(float64(v - v)) }) {
		t.Errorf("%+v", data)
	}
}

func TestEveryDamagedByteOfAParquetFile(t *testing.T) {
	for _, name := range []string{"duckdb.parquet", "lz4.parquet"} {
		file := contentsOf(name)
		data, _ := load(t, file, dataset.Options{Missing: dataset.Mean})
		expect.Equal(t, data.Rows, 6)
		for i := len("PAR1\x15"); i < len(file); i++ {
			loadsOrRefuses(t, file[:i]+"\x7f"+file[i+1:], dataset.Options{Missing: dataset.Mean})
		}
	}
}

func FuzzParquet(f *testing.F) {
	for _, name := range []string{"pandas", "polars", "duckdb", "index", "lz4"} {
		f.Add(contentsOf(name+".parquet"), false)
	}
	f.Add(contentsOf("types.parquet"), true)
	f.Fuzz(func(t *testing.T, contents string, nested bool) {
		options := dataset.Options{Missing: dataset.Mean, Label: "3"}
		if nested {
			options.Ignore, options.IDs = []string{"ragged", "tags"}, []string{"day", "at", "key"}
		}
		loadsOrRefuses(t, "PAR1\x15"+contents[min(5, len(contents)):], options)
	})
}

// withPart changes a part of a book, since a change to the archive's own bytes only fails its checksum.
func withPart(book *zip.Reader, name string, text []byte) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, part := range book.File {
		if part.Name == name {
			expect.Must(expect.Must(w.CreateHeader(&zip.FileHeader{Name: name})).Write(text))
		} else {
			expect.Must(0, w.Copy(part))
		}
	}
	expect.Must(0, w.Close())
	return file.String()
}

func openBook() *zip.Reader {
	book := contentsOf("plots.xlsx")
	return expect.Must(zip.NewReader(strings.NewReader(book), int64(len(book))))
}

func TestAFaultInASheetIsNotItsEnd(t *testing.T) {
	const part = "xl/worksheets/sheet3.xml"
	text := expect.Must(fs.ReadFile(openBook(), part))
	at := bytes.Index(text, []byte(`<row r="8"`))
	for _, changed := range [][]byte{text[:at], slices.Concat(text[:at], []byte("\x01"), text[at:])} {
		refused(t, withPart(openBook(), part, changed), dataset.Options{Sheet: "Plots"}, "a sheet cannot be read past row 7")
	}
}

func FuzzWorkbook(f *testing.F) {
	book := openBook()
	for _, part := range book.File {
		if strings.HasPrefix(part.Name, "xl/") && !strings.Contains(part.Name, "theme") {
			f.Add(part.Name, expect.Must(fs.ReadFile(book, part.Name)))
		}
	}
	f.Fuzz(func(t *testing.T, name string, text []byte) {
		loadsOrRefuses(t, withPart(book, name, text), dataset.Options{Missing: dataset.Mean, IDs: []string{"1"}})
	})
}
