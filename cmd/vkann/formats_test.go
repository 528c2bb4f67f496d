package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestEveryFormatOfTableGivesTheSameModel(t *testing.T) {
	tables := os.DirFS(expect.Must(filepath.Abs("../../testdata/tables")))
	enter(t, "cpu")
	expect.Must(0, os.CopyFS(".", tables))
	for _, kind := range []string{"mlp --epochs 3 --missing mean", "som --grid 2x2 --missing keep"} {
		train := "train " + kind + " --label crop --id tag -o m.bin "
		vkann(t, 0, train+"plots.csv")
		want := read("m.bin")
		for _, name := range []string{"pandas.parquet", "polars.parquet", "duckdb.parquet", "plots.xlsx", "--sheet plots plots.xlsx"} {
			vkann(t, 0, train+name)
			if read("m.bin") != want {
				t.Errorf("%s gives another %s", name, kind)
			}
		}
	}
	says(t, 0, "classify --model m.bin --missing keep --sheet x --header no spark", "--header has no effect on Parquet")
}

// parquetAsCSV also gives the types of the columns.
func parquetAsCSV(name string) (text, types string) {
	reader := parquet.NewReader(strings.NewReader(read(name)))
	var names []string
	for _, field := range reader.Schema().Fields() {
		names, types = append(names, field.Name()), types+field.Type().Kind().String()[:1]
	}
	text = strings.Join(names, ",") + "\n"
	rows := make([]parquet.Row, reader.NumRows())
	n, _ := reader.ReadRows(rows)
	for _, row := range rows[:n] {
		var cells []string
		for _, v := range row {
			cells = append(cells, strings.TrimPrefix(fmt.Sprint(v), "<null>"))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text, types
}

func TestResultsAsParquet(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", soils)
	write("q.csv", soils+strings.Repeat("005,clay,,TRUE,rice\n,peat,2,FALSE,rye\n", 200))
	for kind, c := range map[string]struct{ flags, types string }{
		"fuzzyart": {"", "BIFB"}, "artmap": {"--scores", "BBFFFF"}, "som --grid 2x2 --clusters 2": {"", "BIIIFBI"}, "kmeans --clusters 2": {"", "BIFB"},
		"parzen --sigma 1 --contamination 0.3": {"--scores --density", "BBFFFFFI"},
	} {
		vkann(t, 0, "train "+kind+" --label crop --id tag -o m.bin t.csv")
		classify := "classify --model m.bin --missing skip q.csv " + c.flags
		vkann(t, 0, classify+" -o r.parquet") // over the last one
		text, types := parquetAsCSV("r.parquet")
		prints(t, classify, text)
		expect.Equal(t, types, c.types)
	}
	earlier := read("r.parquet")
	says(t, 1, "classify --model m.bin -o r.parquet q.csv", "the cell is empty")
	expect.Equal(t, read("r.parquet"), earlier)
	write("r.parquet", strings.ReplaceAll(earlier, "label", "LABEL"))
	says(t, 1, "classify --model m.bin -o r.parquet t.csv", "not an earlier result")
	vkann(t, 0, "classify --model m.bin --force -o r.parquet t.csv")
}
