package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vkann/vkann/cmd/vkann/internal/outputs"
	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// learning is `classify --learn`.
type learning struct {
	*prediction
	wanted    bool
	saveEvery time.Duration

	live    bool // the rows come down a pipe, and cannot be read again
	learner *models.Learner
	// answered is set once rows have gone out. A command whose very first answers are refused saves nothing.
	answered atomic.Bool
	saved    nets.Predictor // what was last written, or else read
}

// lastAnswersTime is how long an interrupt waits for the answers to rows that have been learned.
const lastAnswersTime = 3 * time.Second

func (p *prediction) newLearning() *learning {
	l := &learning{prediction: p}
	p.cmd.Flags().BoolVar(&l.wanted, "learn", false, "learn from each row after answering it, and keep the model's file up to date")
	p.cmd.Flags().DurationVar(&l.saveEvery, "save-every", 5*time.Second, "under --learn from a pipe, the `TIME` between writes of the model")
	for _, other := range []string{"vigilance", "threshold", "scores"} {
		p.cmd.MarkFlagsMutuallyExclusive("learn", other)
	}
	return l
}

// open is the prediction's, for a model that is an output too.
func (l *learning) open(inputs []string, output string) (err error) {
	switch {
	case !l.wanted:
		l.unused("without --learn", "save-every")
		return l.prediction.open(inputs, false)
	case l.modelPath == "":
		return errNoModel
	case l.saveEvery <= 0:
		return usage.Errorf("--save-every %s: want a time above 0, such as 30s", l.saveEvery)
	case output != "" && output != "-" && outputs.Extension(output) != ".csv":
		return usage.Errorf("--learn prints CSV: -o must end in .csv")
	}
	l.outputs.WillUpdate(l.modelPath)
	l.model, err = models.LoadFile(l.modelPath)
	if err != nil {
		return err
	}
	if !models.Describe(l.model).Kind.LearnsRowByRow() {
		return usage.Errorf("--learn is for %s, and %s is a %s model; 'train %[3]s --resume' learns from a file",
			models.KindsThat(models.Kind.LearnsRowByRow), l.modelPath, l.model.Kind())
	}
	if err := l.prediction.open(inputs, true); err != nil {
		return err
	}
	if l.model.Schema().Pattern != nets.TableRow || slices.ContainsFunc(l.files, func(path string) bool { return dataset.ImagePixels(path) > 0 }) {
		return usage.Errorf("--learn is for the rows of tables; 'train %s --resume' learns from pictures", l.model.Kind())
	}
	if !models.Supervised(l.model) && l.reading.Label+l.reading.LabelFile != "" {
		return usage.Errorf("%s was trained without labels, and --learn cannot add them", l.modelPath)
	}
	l.reading.Learns = true
	l.live = l.countPipes(l.files) > 0
	if !l.live {
		l.unused("on a file, after which the model is written once", "save-every")
	}
	return errors.Join(l.checkAnswers(), l.outputs.Claim(l.modelPath, outputs.Model))
}

// stream saves what has been learned, unless it fails on a file, which can be mended and learned from the start.
func (l *learning) stream(ctx context.Context, writer *results.Writer) error {
	return l.withDevice(l.device, nets.Job{}, func(device *nets.Device) (err error) { // single rows never repay a GPU
		l.learner, err = models.NewLearner(device, l.model)
		if err != nil {
			return filename.Wrap(l.modelPath, err)
		}
		defer l.learner.Close()
		l.saved, err = l.learner.Model(ctx)
		if err != nil {
			return err
		}
		l.finishing.Add(1)
		reading, stopReading := context.WithCancel(ctx)
		defer stopReading()
		ended, saved := make(chan error, 1), make(chan error, 1)
		go func() {
			defer l.finishing.Done()
			saved <- l.keepSaving(ctx, ended, stopReading)
		}()
		err = l.learnAll(reading, device, writer)
		ended <- err
		saveErr := <-saved
		if saveErr != nil && errors.Is(err, context.Canceled) {
			return saveErr
		}
		return errors.Join(err, saveErr)
	})
}

func (l *learning) learnAll(ctx context.Context, device *nets.Device, writer *results.Writer) error {
	clamped, output := 0, l.description.Legend.Output
	err := l.read(ctx, device, results.Learning(l.learner, output.Scoring), func(part results.Part) error {
		clamped += part.Clamped
		if output.Supervised() && part.Rows > 0 && part.Labels == nil && part.Targets == nil {
			return filename.Wrap(l.files[part.File], errors.New("it has no labels or targets to learn from: give their column, or leave out --learn"))
		}
		if output.Scoring == metrics.NoScore && part.Rows > 0 && part.Targets == nil {
			return filename.Wrap(l.files[part.File], errors.New("it has no targets to learn from: name them with --target or --labels, or leave out --learn"))
		}
		err := writer.Write(part)
		if err == nil {
			l.answered.Store(true)
		}
		return err
	})
	l.console.Tell(models.ClampedNotes(clamped))
	if err != nil {
		return err
	}
	return writer.Finish()
}

// keepSaving saves a pipe's learning at intervals, and any at the end. On an interrupt it saves without waiting for the end,
// since reading or writing may be stuck in a pipe. If another command has written the model meanwhile, it stops the reading.
func (l *learning) keepSaving(ctx context.Context, ended <-chan error, stopReading func()) error {
	var ticks <-chan time.Time
	if l.live {
		ticks = time.Tick(l.saveEvery)
	}
	for first := l.saved; ; {
		select {
		case <-ticks:
			if !l.answered.Load() {
				continue
			}
			err := l.save(ctx)
			if _, kept := errors.AsType[*outputs.KeptError](err); kept {
				stopReading()
				return l.saveLast(ctx, first) // with the rows that came meanwhile
			}
			if err != nil { // the rows are still in memory, and the last save has to succeed
				l.console.Warn("%v", err)
			}
		case err := <-ended:
			if err == nil || ctx.Err() != nil || l.live && l.answered.Load() {
				return l.saveLast(ctx, first)
			}
			return nil
		case <-ctx.Done():
			err := l.saveLast(ctx, first)
			if l.saved != first {
				select {
				case <-ended: //nolint:errcheck // stream has that error itself
				case <-time.After(lastAnswersTime):
				}
			}
			return err
		}
	}
}

// saveLast says how it went, since the error of an interrupted command is not printed.
func (l *learning) saveLast(ctx context.Context, first nets.Predictor) error {
	err := l.save(ctx)
	if err != nil && ctx.Err() != nil {
		l.announce("vkann: ", "%v", err)
		return ctx.Err()
	}
	if err == nil && l.saved != first {
		l.console.Say("wrote %s: %s", l.modelPath, models.Describe(l.saved).Summary)
	}
	return err
}

func (l *learning) save(ctx context.Context) error {
	m, err := l.learner.Model(context.WithoutCancel(ctx))
	if err != nil || m == l.saved {
		return err
	}
	err = l.outputs.Save(l.modelPath, m.Save)
	if err == nil {
		l.saved = m
	}
	return err
}
