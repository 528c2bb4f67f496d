package dataset_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestCategoriesInTraining(t *testing.T) {
	type o = dataset.Options
	for name, c := range map[string]struct {
		a, b    string
		options o
		want    string // names, layout, values and filled cells
	}{
		"sorted":          {"s,x\nsand,1\nclay,2\n", "", o{}, "[s=clay s=sand x] cf [0 1 1 1 0 2] 0"},
		"spellings":       {"s,b\n\" a  b \",TRUE\na b,true\nc,False\n", "", o{}, "[s=a b s=c b=false b=true] cc [1 0 0 1 1 0 0 1 0 1 1 0] 0"},
		"codes":           {"z\n10\n9.0\n9\n", "", o{Categorical: []string{"z"}}, "[z=9 z=10] c [0 1 1 0 1 0] 0"},
		"codes, no data":  {"z\n07\n-9\nx\n", "", o{Categorical: []string{"1"}, NoData: []float64{-9}, Missing: dataset.Skip}, "[z=07 z=x] c [1 0 0 1] 0"},
		"an array's":      {npy("2, 2", 5, 1, 3, 2), "", o{Categorical: []string{"1"}}, "[feature 1=3 feature 1=5 feature 2] cf [0 1 1 1 0 2] 0"},
		"no names":        {"1,M\n2,F\n", "", o{}, "[feature 1 feature 2=F feature 2=M] fc [1 0 1 2 1 0] 0"},
		"only words":      {"a;b,c\nx 1,u\nx 2,u\ny,u\n", "", o{}, "[a;b=x 1 a;b=x 2 a;b=y c=u] cc [1 0 0 1 0 1 0 1 0 0 1 1] 0"},
		"words, no name":  {"x,u\nx,v\ny,u\n", "", o{Label: "2"}, "[feature 1=x feature 1=y] cl [1 0 1 0 0 1] 0"},
		"None and ranges": {"s,r\nNone,10-19\nmild,0-2\n", "", o{}, "[s=None s=mild r=0-2 r=10-19] cc [1 0 0 1 0 1 1 0] 0"},
		"a later file's":  {"s,x\nv,1\n", "x,S\n2,u\n", o{}, "[s=u s=v x] cf [0 1 1 1 0 2] 0"},
		"a skipped row's": {"s,x\nv,1\nu,\nN/A,3\n", "", o{Missing: dataset.Skip}, "[s=v x] cf [1 1] 0"},
		"NA is a value":   {"s\nEU\nNA\n", "", o{}, "[s=EU s=NA] c [1 0 0 1] 0"},
		"NA is no data":   {"s\nEU\nNA\n", "", o{NoDataText: []string{"NA"}, Missing: dataset.Skip}, "[s=EU] c [1] 0"},
		"commonest case":  {"s\nClay\nclay\nCLAY.\nclay\nNo\nno\nNo\nCo\nCO\n", "", o{}, "[s=CO s=Co s=No s=clay] c [0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 1 0 0 0 1 0 0 0 1 0 0 1 0 0 1 0 0 0] 0"},
		"case allowed":    {"s\nClay\nclay\n", "", o{Allow: []string{"alike-categories"}}, "[s=Clay s=clay] c [1 0 0 1] 0"},
		"mean":            {"s\nu\nv\nv\n?\nv\n", "", o{Missing: dataset.Mean}, "[s=u s=v] c [1 0 0 1 0 1 0.25 0.75 0 1] 1"},
		"gaps":            {"s,x\nu,\n,2\n,\nv,3\n", "", o{Missing: dataset.Keep}, "[s=u s=v x] cf [1 0 NaN NaN NaN 2 0 1 3] 0"},
		"late words":      {"x,s\n" + strings.Repeat("1,\n", 5e5) + "2,u\n", "", o{Missing: dataset.Skip}, "[x s=u] fc [2 1] 0"},
		"late numbers":    {"x;s\n" + strings.Repeat("1;NA\n", 3e5) + "2;2,5\n", "x,s\n3,4\n", o{Missing: dataset.Skip}, "[x s] ff [2 2.5 3 4] 0"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{"b": c.b})
			c.options.Stdin = strings.NewReader(c.a)
			data, report, err := dataset.Load(t.Context(), []string{"-", "b"}[:1+min(1, len(c.b))], c.options)
			got := fmt.Sprint(data.Schema.FeatureNames(), " ", data.Schema.Layout, " ", data.Values, report.FilledValues)
			expect.Equal(t, []any{fmt.Sprintf("%.200s", got), err}, []any{c.want, nil})
		})
	}
}

