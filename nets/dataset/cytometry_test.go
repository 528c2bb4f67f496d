package dataset_test

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/internal/fcs/fcstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
)

const panel = "Time,FSC-A,FITC-A=CD4,PE-A=CD8,APC-A"

// Each of these files has one cell, with 100 of CD4 and 50 of CD8.
var (
	spilled   = fcstest.Floats(panel, "SPILL|2,FITC-A,PE-A,1,0.2,0.1,1|", 0, 9, 105, 70, 3)
	reordered = fcstest.Floats("pe-a=cd 8,FITC-A=CD-4,APC-A", "$SPILLOVER|2,pe-a,FITC-A,1,0.5,0,1|", 50, 125, 3)
	unmixed   = fcstest.Floats(panel, "", 0, 9, 100, 50, 3)
)

func loadStudy(t *testing.T, contents files, o dataset.Options) (nets.Data, dataset.Report, error) {
	inFolder(t, contents)
	return dataset.Load(t.Context(), []string{"d"}, o)
}

func TestEachFileIsCompensatedByItsOwnMatrixAndMatchedByName(t *testing.T) {
	data, report, err := loadStudy(t, files{"d/1.fcs": spilled, "d/2.FCS.gz": packed(reordered), "d/3.001": unmixed}, dataset.Options{})
	expect.Equal(t, expect.Must(data.Values, err), []float32{100, 50, 100, 50, 100, 50})
	expect.Equal(t, []any{data.Schema.Columns, data.Schema.FeatureNames()}, []any{[]string{"FITC-A", "PE-A"}, []string{"CD4", "CD8"}})
	expect.Equal(t, []any{fmt.Sprint(data.Transforms), data.Scale.Method, data.Schema.Cytometry.Compensation}, []any{"[asinh:150]", nets.None, nets.OwnSpillover})
	expect.Equal(t, []any{findingsOf(report), report.Findings[0].File}, []any{[]string{"no-spillover mend"}, "d/3.001"})

	piped, _ := load(t, spilled, dataset.Options{Compensate: "no"})
	expect.Equal(t, piped.Values, []float32{105, 70})
	mass, _ := load(t, fcstest.Floats("Event_length,Nd142Di=142Nd_CD19,Nd143Di=143Nd", "", 20, 7, 1), dataset.Options{})
	expect.Equal(t, []any{mass.Values, fmt.Sprint(mass.Transforms), mass.Schema.Cytometry.Compensation}, []any{[]float32{7}, "[asinh:5]", nets.NoneFound})
}

func TestChannelsAreChosenByNameOrMarker(t *testing.T) {
	for _, c := range []struct {
		options dataset.Options
		want    string
	}{
		{dataset.Options{Columns: []string{"cd8,FSC-A", "5"}}, "[FSC-A CD8 APC-A] [9 50 3] []"},
		{dataset.Options{Ignore: []string{"CD4"}}, "[CD8] [50] []"},
		{dataset.Options{Label: "CD8"}, "[CD4] [100] [50]"},
	} {
		data, _ := load(t, spilled, c.options)
		expect.Equal(t, fmt.Sprint(data.Schema.FeatureNames(), data.Values, data.Labels), c.want)
	}
	twice := fcstest.Floats("Nd142Di=142Nd_CD19,Ir191Di=DNA,Ir193Di=DNA", "", 1, 2, 3)
	data, _ := load(t, twice, dataset.Options{Columns: []string{"CD19,DNA"}})
	expect.Equal(t, data.Schema.FeatureNames(), []string{"142Nd_CD19", "DNA (Ir191Di)", "DNA (Ir193Di)"})
	refused(t, twice, dataset.Options{Label: "DNA"}, `"DNA" is the marker of both "Ir191Di" and "Ir193Di"`)
	refused(t, spilled, dataset.Options{Columns: []string{"CD3"}}, `it has ["Time" "FSC-A" "FITC-A (CD4)" "PE-A (CD8)" "APC-A"]`)
	expect.Equal(t, secondTry(t, fcstest.Floats("A=IFN\xe3", "", 1), dataset.Options{}, "Options.Encoding=windows-1252").Schema.FeatureNames(), []string{"IFNã"})
}

