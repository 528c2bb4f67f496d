package dataset_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
)

type files = map[string]string

func inFolder(t *testing.T, contents files) {
	t.Chdir(t.TempDir())
	for name, text := range contents {
		expect.Must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		expect.Must(0, os.WriteFile(name, []byte(text), 0o600))
	}
}

// loadFile fails the test on an error.
func loadFile(t *testing.T, path string, options dataset.Options) (nets.Data, dataset.Report) {
	t.Helper()
	data, report, err := dataset.Load(t.Context(), []string{path}, options)
	expect.Must(0, err)
	return data, report
}

// load and refused read contents from standard input.
func load(t *testing.T, contents string, options dataset.Options) (nets.Data, dataset.Report) {
	t.Helper()
	options.Stdin = strings.NewReader(contents)
	return loadFile(t, "-", options)
}

func refused(t *testing.T, contents string, options dataset.Options, want string) {
	t.Helper()
	options.Stdin = strings.NewReader(contents)
	expect.Refused(t, nettest.Failed(dataset.Load(t.Context(), []string{"-"}, options)), want)
}

func npy(shape string, values ...float32) string {
	header := "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + "), }\n"
	return fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, expect.Must(binary.Append(nil, binary.LittleEndian, values)))
}

func packed(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	expect.Must(w.Write([]byte(text)))
	expect.Must(0, w.Close())
	return file.String()
}

// strip is a picture of one row.
func strip(pixels ...color.Color) string {
	m := image.NewNRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		m.Set(x, 0, c)
	}
	return encoded(m)
}

func encoded(m image.Image) string {
	var file bytes.Buffer
	expect.Must(0, png.Encode(&file, m))
	return file.String()
}

var (
	nan, red     = float32(math.NaN()), color.NRGBA{R: 200, G: 20, B: 10, A: 255}
	black, white = color.Black, color.White
	namedModel   = &nets.Schema{Columns: []string{"flow rate", "x"}, Label: "site", Layout: "-flf", Means: []float32{100, 200}}
	pixelModel   = &nets.Schema{Pattern: nets.Pixel, Columns: []string{"red", "green", "blue"}, Means: make([]float32, 3)}
	greyModel    = &nets.Schema{Pattern: nets.Image, Width: 2, Height: 1, Means: make([]float32, 2)}
)

const idxPictures = "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\x03\x04"

