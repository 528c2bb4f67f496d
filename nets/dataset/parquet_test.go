package dataset_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func parquetOf[Row any](rows []Row, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	expect.Must(0, parquet.Write(&file, rows, options...))
	return file.String()
}

func TestDeltasThatPass32Bits(t *testing.T) {
	data, _ := load(t, contentsOf("writers/duckdb-deltas.parquet"), dataset.Options{IDs: []string{"signed", "unsigned"}})
	expect.Equal(t, data.IDs[0].Cells[49:53], []string{"343", "-2147483648", "2147483647", "364"})
	expect.Equal(t, data.IDs[1].Cells[49:53], []string{"343", "4294967295", "357", "364"})
	expect.Equal(t, []string{data.IDs[0].Cells[99], data.IDs[1].Cells[99]}, []string{"693", "693"})
}

func TestSparksPagesOfNulls(t *testing.T) {
	for _, name := range []string{"spark-nulls", "spark-hadoop-lz4"} {
		data, report := load(t, contentsOf("writers/"+name+".parquet"), dataset.Options{IDs: []string{"name"}, Missing: dataset.Skip})
		expect.Equal(t, []any{report.SkippedRows, data.Values[:4], data.IDs[0].Cells[99]}, []any{200, []float32{40000, 200, 40401, 201}, "k299"})
	}
}

func TestSparksVectors(t *testing.T) {
	file := contentsOf("writers/spark-vectors.parquet") // sparse, dense, without values, null, and sparse
	data, report := load(t, file, dataset.Options{Label: "kind", Missing: dataset.Skip})
	expect.Equal(t, data.Schema.Columns, strings.Fields("mixed[0] mixed[1] mixed[2] mixed[3] dense[0] dense[1]"))
	expect.Equal(t, data.Values, []float32{0, 2.5, 0, -1, 1, 2, 1, 2, 3, 4, 3, 4, 0, 0, 0, 0, 5, 6, 9, 0, 0, 0, 9, 10})
	expect.Equal(t, report.SkippedRows, 1)
	data, _ = load(t, file, dataset.Options{Label: "kind", Ignore: []string{"mixed"}})
	expect.Equal(t, data.Values, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})

	type vector struct {
		Type    int32     `parquet:"type"`
		Size    int32     `parquet:"size"`
		Indices []int32   `parquet:"indices,list"`
		Values  []float64 `parquet:"values,list"`
	}
	for want, second := range map[string]vector{
		"a vector of 3 values has the index 3":       {0, 3, []int32{3}, []float64{1}},
		"a vector is neither dense nor sparse":       {0, 3, []int32{0, 1}, []float64{1}},
		`row 2, column "V": the first list has 3`:    {0, 4, []int32{0}, []float64{1}},
		"it has a vector of 2000000000 values, and ": {0, 2e9, nil, nil},
	} {
		refused(t, parquetOf([]struct{ V vector }{{vector{Size: 3}}, {second}}), dataset.Options{}, want)
	}
}

func TestANamedRangeIndex(t *testing.T) {
	data, _ := load(t, contentsOf("writers/pandas-range.parquet"), dataset.Options{IDs: []string{"plot"}})
	expect.Equal(t, []any{data.IDs[0].Cells, data.Values}, []any{[]string{"10", "7", "4"}, []float32{0.5, 1.5, 0.25}})
	data, _ = load(t, contentsOf("writers/pandas-range.parquet"), dataset.Options{})
	expect.Equal(t, data.Schema.Columns, []string{"x"})
	refused(t, contentsOf("writers/pandas-range-cut.parquet"), dataset.Options{IDs: []string{"plot"}}, `"plot"`)
}

func TestAKeyWithoutAValue(t *testing.T) {
	file := parquetOf([]struct{ X float64 }{{2.5}}, parquet.KeyValueMetadata("note", ""))
	cut := []byte(strings.Replace(file, "note\x18\x00", "note", 1))
	footerSize := cut[len(cut)-8:]
	binary.LittleEndian.PutUint32(footerSize, binary.LittleEndian.Uint32(footerSize)-2)
	data, _ := load(t, string(cut), dataset.Options{})
	expect.Equal(t, data.Values, []float32{2.5})
}

func TestEveryEncodingAndCodec(t *testing.T) {
	data, _ := load(t, contentsOf("writers/arrow-encodings.parquet"), dataset.Options{IDs: strings.Fields("runs deltas prefixes lengths flags plain")})
	var last []string
	for _, id := range data.IDs {
		last = append(last, id.Cells[149], id.Cells[157])
	}
	expect.Equal(t, last, []string{"5", "", "149", "157", "clayey", "clayey", "bc", "bc", "true", "false", "p", "q"})

	data, _ = load(t, contentsOf("writers/fastparquet.parquet"), dataset.Options{IDs: []string{"soil"}, Label: "crop"})
	expect.Equal(t, fmt.Sprint(data.Values, data.IDs[0].Cells, data.Labels), "[0.5 1.5 0.25] [clay sand peat] [oat rye oat]")
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Every place in the pages gets a count of a billion, spelled as a varint and as a plain integer.
func TestADamagedCountTakesLittleMemory(t *testing.T) {
	file := contentsOf("writers/arrow-encodings.parquet")
	footer := len(file) - 8 - int(binary.LittleEndian.Uint32([]byte(file[len(file)-8:])))
	for _, count := range []string{"\xfe\xff\xff\xff\x07", "\xff\xff\xff\x3f"} {
		for at := len("PAR1\x15"); at < footer; at++ {
			before := allocated()
			loadsOrRefuses(t, file[:at]+count+file[at+len(count):], dataset.Options{Missing: dataset.Mean})
			if taken := allocated() - before; taken > 64<<20 {
				t.Fatalf("%q at byte %d takes %d MiB", count, at, taken>>20)
			}
		}
	}
	run := strings.Index(file, "\x02\xac\x02\x00") // the dictionary's indexes: their width, and then a run of 150 zeros
	refused(t, file[:run+1]+"\xfe\xff\xff\xff\x07"+file[run+6:], dataset.Options{}, `in column "runs" of row group 1, a page's data disagrees with its count`)
}

// The library's warning is a println, which only another process can see.
func TestParquetsLibraryPrintsNothing(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("there are no processes")
	}
	output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestEveryEncodingAndCodec$").CombinedOutput()
	if _, ran := err.(*exec.ExitError); err != nil && !ran { //nolint:errorlint // it is not wrapped
		t.Skip("the test binary runs only under an emulator: ", err)
	}
	if bytes.Contains(output, []byte("parquet:")) {
		t.Error(strconv.Quote(string(output)))
	}
}