func TestEveryFileOfAnotherPanelIsNamed(t *testing.T) {
	study := files{
		"d/1.fcs": spilled, "d/2.fcs": fcstest.Floats("FITC-A=CD8,PE-A=CD4", "", 1, 2), "d/3.fcs": fcstest.Floats("FITC-A=CD4,APC-A=CD8", "", 1, 2),
		"d/4.fcs": fcstest.Floats("FITC-A=CD4,PE-A=CD8,APC-A=CD3", "", 1, 2, 3), "d/5.fcs": spilled[:len(spilled)-1], "d/6.fcs": "",
		"d/7.fcs": fcstest.Floats("FITC-A=CD4,PE-A=CD8", "SPILL|2,FITC-A,APC-A,1,0.2,0.1,1|", 1, 2), "d/8.fcs": reordered,
	}
	err := nettest.Failed(loadStudy(t, study, dataset.Options{}))
	for _, want := range []string{
		`d/2.fcs: it has another panel than d/1.fcs: "FITC-A" has "CD8" in place of "CD4"`, `d/3.fcs: it has another panel than d/1.fcs: it lacks "PE-A" (CD8)`,
		`d/4.fcs: it has another panel than d/1.fcs: it also has "APC-A" (CD3)`, "d/5.fcs: the FCS file is cut short", "d/6.fcs: it is empty",
		`d/7.fcs: it lacks the channel "APC-A" of the spillover matrix`, "try: Options.Compensate=no",
	} {
		expect.Refused(t, err, want)
	}
	expect.Equal(t, strings.Contains(err.Error(), "8.fcs"), false)

	both := []string{"d/1.fcs", "d/4.fcs"}
	model := schemaOf(t, dataset.Options{}, "d/1.fcs")
	for _, o := range []dataset.Options{{Columns: []string{"CD4,CD8"}}, {Ignore: []string{"APC-A"}}, {Allow: []string{"other-panel"}}, {Model: model}} {
		expect.Equal(t, expect.Must(loadAll(t, o, both...)), []float32{100, 50, 1, 2})
	}
	_, err = loadAll(t, dataset.Options{Model: model, Stdin: strings.NewReader(study["d/2.fcs"])}, "d/1.fcs", "-")
	expect.Refused(t, err, "standard input: it has another panel than the model")

	for i := range 15 {
		study[fmt.Sprintf("d/more-%d.fcs", i)] = study["d/2.fcs"]
	}
	expect.Refused(t, nettest.Failed(loadStudy(t, study, dataset.Options{})), "11 more of the 23 files are stopped too")
}

func TestAMatrixIsReadAsProgramsSaveIt(t *testing.T) {
	by := func(matrix string) ([]float32, error) {
		inFolder(t, files{"s.fcs": fcstest.Floats(panel, "SPILL|2,FITC-A,PE-A,1,0.5,0.5,1|", 0, 9, 105, 70, 3), "m.csv": matrix})
		return loadAll(t, dataset.Options{Compensate: "m.csv"}, "s.fcs")
	}
	for _, matrix := range []string{
		"FITC-A,PE-A\n1,0.2\n0.1,1\n", `"","FITC.A","PE.A"` + "\n\"1\",1,0.2\n\"2\",0.1,1\n", "\ufeffdye;CD4;CD8\r\nCD8;0,1;1\r\n;;\r\nCD4;1;0,2\r\n",
		",FITC-A :: CD4,PE-A :: CD8\nFITC-A :: CD4,100%,20%\nPE-A :: CD8,10%,100%\n", "PE-A,dye,FITC-A,note\n0.2,FITC-A,1,new\n1,PE-A,0.1,old\n", spilled,
	} {
		expect.Equal(t, expect.Must(by(matrix)), []float32{100, 50})
	}
	for matrix, want := range map[string]string{
		"1,0.2\n0.1,1\n": "m.csv: a spillover matrix needs a header", "FITC-A,PE-A,APC-A\n1,0,0\n": "is square", "FITC-A,PE-A\n1,1\n1,1\n": "m.csv: the spillover matrix has no inverse",
		"FITC-A,PE-A\n1,0.2\n,1\n": `m.csv: line 3, column "FITC-A"`, unmixed: "it has no spillover matrix", "FITC-A,BV421-A\n1,0.2\n0.1,1\n": `s.fcs: it lacks the channel "BV421-A"`,
	} {
		_, err := by(matrix)
		expect.Refused(t, err, want)
	}
}

func TestAModelKeepsItsCompensationAndItsDataSet(t *testing.T) {
	first := func(next int) string {
		return fcstest.Floats(panel, fmt.Sprintf("$NEXTDATA|%04d|", next), 0, 0, 1, 2, 0)
	}
	inFolder(t, files{"s.fcs": spilled, "two.lmd": first(len(first(0))) + spilled, "m.csv": "FITC-A,PE-A\n1,0\n0.5,1\n", "t.csv": "CD8,fitc-a\n5,6\n"})
	for _, c := range []struct {
		trained, later dataset.Options
		path           string
		want           []float32
	}{
		{dataset.Options{Compensate: "no"}, dataset.Options{}, "s.fcs", []float32{105, 70}},
		{dataset.Options{Compensate: "no"}, dataset.Options{Compensate: "own"}, "s.fcs", []float32{100, 50}},
		{dataset.Options{Compensate: "m.csv"}, dataset.Options{}, "s.fcs", []float32{70, 70}},
		{dataset.Options{}, dataset.Options{}, "two.lmd", []float32{1, 2}},
		{dataset.Options{DataSet: 2}, dataset.Options{}, "two.lmd", []float32{100, 50}},
		{dataset.Options{DataSet: 2}, dataset.Options{}, "s.fcs", []float32{100, 50}},
		{dataset.Options{}, dataset.Options{}, "t.csv", []float32{6, 5}},
	} {
		c.later.Model = schemaOf(t, c.trained, "two.lmd")
		expect.Equal(t, expect.Must(loadAll(t, c.later, c.path)), c.want)
	}
	notes(t, first(len(first(0)))+spilled, dataset.Options{}, "it has 2 data sets, and only the first was read")
	refused(t, spilled, dataset.Options{DataSet: 2}, "no data set 2")
}