func TestLoad(t *testing.T) {
	type o = dataset.Options
	for name, c := range map[string]struct {
		files   files
		paths   string
		options o
		want    string // values, labels, skipped rows and filled values
	}{
		"later files by name": {files{"a": "x,y,c\n1,2,07\n", "b": " Y ,id,C,X\n4,n,7,3\n"}, "a b", o{Label: "c"}, "[1 2 3 4] [07 7] 0 0"},
		"exact name first":    {files{"a": "x,X\n1,2\n", "b": "X,x\n4,3\n"}, "a b", o{}, "[1 2 3 4] [] 0 0"},
		"by number":           {files{"a": "n,1,u,2\n"}, "a", o{Label: "3", Ignore: []string{"1"}}, "[1 2] [u] 0 0"},
		"numbers as names":    {files{"a": "c,400,410\nu,1,2\n"}, "a", o{Label: "c", Ignore: []string{"400"}}, "[2] [u] 0 0"},
		"gzip and stdin":      {files{"a": packed("x\n1\n")}, "a -", o{Stdin: strings.NewReader(packed(npy("1,", 2)))}, "[1 2] [] 0 0"},
		"skip":                {files{"a": "x,c\n1,u\nNA,v\n3,\n-inf,w\n5,z\n"}, "a", o{Label: "c", Missing: dataset.Skip}, "[1 5] [u z] 3 0"},
		"own mean":            {files{"a": "x,y\n1,\n3,8\n", "b": npy("1, 2", nan, 2)}, "a b", o{Missing: dataset.Mean}, "[1 5 3 8 2 2] [] 0 2"},
		"model's mean":        {files{"a": "x,Flow  Rate\n,1\n"}, "a", o{Model: namedModel, Missing: dataset.Mean}, "[1 200] [] 0 1"},
		"model's layout":      {files{"a": "9,1,7,2\n"}, "a", o{Model: namedModel, ModelLabel: true}, "[1 2] [7] 0 0"},
		"just the features":   {files{"a": "1,u,2\n"}, "a", o{Model: namedModel}, "[1 2] [] 0 0"},
		"array's label":       {files{"a": npy("2, 2", 0.5, 3, 1.5, 12)}, "a", o{Label: "2"}, "[0.5 1.5] [3 12] 0 0"},
		"label lines":         {files{"a": "1\n2\n3\n", "l": "cat\r\n07\r\n07\r\n"}, "a", o{LabelFile: "l"}, "[1 2 3] [cat 07 07] 0 0"},
		"label header":        {files{"a": "1\nNA\n3\n", "l": "kind\nu\nv\nw\n"}, "a", o{LabelFile: "l", Missing: dataset.Skip}, "[1 3] [u w] 1 0"},
		"IDX":                 {files{"a": packed(idxPictures), "l": "\x00\x00\x08\x01\x00\x00\x00\x02\x09\x00"}, "a", o{LabelFile: "l"}, "[1 2 3 4] [9 0] 0 0"},
		"labelled pixels":     {files{"a": strip(color.Transparent, red), "l": npy("1, 2", 5, 6)}, "a", o{LabelFile: "l"}, "[200 20 10] [6] 0 0"},
		"pixels in a table":   {files{"a": "x,B,G,R\n9,1,2,3\n"}, "a", o{Model: pixelModel}, "[3 2 1] [] 0 0"},
		"a table's bands":     {files{"a": "b,r,g\n1,2,3\n", "b": strip(red)}, "a b", o{}, "[1 2 3 10 200 20] [] 0 0"},
		"folders": {
			files{"p/u/10.png": strip(white), "p/u/2.png": strip(black), "p/v/more/1.PNG": strip(white), "p/v/notes.txt": "", "p/.hidden/1.png": ""},
			"p", o{Pattern: nets.Image}, "[0 255 255] [u u v] 0 0",
		},
		"colour after grey": {files{"u/1.png": strip(white), "v/1.png": strip(red)}, "u v", o{Pattern: nets.Image}, "[255 255 255 200 20 10] [u v] 0 0"},
		"resized":           {files{"a": strip(red, red, red)}, "a", o{Pattern: nets.Image, Width: 1, Height: 1}, "[200 20 10] [] 0 0"},
		"luma":              {files{"a": strip(red, white)}, "a", o{Model: greyModel}, "[72.68 255] [] 0 0"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, c.files)
			data, report, err := dataset.Load(t.Context(), strings.Fields(c.paths), c.options)
			expect.Equal(t, []any{fmt.Sprint(data.Values, data.Labels, report.SkippedRows, report.FilledValues), err}, []any{c.want, nil})
		})
	}
}

func TestSchemaAndScale(t *testing.T) {
	pixels := nets.Scale{Method: nets.Range, High: 255}
	for contents, want := range map[string]nets.Data{
		",a,b\n0,1,2\n":             {Schema: nets.Schema{Columns: []string{"a", "b"}, Layout: "-ff"}},
		strip(black):                {Schema: nets.Schema{Pattern: nets.Pixel, Columns: pixelModel.Columns}, Scale: pixels},
		idxPictures:                 {Schema: nets.Schema{Pattern: nets.Image, Width: 2, Height: 1}, Scale: pixels},
		npy("1, 1, 2", 3, 250):      {Schema: nets.Schema{Pattern: nets.Pixel}, Scale: pixels},
		npy("1, 1, 2", 3, 4000):     {Schema: nets.Schema{Pattern: nets.Pixel}},
		npy("1, 1, 2", 0.25, 0.875): {Schema: nets.Schema{Pattern: nets.Pixel}},
	} {
		got, _ := load(t, contents, dataset.Options{})
		got.Matrix = nets.Matrix{}
		expect.Equal(t, got, want)
	}
}

