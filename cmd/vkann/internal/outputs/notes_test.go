package outputs

import (
	"fmt"
	"os"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
)

func TestNotesAreBoundedAndABusyPathPushesOutNoOther(t *testing.T) {
	t.Setenv("VKANN_CACHE", t.TempDir())
	var sharing []note // a file of notes
	file := note{}.file(notesFolder())
	for i := 0; len(sharing) < mostLines+2; i++ {
		if n := (note{target: fmt.Sprint(i)}); n.file(notesFolder()) == file {
			sharing = append(sharing, n)
		}
	}
	quiet, busy := sharing[0], sharing[1]
	notes := []note{quiet}
	for size := range 3 * mostLines {
		busy.contents.size = int64(size)
		notes = append(notes, busy)
	}
	takeNotes(notes)
	expect.Equal(t, []bool{quiet.wasTaken(), busy.wasTaken(), sharing[1].wasTaken()}, []bool{true, true, false})
	takeNotes(sharing[2:])
	expect.Equal(t, []bool{quiet.wasTaken(), sharing[mostLines].wasTaken(), expect.Must(os.Stat(file)).Size() <= int64(mostLines*lineBytes)}, []bool{false, true, true})
}
