package main

import (
	"context"
	"errors"
	"strings"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/vulkan"
	"github.com/vkann/vkann/nets"
)

// autotune says each choice as it is saved.
func (a *app) autotune(ctx context.Context, device *nets.Device) error {
	tuner, ok := (*kernel.Handle)(device).Backend().(vulkan.Tuner)
	if !ok {
		return usage.Errorf("--autotune is for a Vulkan device, and this one has nothing to tune: add --device vulkan")
	}
	err := tuner.Tune(ctx, func(t vulkan.Tuned) {
		if t.Chosen == t.Default {
			a.console.Say("tuned %s: %s, the default", t.Setting, t.Chosen)
		} else {
			a.console.Say("tuned %s: %s, %.2f times as fast as %s", t.Setting, t.Chosen, t.Speed, t.Default)
		}
		if len(t.Wrong) > 0 {
			a.console.Warn("%s: passed over %s, whose results differed from the default's; run vkann check", t.Setting, strings.Join(t.Wrong, " and "))
		}
	})
	if errors.Is(err, vulkan.ErrNoCacheFolder) {
		return usage.Mark(err)
	}
	return err
}