func TestErrorsNameTheFileThePlaceAndTheCause(t *testing.T) {
	type o = dataset.Options
	long, labels := packed(strings.Repeat("1,2\n", 1000)), packed(npy("20,", make([]float32, 20)...))
	for want, c := range map[string]struct {
		a, b    string
		options o
	}{
		`a: line 2, column "x": "u" is not a number`:  {"x,flow rate\nu,1\n", "", o{Model: namedModel}},
		`a: there is no column "z"; it has ["x" "y"]`: {"x,y\n1,2\n", "", o{Ignore: []string{"z"}}},
		`a: columns 1 and 2 are both named "x"`:       {"x,x\n1,2\n", "", o{}},

		`a: it lacks the columns ["flow rate"]`:             {"x,y\n1,2\n", "", o{Model: namedModel}},
		"a: shape [9000000000 2]: the training data passes": {packed(npy("9000000000, 2")), "", o{}},
		"a: it has 3 columns to use":                        {"1,2,3\n", "", o{Model: namedModel}},
		"a: no column is left":                              {"x\n1\n", "", o{Label: "x"}},
		"a: it has no rows":                                 {"x,y\n", "", o{}},
		"a: it is empty":                                    {"", "", o{}},
		"a: the .xlsx or zip data is damaged":               {"PK\x03\x04....", "", o{}},
		"a: the gzip data is damaged or cut short":          {long[:len(long)-9], "", o{}},
		`a: row 2, column 1: "+Inf" is infinite`:            {npy("2, 2", 1, 2, float32(math.Inf(1)), 4), "", o{}},
		`a: pixel x=1, y=0, band 2: "NaN"`:                  {npy("1, 2, 2", 1, 2, 3, nan), "", o{}},
		`a: column "y" has no values`:                       {"x,y\n1,NA\n", "", o{Missing: dataset.Mean}},
		"a: no data is left":                                {strip(color.Transparent), "", o{}},
		"a: it is a picture, and the model has":             {strip(red), "", o{Model: namedModel}},
		"a: it is 1x1, and the model has 2x1":               {strip(red), "", o{Model: greyModel}},
		"a: pixel x=1, y=0 has no data":                     {strip(red, color.Gray{7}), "", o{Model: greyModel, NoData: []float64{7}}},
		"a: a picture has no columns":                       {strip(red), "", o{Label: "x"}},
		"b: the gzip data is damaged":                       {strings.Repeat("1\n", 20), labels[:len(labels)-8] + "checksum", o{LabelFile: "b"}},
		"b: it has only 1 labels":                           {"1\n2\n", "u\n", o{LabelFile: "b"}},
		"b: it has 3 labels, and the data has 1 row":        {"1\n", "u\nv\nw\n", o{LabelFile: "b"}},
	} {
		t.Run(want, func(t *testing.T) {
			inFolder(t, files{"a": c.a, "b": c.b})
			if _, _, err := dataset.Load(t.Context(), []string{"a"}, c.options); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Error(err)
			}
		})
	}
}

