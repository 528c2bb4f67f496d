package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

// trainOnDepth writes m.bin, whose cluster 0 has the depths under 50.
func trainOnDepth(t *testing.T, flags string) {
	t.Helper()
	write("start.csv", "depth\n0\n100\n")
	vkann(t, 0, "train kmeans --clusters 2 --scale none --init start.csv --columns depth -o m.bin t.csv "+flags)
}

func TestASummaryCoversColumnsThatAreNoFeatures(t *testing.T) {
	onEachDevice(t, func(t *testing.T) {
		write("t.csv", "well,depth,kind\nA,0,1\nB,100,2\n")
		trainOnDepth(t, "--id well --label kind")
		write("q.csv", "well,depth,kind,time,cost,soil\nA,1,1,1700000000.25,$10,clay\nB,2,,1700000001.25,,clay\nC,6,2.0,unknown,\"$1,020\",\nD,99,2,NA,$7,=sand\n")
		const want = "cluster,rows,share,mean:depth,median:depth,mean:kind,median:kind,mean:time,median:time,mean:cost,median:cost," +
			"share:kind=1,share:kind=2,share:soil==sand,share:soil=clay\n" +
			"0,3,0.75,3,2,1.5,1.5,1700000000.75,1700000000.75,515,515,0.5,0.5,0,1\n1,1,0.25,99,99,2,2,,,7,7,0,1,1,0\n"
		prints(t, "summarize --model m.bin q.csv", want)
		says(t, 0, "summarize --model m.bin -o s.csv q.csv", `column "time" has 1 cell that gives no number, such as "unknown" in line 4 of q.csv`)
		expect.Equal(t, read("s.csv"), want)
		says(t, exitFailed, "summarize --model m.bin -o q.csv q.csv", "input")
	})
}

func TestASummaryByAnyColumn(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "well,depth,rows\n=A,1,x\n007,3,\n=A,100,x\n")
	trainOnDepth(t, "--id well")
	const head, flags = "cluster,rows,share,mean:depth,median:depth\n", "summarize --model m.bin --ignore rows t.csv --by "
	prints(t, flags+"well", "well,"+head+"007,0,1,1,3,3\n007,1,0,0,,\n'=A,0,1,0.5,1,1\n'=A,1,1,0.5,100,100\n")
	prints(t, flags+"3", "input_rows,"+head+"x,0,1,0.5,1,1\nx,1,1,0.5,100,100\n,0,1,1,3,3\n,1,0,0,,\n")
	prints(t, flags+"DEPTH", "depth,"+head+"1,0,1,1,1,1\n1,1,0,0,,\n3,0,1,1,3,3\n3,1,0,0,,\n100,0,0,0,,\n100,1,1,1,100,100\n")
	says(t, exitFailed, flags+"site", `t.csv: there is no column "site"; it has ["well" "depth" "rows"]`)

	// Columns are matched by name, and one that a file lacks is a gap.
	write("a.csv", "depth,flow\n1,10\n2,30\n")
	write("b.csv", "heat,FLOW,depth\n5,7,90\n")
	prints(t, "summarize --model m.bin --by file b.csv a.csv", "file,cluster,rows,share,mean:heat,median:heat,mean:FLOW,median:FLOW,mean:depth,median:depth\n"+
		"b.csv,0,0,0,,,,,,\nb.csv,1,1,1,5,5,7,7,90,90\na.csv,0,2,1,,,20,20,1.5,1.5\na.csv,1,0,0,,,,,,\n")
}

func TestASummaryCountsNoFilledGapAndNoRowThatIsLeftOut(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "name,depth,flow\na,1,10\nb,,20\nc,3,60\nd,100,5\nTotal,104,95\n")
	for policy, first := range map[string]string{"mean": "0,3,0.75,2,2,30,20\n", "skip": "0,2,0.6666666666666666,2,2,35,35\n"} {
		trainOnDepth(t, "--id name --missing "+policy)
		contains(t, "summarize --model m.bin t.csv", "median:flow "+strings.TrimSpace(first)+" 1,1,")
	}
}

func TestNAAmongWordsIsAValueUnlessItIsNoData(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,region,flow\n0,EU,-9\n1,NA,4\n100,EU,1\n")
	trainOnDepth(t, "")
	says(t, 0, "summarize --model m.bin t.csv", "--nodata NA makes it a gap")
	contains(t, "summarize --model m.bin t.csv", ",-2.5,-2.5,0.5,0.5 1,")
	contains(t, "summarize --model m.bin --nodata NA --nodata -9 t.csv", ",4,4,1 1,")
}

func TestWordsThatDifferInCaseAreOneValue(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,soil\n0,CLAY\n1,clay\n2,sand\n3,clay\n100,sand\n")
	trainOnDepth(t, "")
	contains(t, "summarize --model m.bin t.csv", "share:soil=clay,share:soil=sand 0,4,0.8,1.5,1.5,0.75,0.25 1,")
	says(t, 0, "summarize --model m.bin --by soil t.csv", `"CLAY" and "clay" are two groups`)
}

