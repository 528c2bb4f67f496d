package dataset_test

import (
	"fmt"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/kmeans"
)

// spelled has a line for each row, with all that belongs to it.
func spelled(data nets.Data) (rows []string) {
	for i := range data.Rows {
		line := ""
		for j := range data.Cols {
			if _, precise := data.Remainders[j]; precise && math.Abs(data.At(i, j)) > 1e6 {
				line += fmt.Sprintf("%.3f ", data.At(i, j))
			} else {
				line += fmt.Sprint(data.Row(i)[j], " ")
			}
		}
		for _, column := range data.Targets {
			line += fmt.Sprint(column[i], " ")
		}
		if data.Labels != nil {
			line += data.Labels[i]
		}
		rows = append(rows, line)
	}
	return rows
}

func onePass(t *testing.T, data nets.Data) (rows []string, _ error) {
	for batch, err := range data.Stream.Batches(t.Context()) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, spelled(batch)...)
	}
	return rows, nil
}

func rowGroups(rows, perGroup int) string {
	type row struct {
		X    float32
		Site string
	}
	var file strings.Builder
	w := parquet.NewGenericWriter[row](&file, parquet.MaxRowsPerRowGroup(int64(perGroup)))
	for i := range rows {
		expect.Must(w.Write([]row{{float32(i) / 4, []string{"north", "south", "east"}[i*3/rows]}}))
	}
	expect.Must(0, w.Close())
	return file.String()
}

func TestAStreamHasTheRowsThatLoadHolds(t *testing.T) {
	var values []float32
	for i := range 600 {
		values = append(values, float32(i%251)/2)
	}
	red, blue := color.NRGBA{R: 200, A: 255}, color.NRGBA{B: 200, A: 255}
	inFolder(t, files{
		"a.csv": "depth,soil,time,late,class\n" + lines(60, func(i int) string {
			return fmt.Sprintf("%d.5,%s,%d,,%d", i%9, []string{"sand", "clay", ""}[i%3], 1700000000+7*i, i%2)
		}),
		"b.csv":      "class;late;time;soil;depth\n" + lines(50, func(i int) string { return fmt.Sprintf("%d,0;%s;;peat;NA", 1+i%2, []string{"yes", "no"}[i%2]) }),
		"c.csv":      "depth,soil,time,late,class\n" + lines(70, func(i int) string { return fmt.Sprintf("%d,loam,%d,maybe,%d.0", i%5, 1700000900+7*i, i%3) }),
		"totals.csv": "row,a,b\n" + lines(90, func(i int) string { return fmt.Sprintf("%d,2,3", i+1) }) + "91,180,270\n",
		"twice.csv":  "a,a,b\n" + lines(90, func(i int) string { return fmt.Sprintf("%d.5,%d,3", i%7, i%4) }),
		"more.csv":   "b,a,row\n1,2,3\n",
		"x.npy":      npy("200, 3", values...), "x.npy.gz": packed(npy("200, 3", values...)), "picture.npy": npy("10, 20, 3", values...),
		"y.txt": "kind\n" + lines(200, func(i int) string { return fmt.Sprint("k", i%7) }), "y2.txt": lines(400, func(i int) string { return fmt.Sprint(i, ".25") }),
		"t.parquet": rowGroups(300, 40),
		"p.png":     strip(slices.Repeat([]color.Color{red, blue, color.Transparent}, 40)...), "q.png": strip(slices.Repeat([]color.Color{blue, blue, red}, 40)...),
		"m.png": strip(slices.Repeat([]color.Color{red}, 120)...), "n.png": strip(slices.Repeat([]color.Color{blue, color.Transparent}, 60)...),
	})
	for line, options := range map[string]dataset.Options{
		"a.csv b.csv c.csv":   {Label: "class", Missing: dataset.Mean},
		"c.csv b.csv a.csv":   {Targets: []string{"depth"}, Categorical: []string{"class"}, Missing: dataset.Keep},
		"a.csv c.csv":         {Ignore: []string{"late"}, IDs: []string{"time"}, Missing: dataset.Skip},
		"totals.csv c.csv":    {},
		"more.csv totals.csv": {},
		"twice.csv":           {},
		"x.npy":               {LabelFile: "y.txt"},
		"x.npy x.npy.gz":      {LabelFile: "y2.txt", Targets: []string{"y"}},
		"x.npy.gz":            {Label: "2", NoData: []float64{3}, Missing: dataset.Skip},
		"picture.npy":         {},
		"t.parquet":           {},
		"p.png":               {},
		"p.png q.png":         {Masks: []string{"m.png", "n.png"}},
	} {
		paths := strings.Fields(line)
		want, wantReport, wantErr := dataset.Load(t.Context(), paths, options)
		for _, c := range [][2]int{{0, 1024}, {2, 0}, {4, 0}, {3, 256}} {
			t.Run(fmt.Sprint(line, c), func(t *testing.T) {
				shares, err := rankstest.Run(max(1, c[0]), func(g ranks.Group) ([]string, error) {
					own := options
					if own.Memory = int64(c[1]); c[0] > 0 {
						own.Ranks = g
					}
					got, report, err := dataset.Load(t.Context(), paths, own)
					if err != nil {
						return nil, err
					}
					slices.Sort(report.Notes)
					expect.Equal(t, fmt.Sprint(got.Cols, got.Schema, got.Scale, report.Notes), fmt.Sprint(want.Cols, want.Schema, want.Scale, slices.Sorted(slices.Values(wantReport.Notes))))
					report.Notes, report.Findings = wantReport.Notes, wantReport.Findings
					expect.Equal(t, report, wantReport)
					first, err := onePass(t, got)
					expect.Equal(t, expect.Must(onePass(t, got)), first)
					if len(paths) == 1 && len(first) > want.Rows/max(1, c[0])+2 {
						t.Errorf("rank %d has %d of %d rows", g.Rank(), len(first), want.Rows)
					}
					return first, err
				})
				expect.Equal(t, fmt.Sprint(err), fmt.Sprint(wantErr))
				expect.Equal(t, slices.Concat(shares...), spelled(want))
			})
		}
	}
}