// Whatever the bytes, they give finite rows or an error that names the input.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"x,site\n1,u\n", ",x,Flow Rate\n0,1,NA\n", "9 1 7 2\n", npy("1, 4", 1, 2, 3, nan), idxPictures,
		"x,y\n1700000001,-9999\n,\n1700000002,9e36\n", "x\ty\ng1\t1\t2\n", "1,1\n1,1\n1,1\n3,3\n", npy("3, 1, 1", 1e37, -9999, 1),
		"a,id,b\n5%,1,$2\n6%,2,-9999\nTotal,,$4\na,id,b\n\xe4,3,\n", "r,2019,2020,2021\nu,1,2,3\nv,3,1,2\nMean,2,1.5,2.5\n",
		"tag,soil,t\n07,Clay,4\n,,\n8,None,NA\n", "s,day\nu,2024-01-05\nTRUE,\n",
	} {
		for choice := range uint8(14) {
			f.Add(seed, choice)
		}
	}
	f.Fuzz(func(t *testing.T, contents string, choice uint8) {
		if strings.HasPrefix(contents, "\x1f\x8b") {
			return // unpacks to any size
		}
		options := []dataset.Options{
			{}, {Label: "2", Missing: dataset.Mean}, {Ignore: []string{"x"}, Missing: dataset.Skip}, {Pattern: nets.Image}, {Pattern: nets.Pixel},
			{Model: namedModel, ModelLabel: true, Missing: dataset.Mean}, {Model: pixelModel}, {Model: greyModel},
			{Header: dataset.WithHeader, Decimal: ','}, {Header: dataset.NoHeader, Delimiter: ' ', SkipRows: 1},
			{NoData: []float64{-9999}, Missing: dataset.Mean},
			{Missing: dataset.Mean, Model: &nets.Schema{Means: []float32{1, 2}, Least: []float64{0, 2}, Greatest: []float64{3, 2}, Precise: map[int]float64{0: 0.5}}},
			{Model: soilModel, Missing: dataset.Mean}, {IDs: []string{"1"}, Categorical: []string{"2"}, Missing: dataset.Mean},
		}[choice%14]
		loadsOrRefuses(t, contents, options)
	})
}

func TestTargetsComeFromColumnsOrAFile(t *testing.T) {
	inFolder(t, files{
		"all.npy": npy("2, 3", 7, 1, 0.1, 8, 2, 1), "x.npy": npy("2, 1", 1, 2), "y.npy": npy("2, 2", 0.1, 7, 1, 8), "wide.npy": npy("1, 4", 1, 2, 3, 4),
		"y.csv": "q;p\n7;0,1\n8;1\n", "gap.txt": "0.1 7\nNA 3\n", "long.txt": "1 2\n1 2\n1 2\n1 2\n", "t.csv": "q,x,p\n7,1,.1\n5,3,-9\n8,2,1\n",
	})
	both := []string{"p", "q"}
	read := func(input string, o dataset.Options) ([][]float64, error) {
		data, _, err := dataset.Load(t.Context(), []string{input}, o)
		return data.Targets, err
	}
	want := [][]float64{{0.1, 1}, {7, 8}}
	expect.Equal(t, expect.Must(read("all.npy", dataset.Options{Targets: []string{"3", "1"}})), want)
	expect.Equal(t, expect.Must(read("t.csv", dataset.Options{Targets: both, NoData: []float64{-9}, Missing: dataset.Mean})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "y.npy"})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "y.csv"})), want)
	expect.Equal(t, expect.Must(read("x.npy", dataset.Options{Targets: both, LabelFile: "gap.txt", Missing: dataset.Skip})), [][]float64{{0.1}, {7}})
	for file, cause := range map[string]string{"gap.txt": "gap.txt: line 2, column 1", "long.txt": "more than the data's 2 rows", "wide.npy": "2 targets need a last axis"} {
		_, err := read("x.npy", dataset.Options{Targets: both, LabelFile: file})
		expect.Refused(t, err, cause)
	}
}

func TestAMeasurementAsALabelIsStopped(t *testing.T) {
	for _, c := range []struct {
		rows  int
		label func(i int) any
		want  string
	}{
		{9, func(i int) any { return 0.37 * float64(i) }, "Options.Targets=y"},
		{300, func(i int) any { return i * i % 211 * (i % 3) }, "Options.Targets=y"},
		{3000, func(i int) any { return float64(i%150) / 10 }, "Options.Targets=y"},
		{3000, func(i int) any { return i % 100 * 7 }, ""},
		{900, func(i int) any { return min(i, 50+i%4) }, ""}, // codes with a long tail
		{300, func(i int) any { return float64(i%10) / 2 }, ""},
		{300, func(i int) any { return fmt.Sprint("n", i) }, ""},
	} {
		notes(t, "x,y\n"+lines(c.rows, func(i int) string { return fmt.Sprint(i%3, ",", c.label(i)) }), dataset.Options{Label: "y"}, c.want)
	}
}
