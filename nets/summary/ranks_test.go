package summary_test

import (
	"os"
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/ranks/rankstest"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/internal/nettest"
	"github.com/vkann/vkann/nets/models"
	"github.com/vkann/vkann/nets/summary"
)

// The files differ in their columns and in their words, which the ranks meet in different orders.
func TestRanksGiveTheTableOfOneProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := []string{"a.csv", "b.csv", "c.csv"}
	for i, text := range []string{"x,site\n1,north\n2,south\n9,north\n", "x,age,site\n8,40,west\n9,50,North\n", "site,x\nsouth,1\n"} {
		expect.Must(0, os.WriteFile(paths[i], []byte(text), 0o600))
	}
	device := nettest.Open(t, "cpu")
	data := nettest.Trained(dataset.Load(t.Context(), paths, dataset.Options{Columns: []string{"x"}}))
	m := nettest.Trained(models.Train(t.Context(), device, "kmeans", data, models.Settings{"clusters": 2}))
	read := func(group nets.Ranks, by string) (string, error) {
		var text strings.Builder
		table, _, err := summary.Read(t.Context(), device, m, paths, dataset.Options{Ranks: group}, by)
		expect.Must(0, table.WriteCSV(&text))
		return text.String(), err
	}
	want := expect.Must(read(nil, summary.ByFile))
	expect.Equal(t, strings.Contains(want, ",2,1,8.5,8.5,45,45,0.5,0,0.5\n"), true)
	for _, size := range []int{2, 4} {
		for _, got := range expect.Must(rankstest.Run(size, func(group ranks.Group) (string, error) { return read(group, summary.ByFile) })) {
			expect.Equal(t, got, want)
		}
	}
	_, err := rankstest.Run(2, func(group ranks.Group) (string, error) { return read(group, "") })
	expect.Refused(t, err, "only a summary by file")
}