func TestRanksRefuseAColumnOfNumbersHereAndWordsThere(t *testing.T) {
	inFolder(t, files{"a.csv": "x,late\n1,\n2,\n", "b.csv": "x,late\n1,5\n2,6\n", "c.csv": "x,late\n1,yes\n2,no\n"})
	_, err := rankstest.Run(3, func(g ranks.Group) (nets.Data, error) {
		data, _, err := dataset.Load(t.Context(), []string{"a.csv", "b.csv", "c.csv"}, dataset.Options{Ranks: g, Missing: dataset.Mean})
		return data, err
	})
	expect.Equal(t, fmt.Sprint(err), `b.csv: column "late" has numbers, and in c.csv it has words such as "yes"; if all are categories say Options.Categorical=late`)
}

func TestAStreamNeedsFilesThatStayAsTheyAre(t *testing.T) {
	text := "a,b\n" + lines(200, func(i int) string { return fmt.Sprint(i%9, ",", i%7) })
	inFolder(t, files{"t.csv": text})
	fromPipe := func(memory int64) (nets.Data, dataset.Report, error) {
		return dataset.Load(t.Context(), []string{"-"}, dataset.Options{Memory: memory, Stdin: strings.NewReader(text)})
	}
	if data, _, err := fromPipe(3200); err != nil || data.Rows != 200 || data.Stream != nil {
		t.Error(data.Rows, err)
	}
	if _, _, err := fromPipe(3199); !strings.HasPrefix(fmt.Sprint(err), "standard input: a pipe cannot be read again") {
		t.Error(err)
	}
	data, _, err := dataset.Load(t.Context(), []string{"t.csv"}, dataset.Options{Memory: 3199})
	expect.Equal(t, len(expect.Must(onePass(t, expect.Must(data, err)))), 200)
	expect.Must(0, os.Chtimes("t.csv", time.Time{}, time.Now().Add(time.Minute)))
	if _, err := onePass(t, data); !strings.HasPrefix(fmt.Sprint(err), "t.csv: it has changed since training first read it") {
		t.Error(err)
	}
}

func TestTheMatrixOfALoadedStreamIsClassified(t *testing.T) {
	inFolder(t, files{"t.csv": "a,b\n" + lines(500, func(i int) string { return fmt.Sprint(i%17, ",", i%5) })})
	ctx, device := t.Context(), nettest.Open(t, "cpu")
	whole := nettest.Trained(dataset.Load(ctx, []string{"t.csv"}, dataset.Options{}))
	streamed := nettest.Trained(dataset.Load(ctx, []string{"t.csv"}, dataset.Options{Memory: 1024}))
	m := nettest.Trained(kmeans.Train(ctx, device, nets.Data{Matrix: streamed.Matrix}, kmeans.DefaultConfig()))
	expect.Equal(t, streamed.Rows, 0)
	expect.Equal(t, expect.Must(m.Classify(ctx, device, streamed.Matrix)), expect.Must(m.Classify(ctx, device, whole.Matrix)))
}