func TestTextsThatAreNoCategories(t *testing.T) {
	var plain dataset.Options
	refused(t, "x,y\n1.2x,1\n2,2\n3,3\n", plain, `line 2, column "x": "1.2x" is not a number; correct it, say Options.NoData=1.2x if it stands for a gap or, if the column holds categories, say Options.Categorical=x`)
	refused(t, "s,y\nu,1\nu,2\n7,3\nv,1\n", plain, `line 4, column "s": "7" is a number in a column of words; if all are categories say Options.Categorical=s`)
	refused(t, "s,y\nu,1\n,2\n", plain, `line 3, column "s": the cell is empty; Options.Missing`)
	refused(t, "y,s\n"+lines(20, func(i int) string { return fmt.Sprint("1,p", i) }), plain, `line 2, column "s": "p0" is one of texts that mostly differ, so they are no categories; copy it to the results with Options.IDs=s`)
	refused(t, "y,s\n"+lines(4000, func(i int) string { return fmt.Sprint("1,p", i/3) }), plain, "over 1000 values")
	refused(t, "y,s\n1,5 cm\n2,2 m\n3,7 mm\n", plain, "is one of numbers with different units")
	refused(t, "y,s\n"+strings.Repeat("1,NA\n", 3e5)+"2,EU\n", plain, "late-category")
	for _, cell := range []string{
		"2024-01-05", "2024/1/5", "5.1.2024", "1/5/24", "2024-01-05T10:00:00Z", "20240105T1000", "2024-01", "01/2024", "9:30", "09:30:15.5", "3 PM", "Jan 5, 2024",
		"5-Jan-24", "05JAN2024", "Friday, January 5th", "March 2024", "5. März 2024", "5 de enero de 2024", "2024年1月5日", "2024-W03", "2024Q1", "3 days 04:00:00",
	} {
		refused(t, "y\ts\n1\t"+cell+"\n", plain, "is a date or a time")
	}
	for _, cell := range []string{"may", "Monday", "30-39", "<=50K", "1st", "60-", "(1)", "4WD", "5G", "Marker 2", "3-5 years", "Q1", "A-1"} {
		data, _ := load(t, "y\ts\n1\t"+cell+"\n", dataset.Options{})
		expect.Equal(t, data.Schema.Columns, []string{"y", "s=" + cell})
	}
	notes(t, "s\nclay\nClay\nclay\n", dataset.Options{}, `"Clay" is read as "clay"`)
}

var soilModel = &nets.Schema{
	Columns: []string{"soil=clay", "soil=sand", "t"}, Categorical: []nets.Source{{Name: "soil", Categories: []string{"clay", "sand"}}}, IDs: []string{"tag"}, Layout: "icf",
	Means: []float32{0.25, 0.75, 5}, Least: []float64{0, 0, 4}, Greatest: []float64{1, 1, 6},
}

func TestAModelsCategoriesAndIdentifiers(t *testing.T) {
	inFolder(t, files{"a": "t,Soil,tag\n4,SAND,007\n5,silt,NA\n6,,\n", "b": "soil,t\n12,4\n", "c": "x9,clay,5\n", "p": strip(red)})
	data, report, err := dataset.Load(t.Context(), []string{"a", "b", "c"}, dataset.Options{Model: soilModel, Missing: dataset.Mean})
	expect.Must(0, err)
	expect.Equal(t, data.Values, []float32{0, 1, 4, 0, 0, 5, 0.25, 0.75, 6, 0, 0, 4, 1, 0, 5})
	expect.Equal(t, data.IDs, []nets.IDColumn{{Name: "tag", Cells: []string{"007", "NA", "", "", "x9"}}})
	expect.Equal(t, data.Schema.Sources(), []nets.Source{soilModel.Categorical[0], {Name: "t", First: 2}})
	expect.Equal(t, report, dataset.Report{Rows: 5, FilledValues: 1, Findings: report.Findings, Notes: []string{
		`a: line 3, column "Soil": "silt" is a value that training did not see (2 cells); an unseen value counts as none of the column's categories`,
	}})
	_, _, err = dataset.Load(t.Context(), []string{"a"}, dataset.Options{Model: soilModel, Categorical: []string{"t"}})
	expect.Refused(t, err, `column "t": the model has it as a number`)
	_, _, err = dataset.Load(t.Context(), []string{"a"}, dataset.Options{Label: "t", IDs: []string{"t"}})
	expect.Refused(t, err, `column "t" cannot be both the label and an identifier`)

	row := []float32{1, 1, 9}
	expect.Equal(t, []any{soilModel.Categorical[0].Encode(row, " Sand"), row}, []any{true, []float32{0, 1, 9}})
}

func TestManyCategoriesKeepABatchSmall(t *testing.T) {
	model := &nets.Schema{Categorical: []nets.Source{{Categories: strings.Fields(lines(1000, func(i int) string { return fmt.Sprint("v", i) }))}}, Means: make([]float32, 1000)}
	text := lines(9000, func(i int) string { return fmt.Sprint(i, ",v", i%1000) })
	reader := expect.Must(dataset.Open([]string{"-"}, dataset.Options{Model: model, IDs: []string{"1"}, Stdin: strings.NewReader(text + "1,\n")}))
	defer reader.Close()
	for rows := 0; ; {
		batch, err := reader.Next(t.Context())
		if err != nil {
			expect.Refused(t, err, "line 9001, column 2")
			return
		}
		expect.Equal(t, []any{len(batch.Values) <= 1<<22, batch.Row(0)[rows%1000], batch.IDs[0].Cells[0]}, []any{true, float32(1), fmt.Sprint(rows)})
		rows += batch.Rows
	}
}
