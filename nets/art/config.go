package art

import (
	"errors"
	"math"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Config holds the settings for training. Start from [DefaultConfig].
type Config struct {
	// Vigilance is ρ, from 0 to 1. Higher gives more and smaller categories.
	Vigilance float64 `json:"vigilance"`
	// Alpha is α, above 0 and at most 1000.
	Alpha float64 `json:"alpha"`
	// Beta is β, above 0 and at most 1, which is fast learning.
	Beta float64 `json:"beta"`
	// MaxCategories, if positive, caps the categories. A row that would need one more is not learned.
	MaxCategories int `json:"max_categories"`
	// Supervised trains ARTMAP, on the labelled rows. Without it, labels only name the categories.
	Supervised bool `json:"-"`
	// Scale defaults to the data's own, and then to MinMax. Scaled values are clamped to [0, 1].
	Scale nets.Scale `json:"-"`
	nets.Schedule
}

// DefaultConfig returns the paper's settings: ρ = 0.9, α = 0.05, β = 1, and one epoch in the data's order.
func DefaultConfig() Config {
	return Config{Vigilance: 0.9, Alpha: 0.05, Beta: 1, Schedule: nets.Schedule{Epochs: 1, Seed: 1}}
}

const maxAlpha = 1000

// Check reports the first setting that is out of range.
func (c Config) Check() error {
	switch {
	case !(c.Alpha > 0 && c.Alpha <= maxAlpha):
		return invalid.Errorf("alpha %g: want more than 0 and at most %d", c.Alpha, maxAlpha)
	case !(c.Beta > 0 && c.Beta <= 1):
		return invalid.Errorf("beta %g: want more than 0 and at most 1", c.Beta)
	case c.MaxCategories < 0 || c.MaxCategories > math.MaxInt32:
		return invalid.Errorf("max categories %d: want 0 (no cap) to %d", c.MaxCategories, math.MaxInt32)
	}
	return errors.Join(checkVigilance(c.Vigilance), model.CheckSettings(c.Scale, c.Epochs, 1))
}

func checkVigilance(vigilance float64) error {
	if vigilance >= 0 && vigilance <= 1 {
		return nil
	}
	return invalid.Errorf("vigilance %g: want 0 to 1", vigilance)
}

// stored returns the settings that a model keeps.
func (c Config) stored() Config {
	c.Schedule = model.StoredSchedule(c.Schedule)
	c.Epochs = 1
	return c
}
