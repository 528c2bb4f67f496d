package parallel_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/internal/base/parallel"
)

func TestAPanicReachesTheCallerAfterAllHaveEnded(t *testing.T) {
	for _, helperPanics := range []bool{false, true} {
		var ended atomic.Bool
		panicking := make(chan struct{})
		fail := func() { close(panicking); panic("fault") }
		outlast := func() { <-panicking; ended.Store(true) }
		func() {
			defer func() {
				text, _ := recover().(string)
				expect.Equal(t, []bool{strings.HasPrefix(text, "fault\n"), strings.Contains(text, "group_test.go"), ended.Load()}, []bool{true, true, true})
			}()
			var g parallel.Group
			if helperPanics {
				fail, outlast = outlast, fail
			}
			g.Go(outlast)
			g.Finish(fail)
		}()
	}
}
