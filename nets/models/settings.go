package models

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets"
)

// Settings gives some of a kind's settings by name. A value is its text, such as "128,64", or a number, a bool or a list of ints.
// A repeatable setting also takes a []string.
type Settings map[string]any

// Setting describes one of a kind's settings. It has the name of the command's flag.
type Setting struct {
	Name string
	Type SettingType
	// Default is empty where the value is chosen from the data or from other settings. Help then says how.
	Default string
	// Range bounds an Int or a Float, and is nil for other types.
	Range *Range
	// Choices lists all the values of a Choice, and the words that a Text takes among its other values.
	Choices []string
	// Help says what it does. A word in backquotes stands for the value.
	Help string
	// Repeatable says that it takes any number of values.
	Repeatable bool
	// Ignored marks a setting that other kinds have. This one takes it with a warning.
	Ignored bool

	// partOf names what a resumed model keeps, if the setting cannot change then.
	partOf string
	// set puts a value into the configuration that the setting was made for, and reports whether that changed it.
	set func(text string) (changed bool, _ error)
}

// SettingType says what values a setting takes.
type SettingType string

// The types.
const (
	Int    SettingType = "int"
	Uint   SettingType = "uint"
	Float  SettingType = "float"
	Bool   SettingType = "bool"
	Choice SettingType = "choice"
	Text   SettingType = "text" // with a syntax of its own, which the help gives
)

// Range is an interval of numbers. Max may be +Inf.
type Range struct {
	Min, Max                 float64
	ExcludesMin, ExcludesMax bool
}

// ErrSyntax means that a setting's value is not of its type.
var ErrSyntax = errors.New("the value is not of the setting's type")

// wanted is an [ErrSyntax] that says what a value should be.
type wanted string

func (w wanted) Error() string      { return "want " + string(w) }
func (wanted) Is(target error) bool { return target == ErrSyntax }

func textOf(value any) string {
	sizes, isList := value.([]int)
	switch {
	case !isList:
		return fmt.Sprint(value)
	case len(sizes) == 0:
		return "none"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", ",")
}

// Texts spells the value that is given for the setting. There is one text, unless the setting is repeatable.
func (s Setting) Texts(value any) []string {
	if texts, isList := value.([]string); isList && s.Repeatable {
		return texts
	}
	return []string{textOf(value)}
}

// fixedBy marks a setting as part of something that a resumed model keeps.
func (s Setting) fixedBy(part string) Setting {
	s.partOf = part
	return s
}

// withoutDefault is for a field whose value stands for "not set".
func (s Setting) withoutDefault() Setting {
	s.Default = ""
	return s
}

// assign returns a setting's set function, for a field and its parser.
func assign[T any](field *T, parse func(string) (T, error)) func(string) (bool, error) {
	return func(text string) (changed bool, _ error) {
		value, err := parse(text)
		if err != nil {
			return false, err
		}
		changed = !reflect.DeepEqual(value, *field)
		*field = value
		return changed, nil
	}
}

// orWant replaces a parser's error with one that says what is wanted.
func orWant[T any](what wanted, parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err != nil {
			return value, what
		}
		return value, nil
	}
}

// parseInt takes a number as Go and the command's other flags do, so that 1_000 is one.
func parseInt(text string) (int, error) {
	value, err := strconv.ParseInt(text, 0, 0)
	return int(value), err
}

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// parseCount reads a number from 1, or a word that stands for a special value.
func parseCount(word string, special int) func(string) (int, error) {
	return func(text string) (int, error) {
		if text == word {
			return special, nil
		}
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return 0, wanted("1 or more, or " + word)
		}
		return count, nil
	}
}

// These make a setting for a field, whose present value is the default. The kind's own Config.Check enforces ranges and choices.

func intSetting(name string, field *int, least, greatest float64, help string) Setting {
	return Setting{Name: name, Type: Int, Default: textOf(*field), Range: &Range{Min: least, Max: greatest}, Help: help,
		set: assign(field, orWant("a whole number", parseInt))}
}

