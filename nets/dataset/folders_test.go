package dataset_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
)

// part is a Parquet file with one row.
func part(x float64) string { return parquetOf([]struct{ X float64 }{{x}}) }

func joined(all ...files) files {
	contents := files{}
	for _, some := range all {
		maps.Copy(contents, some)
	}
	return contents
}

// checkFolder loads paths, and wants either their columns and values without a finding, or a refusal.
func checkFolder(t *testing.T, contents files, paths, want string) {
	t.Helper()
	inFolder(t, contents)
	data, report, err := dataset.Load(t.Context(), strings.Fields(paths), dataset.Options{Missing: dataset.Mean})
	if !strings.HasPrefix(want, "[") {
		expect.Refused(t, err, want)
		return
	}
	expect.Must(0, err)
	expect.Equal(t, []any{fmt.Sprint(data.Schema.Columns, data.Values), findingsOf(report)}, []any{want, []string(nil)})
}

func TestAFolderIsReadWholeOrRefused(t *testing.T) {
	parts, picture := files{"d/a.parquet": part(1.5), "d/b": part(4.5)}, strip(red)
	const passedOver = `d: only "a.parquet", "b" would be read, and not `
	for name, c := range map[string]struct {
		contents files
		want     string
	}{
		"side files": {joined(parts, files{
			"d/README.txt": "Version 2\nof 3 plots, 1 each\n\nMade in 2024\n", "d/LICENSE": "Free.\n", "d/_SUCCESS": "", "d/_tmp/c.csv": "X\n1\n",
			"d/schema.json": "{}", "d/~$notes.xlsx": "lock", "d/empty.csv": "", "d/metadata/notes.txt": "none",
		}), "[X] [1.5 4.5]"},
		"CSV":             {joined(parts, files{"d/c.csv": "X\n1\n"}), passedOver + `"c.csv"`},
		"packed TSV":      {joined(parts, files{"d/old/c.TSV.gz": packed("X\n1\n")}), passedOver + `"old/c.TSV.gz"`},
		"a workbook":      {joined(parts, files{"d/c.xlsx": mergedBook("X|1", "")}), passedOver + `"c.xlsx"`},
		"an array":        {joined(parts, files{"d/c.npy": npy("1,", 2)}), passedOver + `"c.npy"`},
		"ORC":             {joined(parts, files{"d/c.orc": "ORC"}), passedOver + `"c.orc"`},
		"rows in a text":  {joined(parts, files{"d/c.txt": "X Y\n1 2\n3 4\n"}), passedOver + `"c.txt"`},
		"a chart":         {joined(parts, files{"d/chart.png": picture}), passedOver + `"chart.png"`},
		"several charts":  {files{"d/a.csv": "x,y\n1,2\n", "d/plots/x.png": picture, "d/plots/a.png": picture}, `would be read, and not "a.csv"`},
		"Spark's CSV":     {files{"d/part-0.csv": "X\n", "d/part-1.csv": "X\n1.5\n", "d/part-2.csv.gz": packed("X\n4.5\n"), "d/_SUCCESS": ""}, "[X] [1.5 4.5]"},
		"without headers": {files{"d/part-0.csv": "", "d/part-1.csv": "1.5,2\n", "d/part-2.csv": "1.5,2\n3,7\n"}, "[] [1.5 2 1.5 2 3 7]"},
		"partitioned CSV": {files{"d/year=1/part-0.csv": "X\n1\n"}, "which give a column only to Parquet files"},
		"only arrays":     {files{"d/x.npy": npy("1,", 2), "d/y.npy": npy("1,", 2)}, `d: it has "x.npy", "y.npy", but a folder stands only for`},
		"nothing":         {files{"d/README": "Soon.\n"}, "d: the folder holds no pictures, and no FCS, Parquet or CSV files with rows"},
	} {
		t.Run(name, func(t *testing.T) { checkFolder(t, c.contents, "d", c.want) })
	}
	inFolder(t, joined(parts, files{"d/chart.png": picture}))
	data, _ := loadFile(t, "d", dataset.Options{Allow: []string{"passed-over-tables"}})
	expect.Equal(t, data.Values, []float32{1.5, 4.5})
}

func TestTablesAboutPicturesAreNoData(t *testing.T) {
	picture, frames := strip(red), files{}
	for i := range 10 {
		frames[fmt.Sprint("d/", i, ".png")] = picture
	}
	flat, classes := files{"d/a.png": picture, "d/b.png": picture}, files{"d/cat/1.png": picture, "d/dog/1.png": picture}
	for name, contents := range map[string]files{
		"beside classes": joined(classes, files{"d/train.csv": "n,age\n1,2\n", "d/info.parquet": part(1)}),
		"by their names": joined(flat, files{"d/train_labels.csv": "1\n2\n", "d/metadata.parquet": part(1)}),
		"that list them": joined(flat, files{"d/train.csv": "file,kind\nimages/a.png,cat\n", "d/test.csv": "name,kind\nb,cat\n"}),
		"texts":          joined(flat, files{"d/a.pgw": "1\n0\n0\n-1\n5\n5\n", "d/a.txt": "0 1 2\n0 1 2\n0 1 2\n", "d/README": "Hello.\n"}),
		"one for each":   joined(flat, files{"d/c.png": picture, "d/a.csv": "1\n", "d/b.csv": "1\n", "d/c.npy": npy("1,", 2)}),
		"among many":     joined(frames, files{"d/results.csv": "x\n1\n"}),
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, contents)
			data, report := loadFile(t, "d", dataset.Options{Pattern: nets.Image})
			expect.Equal(t, []any{data.Rows, findingsOf(report)}, []any{strings.Count(fmt.Sprint(contents), ".png:"), []string(nil)})
		})
	}
	checkFolder(t, joined(frames, files{"d/rows.csv": strings.Repeat("1,2\n", 1000)}), "d", `would be read, and not "rows.csv"`)
}

