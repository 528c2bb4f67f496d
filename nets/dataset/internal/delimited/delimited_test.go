package delimited

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/message"
)

type contents struct {
	names  []string
	values []float32
	labels []string
}

// detail is what only some tests ask for.
type detail struct {
	lines      []int
	remainders []float64
	empty      []int // the lines of the empty records
}

// readAll takes the first text column, or one named label, as the label and the rest as features.
func readAll(text string, options table.Options, chunkSize int) (contents, error) {
	return readWith(text, options, chunkSize, table.Selection{}, new(detail))
}

func readWith(text string, options table.Options, chunkSize int, selection table.Selection, d *detail) (c contents, err error) {
	var doubt error
	options.Note = func(f message.Finding) {
		if f.Options != nil {
			doubt = f.Message
		}
	}
	t, err := Open(bufio.NewReader(strings.NewReader(text)), options)
	if err != nil {
		return c, err
	}
	if chunkSize > 0 {
		t.chunks = &chunker{reader: strings.NewReader(string(t.chunks.pending)), size: chunkSize, delimiter: t.chunks.delimiter}
	}
	selection.Label = -1
	for i, column := range t.columns {
		switch {
		case column.Padding || column.RowNames:
			continue
		case (column.Text || column.Name == "label") && selection.Label < 0:
			selection.Label = i
		default:
			selection.Features = append(selection.Features, i)
		}
		if t.named {
			c.names = append(c.names, column.Name)
		}
	}
	if selection.Features == nil {
		return c, errors.New("no features")
	}
	next := t.Rows(selection)
	defer t.Close()
	for {
		block, err := next(context.Background())
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err := cmp.Or(doubt, err); err != nil {
			return c, err
		}
		for _, f := range block.Faults {
			return c, fmt.Errorf("%s, column %q: %q %w", block.Name(f.Row), t.columns[f.Column].Name, f.Cell, f.Cause)
		}
		if block.Err != nil {
			return c, block.Err
		}
		for row, values := range slices.Collect(slices.Chunk(block.Values, len(selection.Features))) {
			if slices.Contains(block.Empty, row) {
				d.empty = append(d.empty, block.Number(row))
				continue
			}
			c.values, d.lines = append(c.values, values...), append(d.lines, block.Number(row))
			if block.Labels != nil {
				c.labels = append(c.labels, block.Labels[row])
			}
			if block.Remainders != nil {
				d.remainders = append(d.remainders, block.Remainders[0][row])
			}
		}
	}
}

const clean = "depth,flow,site\n1.5,-20,café\n1234.25,0.125,wet\n"

var cleanContents = contents{[]string{"depth", "flow", "site"}, []float32{1.5, -20, 1234.25, 0.125}, []string{"café", "wet"}}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy) string {
	text, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	return text
}