func floatSetting(name string, field *float64, within Range, help string) Setting {
	return Setting{Name: name, Type: Float, Default: textOf(*field), Range: &within, Help: help, set: assign(field, orWant("a number", parseFloat))}
}

func choiceSetting[T ~string](name string, field *T, choices, help string) Setting {
	return Setting{Name: name, Type: Choice, Default: string(*field), Choices: strings.Fields(choices), Help: help,
		set: assign(field, func(text string) (T, error) { return T(text), nil })}
}

// switchSetting is a Choice of two words for a bool.
func switchSetting(name string, field *bool, off, on, help string) Setting {
	return Setting{Name: name, Type: Choice, Default: map[bool]string{false: off, true: on}[*field], Choices: []string{off, on}, Help: help,
		set: assign(field, func(text string) (bool, error) {
			if text != off && text != on {
				return false, wanted(off + " or " + on)
			}
			return text == on, nil
		})}
}

func textSetting[T any](name string, field *T, parse func(string) (T, error), initial, words, help string) Setting {
	return Setting{Name: name, Type: Text, Default: initial, Choices: strings.Fields(words), Help: help, set: assign(field, parse)}
}

// Settings lists the kind's own settings, and then those that all kinds have.
func (k Kind) Settings() []Setting {
	return (&Trainer{kind: k, training: k.newTraining(nil)}).settings()
}

// settings makes the list for the trainer's own configuration.
func (t *Trainer) settings() []Setting {
	schedule, scale := t.training.shared()
	epochs := intSetting("epochs", &schedule.Epochs, 1, 1<<24, "passes over the data")
	if schedule.Epochs == 0 {
		epochs.Default, epochs.Help = "", epochs.Help+" (default: chosen from the data)"
	}
	parseSeed := orWant("a whole number from 0", func(text string) (uint64, error) { return strconv.ParseUint(text, 0, 64) })
	ofSchedule := []Setting{
		epochs,
		switchSetting("order", &schedule.Shuffle, "file", "random", "the order of the rows: file or random"),
		{Name: "seed", Type: Uint, Default: textOf(schedule.Seed), Help: "the seed of every random choice", set: assign(&schedule.Seed, parseSeed)},
	}
	for i := range ofSchedule {
		ofSchedule[i].Ignored = t.kind.KeepsRows
	}
	usualScales := "0:255 for pixels, "
	if t.kind.Scale != nets.MinMax { // which ART needs
		usualScales += "none for FCS files, "
	}
	return slices.Concat(t.training.settings(), t.thresholdSettings(), ofSchedule, []Setting{
		t.transformSetting(),
		{Name: "scale", Type: Choice, Choices: []string{"minmax", "standard", "robust", "unit", "shift", "none"}, partOf: "scaling",
			Help: "minmax, standard, robust, unit, shift or none (default: " + usualScales + "otherwise " + string(t.kind.Scale) + ")",
			set:  assign(scale, func(text string) (nets.Scale, error) { return nets.Scale{Method: nets.ScaleMethod(text)}, nil })},
		textSetting("range", scale, parseRange, "", "", "in place of a scale, map `LO:HI` to 0:1 for every feature").fixedBy("scaling"),
		t.sampleSetting(),
	})
}

func parseRange(text string) (nets.Scale, error) {
	low, high, err := parsePair(text)
	return nets.Scale{Method: nets.Range, Low: low, High: high}, err
}

// parsePair reads A:B.
func parsePair(text string) (first, second float64, _ error) {
	left, right, _ := strings.Cut(text, ":")
	first, leftErr := parseFloat(left)
	second, rightErr := parseFloat(right)
	if leftErr != nil || rightErr != nil {
		return 0, 0, wanted("two numbers, as in 0:255")
	}
	return first, second, nil
}
