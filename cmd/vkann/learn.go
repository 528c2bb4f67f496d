package main

import (
	"context"
	"errors"
	"slices"
	"sync"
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

	learner *models.Learner
	saved   nets.Predictor // what the file holds
}

func (p *prediction) newLearning() *learning {
	l := &learning{prediction: p}
	p.cmd.Flags().BoolVar(&l.wanted, "learn", false, "learn from each row after answering it, and keep the model's file up to date")
	p.cmd.Flags().DurationVar(&l.saveEvery, "save-every", 5*time.Second, "under --learn, the `TIME` between writes of the model")
	for _, other := range []string{"vigilance", "scores"} {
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
	return errors.Join(l.checkAnswers(), l.outputs.Claim(l.modelPath, outputs.Model))
}

// stream writes what has been learned however it ends, so an interrupt waits for that.
func (l *learning) stream(ctx context.Context, consume func(results.Part) error) error {
	return l.withDevice(l.device, 0, func(device *nets.Device) (err error) { // single rows never repay a GPU
		l.learner, err = models.NewLearner(device, l.model)
		if err != nil {
			return filename.Wrap(l.modelPath, err)
		}
		defer l.learner.Close()
		l.saved, err = l.learner.Model(ctx)
		if err != nil {
			return err
		}
		first, clamped, output := l.saved, 0, l.description.Legend.Output
		stop := l.keepSaving(ctx)
		err = l.read(ctx, device, results.Learning(l.learner, output.Scoring), func(part results.Part) error {
			clamped += part.Clamped
			if output.Supervised() && part.Rows > 0 && part.Labels == nil && part.Targets == nil {
				return filename.Wrap(l.files[part.File], errors.New("it has no labels or targets to learn from: give their column, or leave out --learn"))
			}
			if output.Scoring == metrics.NoScore && part.Rows > 0 && part.Targets == nil {
				return filename.Wrap(l.files[part.File], errors.New("it has no targets to learn from: name them with --target or --labels, or leave out --learn"))
			}
			return consume(part)
		})
		stop()
		if saveErr := l.save(ctx); saveErr != nil {
			return errors.Join(err, saveErr)
		}
		l.console.Tell(models.ClampedNotes(clamped))
		if l.saved != first {
			l.console.Say("wrote %s: %s", l.modelPath, models.Describe(l.saved).Summary)
		}
		return err
	})
}

// keepSaving saves at intervals, and at once on an interrupt, since reading may be stuck in a pipe.
func (l *learning) keepSaving(ctx context.Context) (stop func()) {
	var saver sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	l.finishing.Add(1)
	saver.Go(func() {
		defer l.finishing.Done()
		for ticks := time.Tick(l.saveEvery); ctx.Err() == nil; {
			select {
			case <-ticks:
			case <-ctx.Done():
			}
			if err := l.save(ctx); err != nil {
				l.console.Warn("%v", err)
			}
		}
	})
	return func() {
		cancel()
		saver.Wait()
	}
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
