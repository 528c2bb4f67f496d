package nets_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/knn"
)

// survey has a northing whose metres float32 cannot tell apart, a category, and a gap in each.
func survey() (text string, records []nets.Record) {
	text = "northing,soil,depth\n"
	for i := range 40 {
		northing, soil, depth := any(5_400_000.01+float64(i)/8), any([]string{"clay", "sand", "Peat"}[i%3]), any(i%7)
		switch i {
		case 5:
			northing = nil
		case 6:
			soil = ""
		case 7:
			depth = -9999
		}
		text += strings.ReplaceAll(fmt.Sprintf("%v,%v,%v\n", northing, soil, depth), "<nil>", "")
		records = append(records, nets.Record{"northing": northing, "soil": soil, "depth": depth, "note": []int{}})
	}
	return text, records
}

func readSurvey(t *testing.T, options dataset.Options) nets.Data {
	text, _ := survey()
	options.Stdin, options.NoData = strings.NewReader(text), []float64{-9999}
	data, _, err := dataset.Load(t.Context(), []string{"-"}, options)
	return expect.Must(data, err)
}

func surveySchema(t *testing.T) nets.Schema {
	return nettest.Trained(knn.Train(t.Context(), nettest.Open(t, "cpu"), readSurvey(t, dataset.Options{Missing: dataset.Skip}), knn.Config{K: 1})).Schema()
}

func TestRecordsGiveTheRowsOfAFile(t *testing.T) {
	_, records := survey()
	schema := surveySchema(t)
	for gaps, missing := range map[nets.GapPolicy]dataset.Missing{nets.FillGaps: dataset.Mean, nets.KeepGaps: dataset.Keep} {
		x, unseen, err := schema.MakeRows(records, gaps)
		expect.Equal(t, len(expect.Must(unseen, err)), 0)
		expect.Equal(t, x.At(1, 0), 5_400_000.135)
		want := readSurvey(t, dataset.Options{Model: &schema, Missing: missing}).Matrix
		expect.Equal(t, fmt.Sprint(x.Values, x.Remainders, x.Gaps), fmt.Sprint(want.Values, want.Remainders, want.Gaps))
	}
}

func TestRecordsThatAModelCannotTake(t *testing.T) {
	schema := surveySchema(t)
	with := func(column string, value any) []nets.Record {
		second := nets.Record{"northing": json.Number("5400001"), "soil": " SAND", "depth": uint8(2)}
		first := maps.Clone(second)
		second[column] = value
		return []nets.Record{first, second}
	}
	for want, records := range map[string][]nets.Record{
		`row 1: it has no column "northing"`:                      {{"soil": "sand"}},
		`row 2: column 3 "depth": NaN is no value`:                with("depth", math.NaN()),
		`row 2: column 3 "depth": -9999 is no value`:              with("depth", float32(-9999)),
		`row 2: column 3 "depth": "2" is not a number`:            with("depth", "2"),
		`row 2: column 2 "soil": null is no value`:                with("soil", nil),
		`row 2: column 2 "soil": a []int is neither a number nor`: with("soil", []int{1}),
	} {
		_, _, err := schema.MakeRows(records, nets.RefuseGaps)
		expect.Refused(t, err, want)
		expect.Equal(t, errors.Is(err, nets.ErrInvalid), true)
	}
	x, unseen, err := schema.MakeRows(with("soil", "loam"), nets.RefuseGaps)
	expect.Equal(t, expect.Must(unseen, err), []nets.Unseen{{Row: 1, Column: "soil", Value: "loam"}})
	expect.Equal(t, x.Values, []float32{5400001, 0, 0, 1, 2, 5400001, 0, 0, 0, 2})
}

func TestRecordsFollowTheModelsTextsAndPolicy(t *testing.T) {
	schema := surveySchema(t)
	schema.NoDataText = []string{"**", "NA"}
	records := []nets.Record{{"northing": 5400001, "soil": " NA ", "depth": "**"}}
	for missing, want := range map[string]string{"mean": fmt.Sprint(schema.Means[1:]), "keep": "[NaN NaN NaN NaN]"} {
		schema.Missing = missing
		x, unseen, err := schema.MakeRows(records, schema.GapPolicy())
		expect.Equal(t, len(expect.Must(unseen, err)), 0)
		expect.Equal(t, fmt.Sprint(x.Values[1:]), want)
	}
	for _, schema.Missing = range []string{"", "skip"} {
		_, _, err := schema.MakeRows(records, schema.GapPolicy())
		expect.Refused(t, err, "NA  is no value")
	}
}
