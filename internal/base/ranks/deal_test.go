package ranks

import (
	"fmt"
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestFilesAreDealtInRunsOfLikeSize(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		sizes, ends []int
	}{
		{[]int{9, 9, 9, 9, 9, 9}, []int{2, 4, 6}},
		{[]int{900, 300, 300, 300}, []int{1, 4}},
		{[]int{1, 1, 900}, []int{1, 2, 3}},
		{[]int{1, 1, 1, 900}, []int{3, 4}},
		{[]int{5, 5}, []int{1, 2, 2, 2}},
	} {
		var paths []string
		for i, size := range c.sizes {
			paths = append(paths, fmt.Sprint(i))
			expect.Must(0, os.WriteFile(paths[i], make([]byte, size), 0o600))
		}
		for rank, want := range c.ends {
			first, end := DealFiles(paths, rank, len(c.ends))
			expect.Equal(t, [2]int{first, end}, [2]int{append([]int{0}, c.ends...)[rank], want})
		}
	}
}
