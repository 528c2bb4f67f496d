// Package message holds text for a person that names something which the caller can set.
//
// The library does not know how its user sets an option: a Go program has a field or a setting, and the command has a flag.
// So a message keeps each [Option] as data. It prints with the library's own names, and [Spell] prints it with another's.
package message

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Option is something that a caller can set, with the value that a message suggests for it, if any.
type Option struct {
	// Name is a field, such as "Options.Missing" of package dataset, or a setting in package models, such as "rate".
	Name  string
	Value string
}

// Set returns an option with the value that a message suggests.
func Set(name, value string) Option { return Option{name, value} }

// Name returns an option without a value.
func Name(name string) Option { return Option{Name: name} }

// String gives NAME, or NAME=VALUE.
func (o Option) String() string {
	if o.Value == "" {
		return o.Name
	}
	if strings.Contains(o.Value, " ") {
		return fmt.Sprintf("%s=%q", o.Name, o.Value)
	}
	return o.Name + "=" + o.Value
}

// Message is a sentence whose options can be spelled later. It is also an error, and wraps what its format gives to %w.
type Message struct {
	format    string
	arguments []any
	formatted error
}

// New formats a message as [fmt.Errorf] does. Its arguments may be options, and other messages.
func New(format string, arguments ...any) *Message {
	return &Message{format, arguments, fmt.Errorf(format, arguments...)}
}

// Error gives the text, with the library's own names for the options.
func (m *Message) Error() string { return m.formatted.Error() }

// Unwrap gives [errors.Is] the errors that the message wraps.
func (m *Message) Unwrap() error { return m.formatted }

// Spell gives the text of an error or a message, with every option in it as spell writes it.
// It also reaches the messages that an error wraps.
func Spell(err error, spell func(Option) string) string {
	var wrapped []error
	switch err := err.(type) { //nolint:errorlint // each layer is taken in turn
	case *Message:
		arguments := slices.Clone(err.arguments)
		for i, argument := range arguments {
			switch argument := argument.(type) {
			case Option:
				arguments[i] = spell(argument)
			case error:
				arguments[i] = errors.New(Spell(argument, spell))
			}
		}
		return fmt.Errorf(err.format, arguments...).Error()
	case interface{ Unwrap() error }:
		wrapped = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		wrapped = err.Unwrap()
	}
	text := err.Error()
	for _, inner := range wrapped {
		if inner != nil {
			text = strings.Replace(text, inner.Error(), Spell(inner, spell), 1)
		}
	}
	return text
}

// GobEncode lets a message go to another process with its options still as data. The errors that it wraps become text.
func (m *Message) GobEncode() ([]byte, error) {
	return []byte(Spell(m, func(o Option) string { return "\x00" + o.Name + "\x00" + o.Value + "\x00" })), nil
}

// GobDecode reads what [Message.GobEncode] wrote: a text, and then a name, a value and a text for each option.
func (m *Message) GobDecode(encoded []byte) error {
	parts := strings.Split(string(encoded), "\x00")
	arguments := []any{parts[0]}
	for i := 1; i+2 < len(parts); i += 3 {
		arguments = append(arguments, Set(parts[i], parts[i+1]), parts[i+2])
	}
	*m = *New(strings.Repeat("%s", len(arguments)), arguments...)
	return nil
}
