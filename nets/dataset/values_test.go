package dataset_test

import (
	"fmt"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
)

func TestOnlyColumnsThatNeedThemHaveRemainders(t *testing.T) {
	text := "time,depth,year,constant,rising\n" + strings.Repeat("1700000001,0.1,2024,0.3,7.1\n", 2000) + "1700000002.5,0.7,2025,0.3,9.1\n"
	data, _ := load(t, text, dataset.Options{})
	expect.Equal(t, len(data.Remainders), 1)
	expect.Equal(t, []float64{data.At(0, 0), data.At(2000, 0), data.Slice(2000, 2001).At(0, 0)}, []float64{1700000001, 1700000002.5, 1700000002.5})
	data, _ = load(t, "x\n0.1\n0.123456789\n", dataset.Options{})
	expect.Equal(t, data.Remainders, nil)
}

func TestFillAndNoDataValuesAreMissing(t *testing.T) {
	skip := dataset.Options{Missing: dataset.Skip, NoData: []float64{-9999.9, 99999999}}
	for _, cell := range []string{
		"-3.4e38", "9.96921e36", "9.969209968386869e+36", "9969210000000000000e+18", "-1.7976931348623157e308", "-9999.9", `"-9999.90"`, "-9999.900390625", "99999999",
		"-nan(ind)", "nan(snan)", "+NaN", "NaNQ", "1.#QNAN", "-1.#IND", "1.#INF00e+000", "-1.#QNAN0",
	} {
		data, _ := load(t, "x,y\n"+cell+",5\n8e36,1\n99999998,2\n", skip)
		expect.Equal(t, data.Values, []float32{8e36, 1, 1e8, 2})
	}
	data, report := load(t, npy("4,", 1, -math.MaxFloat32, -9999.9, 2), skip)
	expect.Equal(t, fmt.Sprint(data.Values, report.SkippedRows), "[1 2] 2")
	for contents, want := range map[string]string{
		"x\n1\n9.96921e36\n":     `line 3, column "x": "9.96921e36" is a fill value`,
		npy("1, 2", 1, -0x1p127): `row 1, column 2: "-1.7014118346046923e+38" is a fill value`,
	} {
		refused(t, contents, dataset.Options{}, want)
	}
}

func TestAPixelWithoutDataIsLeftOut(t *testing.T) {
	data, report := load(t, npy("1, 4, 2", 1, 2, 3, 1e37, -1, nan, 5, 6), dataset.Options{NoData: []float64{-1}})
	expect.Equal(t, fmt.Sprint(data.Values, report.SkippedRows), "[1 2 5 6] 0")
	data, _ = load(t, npy("1, 2, 2", 1, 2, 3, nan), dataset.Options{NoData: []float64{math.NaN()}})
	expect.Equal(t, data.Values, []float32{1, 2})
	data, _ = load(t, strip(color.NRGBA{R: 9, A: 255}, red, white), dataset.Options{NoData: []float64{0, 65535}})
	expect.Equal(t, data.Values, []float32{200, 20, 10})
}

func TestEmptyRecords(t *testing.T) {
	many := strings.Repeat(",\n", 1<<20) // more than a chunk
	for _, c := range []struct{ text, filled, passed string }{
		{"a,b\n0,0\n,\n\n8,4\n , \n\n", "[0 0 4 2 8 4]", "1 row without any value, at line 3"},
		{"a,b\n,\n0,0\n\"\",\"\"\n8,4", "[4 2 0 0 4 2 8 4]", "2 rows without any value, the first at line 2"},
		{"a\r\n0\r\n\r\n8\r\n\r\n", "[0 4 8]", "1 row without any value, at line 3"},
		{"a\r\r\n0\r\r\n8\r\r\n", "[0 8]", ""},
		{"a,b\n0,0\n\n8,4\n" + many, "[0 0 8 4]", ""},
	} {
		data, _ := load(t, c.text, dataset.Options{Missing: dataset.Mean, Allow: []string{"empty-records"}})
		expect.Equal(t, fmt.Sprint(data.Values), c.filled)
		notes(t, c.text, dataset.Options{}, c.passed)
	}
	text := "a,b\n" + strings.Repeat("1,2\n", 20) + many + "8,4\n,\n"
	data, report := load(t, text, dataset.Options{Missing: dataset.Mean})
	expect.Equal(t, []int{data.Rows, data.RowNumbers[20]}, []int{21, 20 + 1<<20})
	expect.Equal(t, strings.Contains(report.Notes[0], "1048576 rows without any value, the first at line 22"), true)

	inFolder(t, files{"labels": "\nu\n\nv\n\n"})
	data, _ = load(t, "1\n2\n3\n", dataset.Options{LabelFile: "labels", Missing: dataset.Skip})
	expect.Equal(t, fmt.Sprint(data.Values, data.Labels), "[1 3] [u v]")
	notes(t, "1\n2\n", dataset.Options{LabelFile: "labels"}, "labels: passed over 1 blank line, from line 3")
	data, _ = load(t, "1\n\n2\n", dataset.Options{LabelFile: "labels"})
	expect.Equal(t, fmt.Sprint(data.Values, data.Labels), "[1 2] [u v]")
}

func TestAHeaderOneNameShort(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\ng1\t1.5\t2.5\ng2\t3.5\t4.5\n":        "[a b] [1.5 2.5 3.5 4.5]",
		"a b\n1 1.5 2.5\n2 3.5 4.5\n":               "[a b] [1.5 2.5 3.5 4.5]",
		"a;b\ng1;1,5;2,5\ng2;3,5;4,5\n":             "[a b] [1.5 2.5 3.5 4.5]",
		"a,b\n1,1.5,2.5\n2,3.5,4.5\n":               "[a b] [1.5 2.5 3.5 4.5]",
		"\"a\" \"b\"\n\"7\" 1.5 2.5\n\"3\" 3.5 4\n": "[a b] [1.5 2.5 3.5 4]",
		"\"x\"\n\"1\" 1.5\n\"2\" 3.5\n":             "[x] [1.5 3.5]",
		"x\ng1\t1.5\ng2\t3.5\n":                     "[x] [1.5 3.5]",
		"Depths\n1\t1.5\n2\t3.5\n":                  "[] [1 1.5 2 3.5]",
	} {
		data, _ := load(t, text, dataset.Options{})
		expect.Equal(t, fmt.Sprint(data.Schema.Columns, data.Values), want)
	}
	for _, text := range []string{"a,b\n1,5,2\n2,25,3\n", "a b\n1.5 2 3\n2.5 4 5\n", "a\tb\nu\t1\t2\nu\t3\t4\n"} {
		refused(t, text, dataset.Options{}, "line 2")
	}
}