func TestAFolderStandsForItsSamples(t *testing.T) {
	labelled := fcstest.Floats(panel+",cluster", "VKANN_ADDED_CHANNELS|1|", 0, 9, 7, 8, 3, 1)
	study := files{
		"d/a/1.fcs": spilled, "d/empty.fcs": fcstest.Floats(panel, ""), "d/patients.csv": "file,age\n1.fcs,40\n", "d/matrix.csv": "FITC-A,PE-A\n1,0.2\n0.1,1\n",
		"d/gates.png": strip(red), "d/out/1.fcs": labelled,
	}
	data, report, err := loadStudy(t, study, dataset.Options{})
	expect.Equal(t, expect.Must(data.Values, err), []float32{100, 50})
	expect.Equal(t, findingsOf(report)[:3], []string{"beside-samples mend", "beside-samples mend", "no-events mend"})
	expect.Equal(t, expect.Must(loadAll(t, dataset.Options{}, "d/out")), []float32{7, 8})
	study["d/2.csv"] = "CD4,CD8\n" + strings.Repeat("1,2\n", 10)
	expect.Refused(t, nettest.Failed(loadStudy(t, study, dataset.Options{})), `would be read, and not "2.csv"`)
}

// counted has one channel, whose values count up from a number.
func counted(first, events int) string {
	values := make([]float32, events)
	for i := range values {
		values[i] = float32(first + i)
	}
	return fcstest.Floats("A", "", values...)
}

func TestACytometersValuesMeetNoCheckForSpreadsheets(t *testing.T) {
	values := []float32{1, 5, 2, 6, 3, 7, 4, 65535}
	for i := range 30 {
		values = append(values, float32(5+i), 6)
	}
	notes(t, fcstest.Floats("A=id,B=CD4", "", values...), dataset.Options{}, "")
	gap := fcstest.Floats("A,B", "", 1, 2, 3, float32(math.NaN()))
	refused(t, gap, dataset.Options{}, `event 2, column "B"`)
	data, _ := load(t, gap, dataset.Options{Missing: dataset.Skip})
	expect.Equal(t, data.Values, []float32{1, 2})
}

func TestASampleHasAsManyEventsOfEachFileFromAllThroughIt(t *testing.T) {
	study := files{"d/1.fcs": counted(0, 300_000), "d/2.fcs": counted(300_000, 100), "d/3.fcs": counted(300_100, 1000)}
	data, report, err := loadStudy(t, study, dataset.Options{Sample: 700})
	expect.Refused(t, expect.Must(report.Findings, err)[0].Message, "took 700 of 301100 events at random, up to 300 of each file")
	offsets := map[int]bool{}
	for row, event := range data.RowNumbers {
		expect.Equal(t, data.Values[row], float32(event))
		if row < 300 {
			expect.Equal(t, event/1000, row)
			offsets[event%1000] = true
		}
	}
	expect.Equal(t, []any{data.Rows, data.RowNumbers[300], data.RowNumbers[399], len(offsets) > 200}, []any{700, 300_000, 300_099, true})

	for _, paths := range [][]string{{"d"}, {"d/1.fcs"}} {
		want := nettest.Trained(dataset.Load(t.Context(), paths, dataset.Options{Sample: 700}))
		shares := expect.Must(rankstest.Run(2, func(group ranks.Group) ([]string, error) {
			return onePass(t, nettest.Trained(dataset.Load(t.Context(), paths, dataset.Options{Sample: 700, Ranks: group})))
		}))
		expect.Equal(t, []any{slices.Concat(shares...), len(shares[1]) > 0}, []any{spelled(want), true})
	}
}

func TestOnlyRowsToClusterAreSampledByDefault(t *testing.T) {
	const events = 1_000_001
	inFolder(t, files{"s.fcs": counted(0, events)})
	model := schemaOf(t, dataset.Options{}, "s.fcs")
	var rows []int
	for _, o := range []dataset.Options{{}, {Model: model, Learns: true}, {Sample: -1}, {Kept: true}, {Model: model}, {Memory: 1 << 20}} {
		_, report := loadFile(t, "s.fcs", o)
		rows = append(rows, report.Rows)
	}
	expect.Equal(t, rows, []int{events - 1, events - 1, events, events, events, events})
	streamed, err := answered(t, "s.fcs", dataset.Options{Sample: 10})
	expect.Equal(t, []any{streamed, err}, []any{events, io.EOF})
}