func TestASummaryLeavesOutTextThatNamesRows(t *testing.T) {
	enter(t, "cpu")
	rows := "depth,name,note,code\n"
	for i := range 202 {
		rows += fmt.Sprintf("%d,n%d,%s,%d\n", i%2*100, i/2, map[bool]string{true: fmt.Sprint("note", i, "x")}[i < 10], i%2)
	}
	write("t.csv", rows)
	trainOnDepth(t, "")
	got, notes := vkann(t, 0, "summarize --model m.bin --categorical code t.csv")
	expect.Equal(t, got, "cluster,rows,share,mean:depth,median:depth,mean:code,median:code,share:code=0,share:code=1\n0,101,0.5,0,0,0,0,1,0\n1,101,0.5,100,100,1,1,0,1\n")
	if !strings.Contains(notes, `"name" has over 100 values`) || !strings.Contains(notes, `"note" has another value in each row`) {
		t.Error(notes)
	}
}

func TestASummaryOfEachKindsGroups(t *testing.T) {
	enter(t, "cpu")
	write("t.csv", "depth,site\n0,a\n1,a\n2,a\n3,a\n10,b\n")
	write("q.csv", "depth\n1\n2\n7\n")
	write("start.csv", "depth\n0\n4\n10\n")
	const fixedMap = "som --ignore site --grid 3x1 --neighborhood box --radius 0 --scale none --init start.csv"
	for train, want := range map[string]string{
		"knn --k 1 --label site":                 "a,2,1.5 b,1,7",
		"artmap --label site":                    "a,2,1.5 b,1,7",
		"fuzzyart --vigilance 0.71 --label site": "-1,1,7 0,2,1.5 1,0, 2,0,",
		fixedMap:                                 "0,2,1.5 1,0, 2,1,7",
		fixedMap + " --clusters 2":               "0,2,1.5 1,1,7",
		"parzen --ignore site --scale none --sigma 1 --contamination 0.3": "0,2,1.5 1,1,7",
	} {
		vkann(t, 0, "train "+train+" -o m.bin t.csv")
		got, _ := vkann(t, 0, "summarize --model m.bin q.csv")
		var brief []string
		for _, line := range strings.Fields(got)[1:] {
			cells := strings.Split(line, ",")
			brief = append(brief, cells[0]+","+cells[1]+","+cells[3])
		}
		expect.Equal(t, train+": "+strings.Join(brief, " "), train+": "+want)
	}
	vkann(t, 0, "train knn --k 1 --target depth -o m.bin t.csv")
	says(t, exitUsage, "summarize --model m.bin t.csv", "this knn model gives none of those")
}

func TestASummaryOfPixelsAndArrays(t *testing.T) {
	enter(t, "cpu")
	write("start.csv", "red,green,blue\n200,0,0\n0,0,200\n")
	vkann(t, 0, "train kmeans --clusters 2 --scale none --init start.csv -o m.bin p.png")
	write("labels.txt", "roof\nlake\nroad\n")
	contains(t, "summarize --model m.bin --labels labels.txt p.png", "median:blue,share:label=lake,share:label=road,share:label=roof 0,2,0.6666666666666666,200,200,0,0,0,0,0,0.5,0.5 1,1,")
	contains(t, "summarize --model m.bin --labels labels.txt --by label p.png", "lake,0,0,0,,,,,,,,, lake,1,1,1,0,0,0,0,200,200,1,0,0")

	write("t.csv", "a,b,c\n0,1,0.5\n100,2,0.25\n")
	vkann(t, 0, "train knn --k 1 -o k.bin t.csv")
	vkann(t, 0, "export --model k.bin --unscaled -o x.npy")
	vkann(t, 0, "train knn --k 1 --label 2 --ignore 3 -o m.bin x.npy")
	prints(t, "summarize --model m.bin x.npy", "cluster,rows,share,mean:feature 1,median:feature 1,mean:label,median:label,mean:column 3,median:column 3,share:label=1,share:label=2\n"+
		"1,1,0.5,0,0,1,1,0.5,0.5,1,0\n2,1,0.5,100,100,2,2,0.25,0.25,0,1\n")
}

func TestEveryTableFormatGivesTheSameSummary(t *testing.T) {
	tables := expect.Must(filepath.Abs("../../testdata/tables"))
	enter(t, "cpu")
	write("t.csv", string(expect.Must(os.ReadFile(filepath.Join(tables, "plots.csv")))))
	vkann(t, 0, "train kmeans --clusters 2 --columns 2 --missing skip -o m.bin t.csv")
	want, _ := vkann(t, 0, "summarize --model m.bin t.csv")
	if !strings.Contains(want, ",1700000003.1125,1700000002.25,") {
		t.Error(want)
	}
	for _, name := range []string{"plots.xlsx", "pandas.parquet", "polars.parquet", "duckdb.parquet"} {
		got, _ := vkann(t, 0, "summarize --model m.bin "+filepath.Join(tables, name))
		expect.Equal(t, name+strings.ToLower(got), name+strings.ToLower(want)) // each writer spells true in its own way
	}
}

func TestASummaryOfTooManyGroupsIsRefused(t *testing.T) {
	enter(t, "cpu")
	var rows strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&rows, float64(i)/2)
	}
	write("t.csv", "depth\n"+rows.String())
	vkann(t, 0, "train som --grid 60x60 --epochs 1 -o m.bin t.csv")
	says(t, exitFailed, "summarize --model m.bin --by depth t.csv", "1554 groups or more, with 3600 clusters and 6 columns, passes the limit of 33554432 cells; group the rows by a column with fewer values, or use --ignore")
}
