package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/models"
)

func addModelFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "model", "", "the `MODEL` file")
}

// addForceFlag is for every command that writes a file.
func (a *app) addForceFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.outputs.Force, "force", false, "write even over a file that is not an unchanged earlier result of this command")
}

var errNoModel = usage.Errorf("name the model's file with --model MODEL")

// loadModel loads what --model names, and keeps any output from replacing it.
func (a *app) loadModel(path string) (nets.Predictor, error) {
	if path == "" {
		return nil, errNoModel
	}
	a.outputs.Protect(path)
	return models.LoadFile(path)
}

// save writes a command's one output, which has been claimed, and says so with a remark.
func (a *app) save(ctx context.Context, path, remark string, write func(io.Writer) error) error {
	file, err := a.outputs.Create(path)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), ctx.Err()); err != nil {
		return err
	}
	return a.commit(path, remark)
}

// commit puts a command's one output in its place, and says so.
func (a *app) commit(path, remark string) error {
	if err := a.outputs.Commit(); err != nil {
		return err
	}
	a.console.Say("wrote %s%s", path, remark)
	return nil
}