var sameAsClean = map[string]string{
	"clean":             clean,
	"no last line end":  strings.TrimSpace(clean),
	"Excel":             "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"old Mac":           strings.ReplaceAll(clean, "\n", "\r"),
	"joined files":      "\ufeffdepth,flow,site\n1.5,-20,café\n\ufeff\"Depth\",flow,site\n1234.25,0.125,wet\ndepth,flow,site\n",
	"UTF-16":            utf16(unicode.LittleEndian, unicode.UseBOM),
	"German":            "depth;flow;site\n1,5;-20;café\n1.234,25;0,125;wet\n",
	"French":            "depth\tflow\tsite\n1,5\t−20\tcafé\n1\u202f234,25\t0,125\twet\n",
	"Swiss":             "depth;flow;site\n1.5;-20;café\n1'234.25;0.125;wet\n",
	"quoted commas":     "depth,flow,site\n\"1,5\",-20,café\n\"1234,25\",\"0,125\",wet\n",
	"thousands":         "depth,flow,site\n1.5,-20,café\n\"1,234.25\",0.125,wet\n",
	"all quoted":        "\"depth\",\"flow\",\"site\"\n\"1.5\",\"-20\",\"café\"\n\"1234.25\",\"0.125\",\"wet\"\n",
	"padded":            " depth , flow , site \n 1.5 , -20 , café \n1234.25,\t0.125, \"wet\" \n",
	"aligned":           "   depth   flow  site\n     1.5    -20  café\n 1234.25\t0.125  wet  \n",
	"accounting":        strings.ReplaceAll(clean, "-20", "(20.0)"),
	"trailing minus":    strings.ReplaceAll(clean, "-20", "20.00-"),
	"pipes":             strings.ReplaceAll(clean, ",", "|"),
	"exponents":         "depth,flow,site\n1.500000000000000000e+00,-2E1,café\n+1234.25,.125,wet\n",
	"sep line":          "sep=;\ndepth;flow;site\n1.5;-20;café\n1234.25;0.125;wet\n",
	"titles":            "River survey, spring; \"draft\"\n\nRows:,2,\n" + clean + "\n,,\n",
	"padded title":      "River survey,,\n,,\n" + clean,
	"comments":          "# made by a logger\n# version 2\n" + clean,
	"NumPy header":      "# depth flow site\n1.5 -20 café\n1234.25 0.125 wet\n",
	"blank rows":        "\n\ndepth,flow,site\n\n1.5,-20,café\n , ,\n1234.25,0.125,wet\n\n",
	"trailing commas":   strings.ReplaceAll(clean, "\n", ",,\n"),
	"starts at B2":      ",,,\n,depth,flow,site\n,1.5,-20,café\n,1234.25,0.125,wet\n",
	"pandas index":      ",depth,flow,site\n0,1.5,-20,café\n1,1234.25,0.125,wet\n",
	"R, no quotes":      "depth flow site\n1 1.5 -20 café\n2 1234.25 0.125 wet\n",
	"R, named rows":     "depth\tflow\tsite\ng1\t1.5\t-20\tcafé\ng2\t1234.25\t0.125\twet\n",
	"Python on Windows": strings.ReplaceAll(clean, "\n", "\r\r\n"),
	"Markdown fence":    "```csv\n" + clean + "```\n",
	"full-width digits": strings.ReplaceAll(clean, "1.5,-20", "１．５,－２０"),
	"R write.table":     "\"depth\" \"flow\" \"site\"\n\"1\" 1.5 -20 \"café\"\n\"2\" 1234.25 0.125 \"wet\"\n",
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	for name, text := range sameAsClean {
		if got, err := readAll(text, table.Options{}, 0); err != nil || !reflect.DeepEqual(got, cleanContents) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestOnlyAMarkOrANameChoosesTheEncoding(t *testing.T) {
	for name, text := range map[string]string{
		"latin1": strings.ReplaceAll(clean, "é", "\xe9"), "UTF-16BE": utf16(unicode.BigEndian, unicode.IgnoreBOM), "windows-1251": "\ufeff" + clean, "utf8": clean,
	} {
		expect.Equal(t, expect.Must(readAll(text, table.Options{Encoding: name}, 0)), cleanContents)
	}
	expect.Equal(t, expect.Must(readAll("x,s\n1,\xe4\xe0\n", table.Options{}, 0)).labels, []string{"\xe4\xe0"})
	_, err := readAll(utf16(unicode.LittleEndian, unicode.IgnoreBOM), table.Options{}, 0)
	expect.Refused(t, err, "Options.Encoding=utf-16le")
}

func TestSmallAndBareTables(t *testing.T) {
	for _, c := range []struct {
		text    string
		options table.Options
		names   string
		values  []float32
	}{
		{"1,1\n9,9\n", table.Options{}, "", []float32{1, 1, 9, 9}},
		{"100,200,300\n", table.Options{}, "", []float32{100, 200, 300}},
		{"1 234 567\n", table.Options{}, "", []float32{1, 234, 567}},
		{"1,5;2,5\n", table.Options{}, "", []float32{1.5, 2.5}},
		{"1,5 2,5\n3,5 4\n", table.Options{}, "", []float32{1.5, 2.5, 3.5, 4}},
		{"7\n", table.Options{}, "", []float32{7}},
		{"flow rate\n7\n", table.Options{}, "flow rate", []float32{7}},
		{"My data\n\nx\n7\n8\n", table.Options{}, "x", []float32{7, 8}},
		{"My data\n1,2,3\n", table.Options{}, "", []float32{1, 2, 3}},
		{"My data\nx,y\n1,2\n", table.Options{}, "x y", []float32{1, 2}},
		{"x\n1,5\n3\n", table.Options{}, "x", []float32{1.5, 3}},
		{"x\n1,5\n2,25\n", table.Options{Decimal: ','}, "x", []float32{1.5, 2.25}},
		{"x\n1,5\n2,25\n", table.Options{Delimiter: ','}, "", []float32{1, 5, 2, 25}},
		{"a;b\n1,234;2\n", table.Options{}, "a b", []float32{1.234, 2}},
		{"a;b\n1.234;2\n", table.Options{Decimal: ','}, "a b", []float32{1234, 2}},
		{"a\tb\n1.234\t2\n", table.Options{}, "a b", []float32{1.234, 2}},
		{"400,410\n1,2\n", table.Options{Header: "yes"}, "400 410", []float32{1, 2}},
		{",0,1\n0,0.5,2\n", table.Options{}, "0 1", []float32{0.5, 2}},
		{"9 9\nx,y\n1,2\n", table.Options{SkipLines: 1}, "x y", []float32{1, 2}},
		{"n,note\n1,room 101\n", table.Options{}, "n note", []float32{1}},
	} {
		got, err := readAll(c.text, c.options, 0)
		if err != nil || strings.Join(got.names, " ") != c.names || !slices.Equal(got.values, c.values) {
			t.Errorf("%q: %+v, %v", c.text, got, err)
		}
	}
}

var refusals = map[string]string{
	"x\n1,5\n2,25\n":             "Options.Decimal=, or Options.Delimiter=,",
	"a;b\n1.234;2\n":             `line 2, column "a": "1.234" could have a decimal mark`,
	"a\tb\n1,234\t2\n":           "could have a decimal mark",
	"a;b\n1,5;2\n1.234;2\n":      `line 3, column "a": "1.234" could have`,
	"a;b\n1,5;2\n2.5;2\n":        `line 3, column "a": "2.5" does not have the decimal mark`,
	"a,b\n1,5,2,5\n":             "line 2: the table has 2 fields a row, and this has 4; a number with a decimal comma",
	"a,b,c\n1,2,3\n4,5\n":        "line 3: the table has 3 fields a row, and this has 2",
	"a,b,c\n1,2\n4,5\n":          "line 2: the table has 3 fields",
	"1,2\n3\n4,5\n":              "line 2",
	"1,oops,3\n4,5,6\n":          "line 1 has both words and numbers",
	"a,b\n1,oops\n4,5\n6,7\n":    `line 2, column "b": "oops" is not a number`,
	"a,b\nm,kg\n4,5\n":           `line 2, column "a"`,
	"x\noops\n1\n":               "line 2",
	"0,1,2\n0.5,0.25,0.1\n":      "Options.Header=yes or Options.Header=no",
	"a,b\r\n\r\n1,2\r\n3,NA\r\n": `line 4, column "b": "NA" is a missing value`,
	"a,b\n1,9.96921e36\n":        "is a fill value",
	"a,b\n1,2\n-1.#IND,2\n":      "is a missing value",
	"a,b\n1,2\nb,a\n3,4\n":       "line 3: it is the header again with its columns in another order",
	"a,b\n1,1e39\n":              "too large for float32",
	"a,b\n1,2\n0x10,2\n":         "is not a number",
	"a,s\n1,\"x\ny\"\n,z\n":      `line 4, column "a": "" is a missing`,
	"a,s\n1,x\n2,\"y\n":          "line 3: a quote is never closed",
	"a,s,t\n1,x,y\n":             `column "t": "y" is not a number`,
	"x\n1\n\"\"\n":               "line 3",
	"\n \n":                      "no rows",
	"\x01\x00\x00\x00\x00abc":    "NUL",
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range refusals {
		_, err := readAll(text, table.Options{}, 0)
		expect.Refused(t, err, want)
	}
}

func TestLineNumbersAndNotationAcrossChunks(t *testing.T) {
	many := "a\tb\r\n" + strings.Repeat("1\t2\r\n", 600_000)
	_, err := readAll(many+"1\tx\r\n", table.Options{}, 0)
	expect.Refused(t, err, "line 600002,")
	expect.Equal(t, expect.Must(readAll(many+"1\t2,5\r\n", table.Options{}, 0)).values[1_200_001:], []float32{2.5})
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	if _, err := Open(bufio.NewReader(endless('1')), table.Options{}); !errors.Is(err, errLongLine) {
		t.Error(err)
	}
}

// encoding/csv writes the tables, and the chunks may end anywhere.
func TestChunksOfAnySizeGiveBackWhatWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter"), rapid.Bool().Draw(t, "CRLF")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
		want := contents{names: []string{"x", "label", "y"}}
		records := [][]string{want.names}
		for range rapid.IntRange(1, 30).Draw(t, "rows") {
			x, y := rapid.Float32Range(-8e36, 8e36).Draw(t, "x"), float32(rapid.IntRange(-1e6, 1e6).Draw(t, "y"))/16
			label := rapid.StringMatching(`[a-z][a-z,;\t "é\n]{0,5}[a-z"]`).Draw(t, "label")
			records = append(records, []string{
				strings.Replace(strconv.FormatFloat(float64(x), 'e', -1, 32), ".", mark, 1), label,
				strings.Replace(fmt.Sprintf("%.4f", y), ".", mark, 1),
			})
			if w.UseCRLF {
				label = strings.ReplaceAll(label, "\n", "\r\n")
			}
			want.values, want.labels = append(want.values, x, y), append(want.labels, label)
		}
		expect.Must(0, w.WriteAll(records))
		if got, err := readAll(text.String(), table.Options{}, rapid.IntRange(1, 64).Draw(t, "chunk")); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: %+v, %v", text.String(), got, err)
		}
	})
}

