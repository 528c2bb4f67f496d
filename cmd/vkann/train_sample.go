package main

import (
	"context"
	"strconv"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/kinds"
	"github.com/vkann/vkann/cmd/vkann/internal/sampling"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
)

// The usual samples under a mask: of each class, and of all pixels for a regression.
const maskSample, targetSample = "1000", "20000"

func (t *training) parseSample() error {
	if !t.Given("sample") && !t.streams() && t.input.options.Masks != nil && t.kind.Labels != kinds.NameClusters {
		t.sample = map[bool]string{false: maskSample, true: targetSample}[t.Regression()]
	}
	t.perClass, _ = strconv.Atoi(t.sample)
	if t.perClass < 1 && t.Given("sample") && t.sample != "all" {
		return usage.Errorf("--sample %q: want 1 or more, or all", t.sample)
	}
	const mostPerClass = 1 << 15 // of the usual sample of a scene, which must have them for many classes
	switch {
	case (t.kind.Labels == kinds.NameClusters || t.Regression() || t.unlabelled()) && t.perClass > 0:
		t.mostPixels, t.perClass = t.perClass, 0
	case t.sample == "all" || t.perClass > mostPerClass:
		t.mostPixels = -1
	}
	t.Sampling = t.perClass > 0
	return nil
}

// learn trains on the data or, in rounds, on samples of it. It prints the messages of the best round only.
func (t *training) learn(ctx context.Context, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	if t.Sampling && data.Labels == nil {
		t.Unused("without labels, as it picks rows of each class; give --label, --labels or --mask", "sample")
	}
	if !t.Sampling || data.Labels == nil {
		return t.trainer.Train(ctx, &t.Run, device, data)
	}
	var models []nets.Predictor
	var printers []func() // of each round's messages
	outcome, err := sampling.Learn(ctx, device, data, t.perClass, t.Seed, func(sample nets.Data) (trained.Model, error) {
		release := t.Console.Hold()
		m, err := t.trainer.Train(ctx, &t.Run, device, sample)
		if models, printers = append(models, m), append(printers, release()); err != nil {
			return nil, err
		}
		return t.kind.Adapt(m), nil
	})
	if err != nil {
		return nil, err
	}
	printers[outcome.Round-1]()
	t.Console.Say("learned from a sample of %d, chosen in %s; %d of all %d labelled patterns are classified wrongly",
		outcome.Sampled, console.Count(outcome.Rounds, "round", "rounds"), outcome.Wrong, outcome.Labelled)
	return models[outcome.Round-1], nil
}
