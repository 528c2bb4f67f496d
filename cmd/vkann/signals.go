//go:build !js

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// interrupts lists the signals that stop a command.
func interrupts() []os.Signal {
	signal.Ignore(syscall.SIGPIPE)      // so that the write fails, and the temporary files are removed
	if signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
