package models

import (
	"cmp"
	"strings"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
)

// Threshold has a model of two classes answer Class from a probability up, and otherwise the other class.
type Threshold struct {
	// Class defaults to the one that was rarer in training.
	Class       string
	Probability float64
}

// ParseThreshold reads P or CLASS=P. Its error matches [ErrSyntax].
func ParseThreshold(text string) (Threshold, error) {
	last := strings.LastIndex(text, "=")
	probability, err := parseFloat(text[last+1:])
	if err != nil || !(probability > 0 && probability <= 1) {
		return Threshold{}, wanted("a probability above 0 and up to 1, such as 0.3, or CLASS=0.3")
	}
	return Threshold{text[:max(0, last)], probability}, nil
}

// ThresholdHelp says what the setting "threshold" does.
const ThresholdHelp = "of two classes, answer the rarer from probability `P` up; CLASS=P names the class"

// WithThreshold returns a copy of a model that has a threshold, and no test, since its answers are no longer those that were tested.
func WithThreshold(m nets.Predictor, t Threshold) (nets.Predictor, error) {
	if Describe(m).Legend.Scoring != metrics.Probability {
		return nil, model.Refuse("%s is for the classes of %s, and this %s model has no probabilities",
			message.Name("threshold"), KindsThat(func(k Kind) bool { return k.GivesProbabilities }), m.Kind())
	}
	class, err := t.classAmong(m.Classes(), m.Schema().Positive)
	if err != nil {
		return nil, err
	}
	if s := m.Schema(); s.Positive == class && s.Threshold == t.Probability {
		return m, nil
	}
	return model.Amended(m, func(s *nets.Schema) { s.Positive, s.Threshold, s.Test = class, t.Probability, "" })
}

func (t Threshold) classAmong(classes []string, rarer string) (string, error) {
	name, class := message.Name("threshold"), cmp.Or(t.Class, rarer)
	switch {
	case len(classes) != 2:
		return "", model.Refuse("%s is for two classes, and there are %d", name, len(classes))
	case class == "":
		return "", model.Refuse("the model does not record which of its classes %.40q is the rarer: give %s", classes, message.Set(name.Name, "CLASS=P"))
	}
	index := labelset.Indices(classes, []string{class})[0]
	if index < 0 {
		return "", model.Refuse("%s: %.40q is neither of the classes %.40q", name, class, classes)
	}
	return classes[index], nil
}

// thresholdSettings has one setting for a kind that gives probabilities, and otherwise none.
func (t *Trainer) thresholdSettings() []Setting {
	if !t.kind.GivesProbabilities {
		return nil
	}
	return []Setting{textSetting("threshold", &t.threshold, ParseThreshold, "", "", ThresholdHelp+"; kept in the model (default: the likelier class)")}
}

// checkThreshold spares a training that is bound to be refused. A stream's classes are known only afterwards.
func (t *Trainer) checkThreshold(data nets.Data) error {
	if !t.isGiven("threshold") || t.options.Resume != nil || data.Stream != nil {
		return nil
	}
	classes := labelset.Classes(data.Labels)
	model.FixPositive(&data)
	_, err := t.threshold.classAmong(classes, data.Schema.Positive)
	return err
}
