package main

import (
	"os"

	"github.com/vkann/vkann/internal/base/filename"
)

// keeping says when the answers so far outlast a command that stops early. That is when they cannot be had again.
type keeping struct {
	onFailure bool // and not only on an interrupt
	// mayReplace is false if any answers are for the rows of a file, since an earlier result may have them all.
	mayReplace bool
}

// keepAnswersOf comes before a command answers its inputs. A pipe's rows cannot be read again, and a model that has
// learned a row would answer it differently.
func (a *app) keepAnswersOf(inputs []string, learning bool) {
	pipes := a.countPipes(inputs)
	if pipes > 0 || learning {
		a.keeping.Store(&keeping{onFailure: pipes > 0, mayReplace: pipes == len(inputs)})
	}
}

// countPipes takes standard input for a pipe unless the shell has redirected a file to it.
func (a *app) countPipes(inputs []string) (count int) {
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == filename.Stdin {
			file, _ := a.stdin.(*os.File)
			info, err = file.Stat() // fails for nil
		}
		if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			count++
		}
	}
	return count
}

// keepAnswers follows a failure or an interrupt. The command may still be waiting for its input.
func (a *app) keepAnswers(interrupted bool) {
	k := a.keeping.Load()
	if k == nil || !interrupted && !k.onFailure {
		return
	}
	paths, err := a.outputs.Salvage(k.mayReplace)
	if err != nil {
		a.announce("vkann: ", "%v", err)
	} else if len(paths) > 0 {
		a.console.Say("wrote %s, with the answers so far", listPaths(paths))
	}
}
