package vulkan

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// Tuner is a back end that can time other sizes for its kernels.
type Tuner interface {
	// Tune keeps the best of each setting, saves it for later runs and reports it. Nothing else may use the back end meanwhile.
	Tune(ctx context.Context, report func(Tuned)) error
}

// Tuned is the outcome for one setting.
type Tuned struct {
	Setting, Chosen, Default string
	Speed                    float64  // of the chosen over the default
	Wrong                    []string // candidates whose results were not the default's
}

const (
	// A trial grows until it takes this long, or is as large as it may be.
	trialTime = 5 * time.Millisecond
	// Candidates take turns, so that a change of clock speed or load meets them all.
	tuningTurns = 3
	// minGain keeps noise from replacing a default.
	minGain = 1.05
	// trialTolerance is several times the rounding in a trial's results.
	trialTolerance = 1e-4
)

func (b *backend) Tune(ctx context.Context, report func(Tuned)) error {
	if err := b.tuning.save(); err != nil { // before the time is spent
		return err
	}
	for _, s := range b.tuning.defaults.settings() {
		if len(s.candidates) == 1 {
			continue
		}
		outcome, err := b.tune(ctx, s)
		if err != nil {
			return fmt.Errorf("tuning %s: %w", s.name, err)
		}
		b.tuning.Choices[s.name] = outcome.Chosen
		b.shape, _ = b.tuning.shape()
		if err := b.tuning.save(); err != nil {
			return err
		}
		report(outcome)
	}
	return nil
}

func (b *backend) tune(ctx context.Context, s setting) (Tuned, error) {
	run, want, err := b.sizeTrial(ctx, s)
	if err != nil {
		return Tuned{}, err
	}
	outcome := Tuned{Setting: s.name, Chosen: s.candidates[0].name, Default: s.candidates[0].name, Speed: 1}
	least := slices.Repeat([]time.Duration{math.MaxInt64}, len(s.candidates))
	for range tuningTurns {
		for i, c := range s.candidates {
			got, elapsed, err := b.try(ctx, run, c)
			if err != nil {
				return Tuned{}, fmt.Errorf("%s: %w", c.name, err)
			}
			least[i] = min(least[i], max(elapsed, 1))
			if !slices.EqualFunc(got, want, withinRounding) && !slices.Contains(outcome.Wrong, c.name) {
				outcome.Wrong = append(outcome.Wrong, c.name)
			}
		}
	}
	for i, c := range s.candidates {
		if speed := float64(least[0]) / float64(least[i]); speed > max(minGain, outcome.Speed) && !slices.Contains(outcome.Wrong, c.name) {
			outcome.Chosen, outcome.Speed = c.name, speed
		}
	}
	return outcome, nil
}

func withinRounding(got, want float32) bool { return math.Abs(float64(got-want)) <= trialTolerance }

// sizeTrial returns a trial that suits the device's speed, and the default's results.
func (b *backend) sizeTrial(ctx context.Context, s setting) (trial, []float32, error) {
	for scale := 1; ; scale *= 4 {
		run := s.trial(scale)
		want, elapsed, err := b.try(ctx, run, s.candidates[0])
		if err != nil || elapsed >= trialTime || scale >= s.maxScale {
			return run, want, err
		}
	}
}

func (b *backend) try(ctx context.Context, run trial, c candidate) ([]float32, time.Duration, error) {
	trying := *b
	trying.verdicts = nil // tuning compares the results itself
	c.apply(&trying.shape)
	var elapsed time.Duration
	results, err := run(ctx, &trying, &elapsed)
	return results, elapsed, err
}
