// Command vkann trains and runs classical neural nets on any GPU. docs/cli.md describes it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/mpi"
	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitPipeClosed  = 141 // as a shell reports SIGPIPE

	// gracePeriod is how long an interrupted command gets to stop by itself. It may be
	// inside a decoder or waiting for a pipe.
	gracePeriod = 400 * time.Millisecond
)

func main() {
	gdal.OwnProcess()
	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// app is what the commands share.
type app struct {
	stdin   io.Reader
	stdout  io.Writer
	console *console.Console
	outputs outputs.Set
	started bool // the command line was understood
	// recoveryHint, if set, is printed after a failure or an interrupt.
	recoveryHint atomic.Pointer[string]
	// keeping, if set, says which answers outlast a failure or an interrupt.
	keeping atomic.Pointer[keeping]
	// finishing counts work that an interrupt waits for, however long it takes.
	finishing sync.WaitGroup
	// onMain takes work that must run on the main thread.
	onMain chan func()

	wantsMPI  bool
	world     atomic.Pointer[mpi.World] // once it has been joined
	placement mpi.Placement
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, console: console.New(stderr), onMain: make(chan func())}
	defer a.outputs.Discard()
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)

	done := make(chan int, 1)
	go func() {
		cmd, err := root.ExecuteContextC(ctx)
		done <- a.report(ctx, cmd, err)
	}()
	status := a.await(ctx, done)
	if status == exitInterrupted {
		a.announce("vkann: ", "interrupted")
	}
	if status != 0 {
		a.keepAnswers(status == exitInterrupted)
	}
	if hint := a.recoveryHint.Load(); hint != nil && status != 0 {
		a.console.Say("%s", *hint)
	}
	return a.leave(status)
}

func (a *app) await(ctx context.Context, done <-chan int) int {
	for interrupted, late := ctx.Done(), (<-chan time.Time)(nil); ; {
		select {
		case status := <-done:
			return status
		case work := <-a.onMain:
			work()
		case <-interrupted:
			interrupted, late = nil, time.After(gracePeriod)
		case <-late:
			a.finishing.Wait()
			return exitInterrupted
		}
	}
}

func (a *app) report(ctx context.Context, cmd *cobra.Command, err error) int {
	var failed *fs.PathError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &failed) && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE): // as after `| head`
		return exitPipeClosed
	case ctx.Err() != nil:
		if kept, ok := errors.AsType[*outputs.KeptError](err); ok {
			a.announce("vkann: ", "%v", kept)
		}
		return exitInterrupted
	case !a.started, usage.Is(err), errors.Is(err, results.ErrWrongOutput), errors.Is(err, nets.ErrDeviceName):
		a.announce("vkann: ", "%v\nRun '%s --help' for usage.", err, cmd.CommandPath())
		return exitUsage
	}
	a.announce("vkann: ", "%v", err)
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "vkann",
		Version: version(),
		Short:   "Classical neural nets on any GPU",
		Example: `  vkann train fuzzyart -o fa.bin image.png
  vkann classify --model fa.bin image.png`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.started, a.outputs.Command = true, cmd.Name()
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil || !a.wantsMPI {
				return usage.Mark(err)
			}
			return a.join()
		},
		PersistentPostRun: func(cmd *cobra.Command, _ []string) { a.warnOfForce(cmd.Flags()) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.console.Say("%s", cmd.UsageString())
			return usage.Errorf("name a command")
		},
	}
	root.AddCommand(a.devicesCommand(), a.trainCommand(), a.tuneCommand(), a.classifyCommand(), a.neighborsCommand(), a.trackCommand(), a.evalCommand(),
		a.summarizeCommand(), a.inspectCommand(), a.plotCommand(), a.reportCommand(), a.exportCommand(), a.checkCommand(), a.benchCommand(), a.viewCommand())
	addCompletions(root)
	return root
}

// version is the tag or the commit that Go recorded in the binary.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(built, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
