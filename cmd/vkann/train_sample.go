package main

import (
	"context"
	"strconv"

	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/sampling"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

const maskSample = "1000"

func (t *training) parseSample() error {
	if !t.given("sample") && t.input.options.Masks != nil && t.cmd.Flags().Lookup("sample") != nil {
		t.sample = maskSample
	}
	if t.perClass, _ = strconv.Atoi(t.sample); t.perClass < 1 && t.given("sample") && t.sample != "all" {
		return usagef("--sample %q: want 1 or more, or all", t.sample)
	}
	return nil
}

// learn trains on the data or, in rounds, on samples of it. Only the round that is kept has its say.
func (t *training) learn(ctx context.Context, k kind, device *nets.Device, data nets.Data) (trained.Model, error) {
	if t.perClass == 0 || data.Labels == nil {
		return k.train(ctx, t, device, data)
	}
	said := map[trained.Model]func(){}
	outcome, err := sampling.Learn(ctx, device, data, t.perClass, t.schedule.Seed, func(sample nets.Data) (trained.Model, error) {
		held := t.console.Hold()
		m, err := k.train(ctx, t, device, sample)
		said[m] = held()
		return m, err
	})
	if err != nil {
		return nil, err
	}
	said[outcome.Model]()
	t.console.Say("learned from a sample of %d, chosen in %s; %d of all %d labelled patterns are classified wrongly",
		outcome.Sampled, console.Count(outcome.Rounds, "round", "rounds"), outcome.Wrong, outcome.Labelled)
	return outcome.Model, nil
}