// commits is a Delta Lake log in the folder d, from version 0 on.
func commits(actions ...string) files {
	contents := files{}
	for version, text := range actions {
		contents[fmt.Sprintf("d/_delta_log/%020d.json", version)] = text
	}
	return contents
}

func TestADeltaLakeTableIsItsLatestVersion(t *testing.T) {
	add := func(path, more string) string { return `{"add":{"path":"` + path + `"` + more + "}}\n" }
	remove := func(path string) string { return `{"remove":{"path":"` + path + "\"}}\n" }
	metadata := func(fields string) string { return `{"metaData":{` + fields + "}}\n" }
	const year1, year2, vector = `,"partitionValues":{"year":"1"}`, `,"partitionValues":{"year":"5"}`, `,"deletionVector":{"cardinality":1}`
	stored := files{"d/a.parquet": part(1.5), "d/b c.parquet": part(4.5), "d/z.parquet": part(9.5), "d/chart.png": strip(red)}
	replaced := joined(stored, commits(add("a.parquet", "")+add("z.parquet", ""), add("b%20c.parquet", "")+remove("a.parquet")))
	partitioned := joined(
		files{"d/year=1/a.parquet": part(1.5), "d/year=1/b.parquet": part(4.5), "d/xY/c.parquet": part(9.5)},
		commits(metadata(`"partitionColumns":["year"]`)+add("year=1/a.parquet", year1)+add("year=1/b.parquet", year1)+add("xY/c.parquet", year2), remove("year=1/a.parquet")))
	with := func(actions ...string) files { return joined(stored, commits(actions...)) }
	a := add("a.parquet", "")
	for name, c := range map[string]struct {
		contents    files
		paths, want string
	}{
		"replaced":        {replaced, "d", "[X] [9.5 4.5]"},
		"from above":      {joined(replaced, files{"d/chart.png": ""}), ".", `and not "d/chart.png"`},
		"not committed":   {with(a), "d", "[X] [1.5]"},
		"restored":        {with(a, remove("a.parquet"), a), "d", "[X] [1.5]"},
		"vector removed":  {with(add("a.parquet", vector), a+remove("a.parquet")), "d", "[X] [1.5]"},
		"partitions":      {partitioned, "d", "[X year] [4.5 1 9.5 5]"},
		"a partition":     {partitioned, "d/year=1", "[X] [4.5]"},
		"a live file":     {replaced, "d/z.parquet", "[X] [9.5]"},
		"a removed file":  {partitioned, "d/year=1/b.parquet d/year=1/a.parquet", "a.parquet: it is a part of a Delta Lake table"},
		"checkpoint too":  {joined(with(a), files{"d/_delta_log/00000000000000000000.checkpoint.parquet": ""}), "d", "[X] [1.5]"},
		"checkpoint only": {joined(with(a), files{"d/_delta_log/00000000000000000001.checkpoint.parquet": ""}), "d", "its log lacks commit 1, and checkpoints are not read"},
		"cleaned up":      {joined(stored, files{"d/_delta_log/00000000000000000007.json": a}), "d", "its log lacks commit 0"},
		"cut":             {with(a, a[:9]), "d", "commit 1 of its log cannot be read"},
		"lost":            {with(a + add("lost.parquet", "")), "d", "lost.parquet"},
		"a clone":         {with(add("s3://bucket/a.parquet", "")), "d", "outside its folder"},
		"vectors":         {with(a, remove("a.parquet")+add("a.parquet", vector)), "d", "deletion vectors"},
		"mapping":         {with(a + metadata(`"configuration":{"delta.columnMapping.mode":"name"}`)), "d", "column mapping"},
		"unused features": {with(a + `{"protocol":{"minReaderVersion":3,"readerFeatures":["deletionVectors"]}}`), "d", "[X] [1.5]"},
		"a new feature":   {with(a + `{"protocol":{"minReaderVersion":3,"readerFeatures":["novel"]}}`), "d", `the reader feature "novel"`},
		"a new column": {joined(files{"d/y.parquet": parquetOf([]struct{ X, Y float64 }{{4.5, 7}})},
			with(a+metadata(`"schemaString":"{}"`), add("y.parquet", "")+metadata(`"schemaString":"{\"fields\":[{\"name\":\"X\"},{\"name\":\"Y\"}]}"`)),
		), "d", "[X Y] [1.5 7 4.5 7]"},
	} {
		t.Run(name, func(t *testing.T) { checkFolder(t, c.contents, c.paths, c.want) })
	}
}

func TestIcebergAndHudiTablesStop(t *testing.T) {
	for log, format := range map[string]string{"d/metadata/v1.metadata.json": "an Iceberg table", "d/.hoodie/hoodie.properties": "a Hudi table"} {
		inFolder(t, files{log: "{}", "d/data/year=1/a.parquet": part(1.5)})
		for _, path := range []string{".", "d", "d/data", "d/data/year=1", "d/data/year=1/a.parquet"} {
			expect.Refused(t, nettest.Failed(dataset.Load(t.Context(), []string{filepath.FromSlash(path)}, dataset.Options{})), format)
		}
		data, _ := loadFile(t, "d/data/year=1", dataset.Options{Allow: []string{"table-log"}})
		expect.Equal(t, data.Values, []float32{1.5})
	}
}