func FuzzTable(f *testing.F) {
	for _, text := range sameAsClean {
		f.Add(text)
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, wholeErr := readAll(text, table.Options{}, 0)
		pieces, piecesErr := readAll(text, table.Options{}, 3)
		if fmt.Sprint(wholeErr) != fmt.Sprint(piecesErr) || wholeErr == nil && !reflect.DeepEqual(whole, pieces) {
			t.Errorf("whole: %+v, %v; in pieces: %+v, %v", whole, wholeErr, pieces, piecesErr)
		}
		for _, v := range whole.values {
			if math.IsNaN(float64(v - v)) {
				t.Errorf("read %v", v)
			}
		}
	})
}

// Where chunks end changes neither the rows that empty records give, nor their count, nor the last row's line.
func FuzzEmptyRecords(f *testing.F) {
	for _, text := range []string{
		"a,b\n,\n1700000001,2\n,\n,\n\n3,-9999\n,\n", "x\r\r\n1\r\r\n\r\r\n2\r\r\n\r\n", "a,b,label\n1,2,\"u\nv\"\n,\n,,\n-nan(ind),9e36,w\n", "x\r1\r\r\r2\r\r",
	} {
		f.Add(text, true)
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, allowMissing bool) {
		var results [2]string
		for i, chunkSize := range []int{0, 3} {
			var d detail
			c, err := readWith(text, table.Options{}, chunkSize, table.Selection{AllowMissing: allowMissing, NoData: []float64{-9999}, Precise: []int{0}}, &d)
			results[i] = fmt.Sprint(err)
			if err == nil {
				results[i] = fmt.Sprint(c, d.remainders, len(d.empty), d.empty[:min(1, len(d.empty))], d.lines[max(0, len(d.lines)-1):])
			}
			if len(d.remainders) != len(d.lines) || !slices.IsSorted(d.lines) {
				t.Errorf("%+v", d)
			}
		}
		if results[0] != results[1] {
			t.Errorf("whole: %s; in pieces: %s", results[0], results[1])
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("cat\r\n\r\n \"wet, cold\" \n07")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := OpenLines(bufio.NewReader(strings.NewReader(text)), "")
		for count := 0; err == nil; count++ {
			_, err = lines.Next()
			if count > len(text) {
				t.Fatal("more values than bytes")
			}
		}
	})
}
