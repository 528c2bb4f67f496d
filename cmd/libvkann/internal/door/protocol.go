package door

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/base/machine"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/models"
)

// request has the fields of every operation.
type request struct {
	Operation, Device string
	// Model is the number of the model to use, and New the number to give one that is trained or loaded.
	Model, New int64
	Rows       rows

	// These are for training. Partial, Weights and Start are as in [models.TrainOptions].
	Kind            string
	Settings        map[string][]string
	CountsConstants bool `json:"counts_constants"`
	Partial         bool
	Weights, Start  *array

	// Path is a file's name, as the system's bytes. Force lets a model replace another kind of file, and Bytes is a model file's contents.
	Path, Bytes *array
	Force       bool

	// Fields names the parts of a prediction that are wanted.
	Fields []string
	// K neighbours are found, unless there is a Radius.
	K      int
	Radius *float64

	// By groups the rows of a summary.
	By string

	// These are for a plot or a report.
	View, Format, Title, Version string
	Columns                      []string
}

// result is what an operation gives.
type result map[string]any

type reply struct {
	Result  result   `json:"result"`
	Notes   []note   `json:"notes,omitempty"`
	Failure *failure `json:"failure,omitempty"`
}

type note struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning"`
}

func (c *call) tell(notes models.Notes) {
	for _, n := range notes {
		c.notes = append(c.notes, note{spell(n.Message), n.Warning})
	}
}

// spell leaves each option for the host to name, as a name and a value with a zero byte before, between and after them.
func spell(err error) string {
	return message.Spell(err, func(o message.Option) string { return "\x00" + o.Name + "\x00" + o.Value + "\x00" })
}

// failure is an error. Its cause is "input", "file", "exists", "memory" or "system".
type failure struct {
	Cause string `json:"cause"`
	Text  string `json:"text"`
	// Errno is for a file, in the system's own numbers.
	Errno int `json:"errno,omitempty"`
}

// fault is an error of vkann's own.
type fault struct{ error }

var errTooLarge = errors.New("the result does not fit in memory")

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Cause: "input", Text: spell(err)}
	_, isFault := errors.AsType[fault](err)
	errno, isSystems := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, nets.ErrOutOfMemory), errors.Is(err, errTooLarge):
		f.Cause = "memory"
	case isFault, errors.Is(err, nets.ErrUnavailable), errors.Is(err, nets.ErrDeviceLost), errors.Is(err, nets.ErrWrongResults), errors.Is(err, nets.ErrClosed):
		f.Cause = "system"
	case isSystems:
		f.Cause, f.Errno = "file", int(errno)
	case errors.Is(err, fs.ErrExist):
		f.Cause = "exists"
	}
	return f
}

// mostValues bounds a result, since Go cannot recover from running out of memory. Each value has 4 bytes here, 4 in the host's copy,
// and may get 8 more there.
func mostValues() int { return int(min(machine.Memory(), limits.Bytes) / 16) }

func checkResult(rows, columns int) error {
	if rows > mostValues()/max(1, columns) {
		return fmt.Errorf("%w: it has %d values for each of %d rows; give fewer rows at a time", errTooLarge, columns, rows)
	}
	return nil
}
