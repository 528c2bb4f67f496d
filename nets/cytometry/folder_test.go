package cytometry_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/fcs/fcstest"
	"github.com/vkann/vkann/nets/cytometry"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/models"
)

func TestFilesKeepTheirNamesAndTheFoldersThatTellThemApart(t *testing.T) {
	for files, want := range map[string]string{
		"in/a.fcs in/sub/B.FCS in/c.fcs.gz in/d.001":  "out/a.fcs out/B.FCS out/c.fcs out/d.001.fcs",
		"in/day1/A1.fcs in/day2/a1.fcs in/day2/b.fcs": "out/day1/A1.fcs out/day2/a1.fcs out/day2/b.fcs",
	} {
		expect.Equal(t, filepath.ToSlash(strings.Join(expect.Must(cytometry.Paths(strings.Fields(files), "out")), " ")), want)
	}
	_, err := cytometry.Paths([]string{"a.fcs", "a.fcs.gz"}, "out")
	expect.Refused(t, err, "a.fcs and a.fcs.gz would be written under one name")
}

func TestClassifyWritesAllTheFilesOrNoneAndSparesThoseThatAreThere(t *testing.T) {
	t.Chdir(t.TempDir())
	expect.Must(0, os.WriteFile("a.fcs", []byte(fcstest.Floats("A", "", 1, 2, 9000)), 0o600))
	expect.Must(0, os.WriteFile("b.csv", []byte("A\n1\n"), 0o600))
	device, inputs := nettest.Open(t, "cpu"), []string{"a.fcs"}
	data := nettest.Trained(dataset.Load(t.Context(), inputs, dataset.Options{}))
	m := nettest.Trained(models.Train(t.Context(), device, "fuzzyart", data, nil))
	write := func(to cytometry.Output, inputs ...string) error {
		return nettest.Failed(cytometry.Classify(t.Context(), device, m, inputs, dataset.Options{}, to))
	}
	expect.Refused(t, write(cytometry.Output{Folder: "out"}, "a.fcs", "b.csv"), "b.csv: it is no FCS file")
	expect.Equal(t, len(expect.Must(os.ReadDir("out"))), 0)
	expect.Must(0, write(cytometry.Output{Folder: "out"}, "a.fcs"))
	written := nettest.Trained(dataset.Load(t.Context(), []string{"out"}, dataset.Options{Columns: []string{"A,category"}}))
	expect.Equal(t, written.Values, []float32{1, 0, 2, 0, 9000, 1})
	expect.Is(t, write(cytometry.Output{Folder: "out"}, "a.fcs"), fs.ErrExist)
	expect.Must(0, write(cytometry.Output{Folder: "out", Replace: true}, "a.fcs"))
	expect.Refused(t, write(cytometry.Output{Folder: ".", Replace: true}, "a.fcs"), "a.fcs is an input")
}
