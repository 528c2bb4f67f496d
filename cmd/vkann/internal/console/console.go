// Package console writes what is not a result: notes, warnings and progress.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets/models"
)

// Console is standard error. It is safe for concurrent use.
type Console struct {
	mu    sync.Mutex
	out   io.Writer
	bar   *progressbar.ProgressBar
	muted bool
	kept  *[]string // also takes warnings
}

// New returns a console that writes to out.
func New(out io.Writer) *Console { return &Console{out: out} }

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Say ends any progress bar and prints a message.
func (c *Console) Say(format string, args ...any) { c.say(false, sprintf(format, args...)) }

// Announce is Say, even if the console is muted.
func (c *Console) Announce(format string, args ...any) { c.say(true, sprintf(format, args...)) }

// Mute stops or allows messages and progress.
func (c *Console) Mute(muted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.muted = muted
}

func (c *Console) say(always bool, message string) {
	c.EndProgress()
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range strings.SplitSeq(message, "\n") {
		if always || !c.muted {
			fmt.Fprintln(c.out, safetext.Line(line))
		}
	}
}

// Warn prints a warning.
func (c *Console) Warn(format string, args ...any) { c.sayAndKeep("warning: ", format, args...) }

// Mended says what was done to the input. It is kept with the warnings.
func (c *Console) Mended(format string, args ...any) { c.sayAndKeep("mended: ", format, args...) }

func (c *Console) sayAndKeep(prefix, format string, args ...any) {
	c.Say(prefix+format, args...)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept != nil {
		*c.kept = append(*c.kept, sprintf(format, args...))
	}
}

// KeepWarnings collects those that are printed until stop is called.
func (c *Console) KeepWarnings() (stop func() []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = new([]string)
	return func() (kept []string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		kept, c.kept = *c.kept, nil
		return kept
	}
}

// WarnUnused says of each named flag that was given that it has no effect, and why.
func (c *Console) WarnUnused(flags *pflag.FlagSet, why string, names ...string) {
	for _, name := range names {
		if flags.Changed(name) {
			c.Warn("--%s has no effect %s", name, why)
		}
	}
}

const barSteps = 1000

// Progress shows the share of a task that is done, on a terminal.
func (c *Console) Progress(task string, share float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil {
		if c.muted || !IsTerminal(c.out) {
			return
		}
		c.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(c.out), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	c.bar.Describe(task)
	_ = c.bar.Set(min(int(share*barSteps), barSteps-1))
}

// EndProgress clears the bar.
func (c *Console) EndProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Finish()
		c.bar = nil
	}
}

// Tell prints the library's notes and warnings.
func (c *Console) Tell(notes models.Notes) {
	for _, note := range notes {
		if note.Warning {
			c.Warn("%v", note.Message)
		} else {
			c.Say("%v", note.Message)
		}
	}
}
