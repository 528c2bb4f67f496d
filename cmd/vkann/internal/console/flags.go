package console

import (
	"strings"

	"github.com/vkann/vkann/nets/message"
)

// flagOfField names the flag that sets each field of the library's options. A kind's settings have their flags' own names.
var flagOfField = map[string]string{
	"Options.Masks":   "mask",
	"Options.Targets": "target",
}

// asFlag spells one of the library's options as the command takes it.
func asFlag(option message.Option) string {
	name, isField := flagOfField[option.Name]
	if !isField {
		name = option.Name
	}
	return strings.TrimSpace("--" + name + " " + option.Value)
}

// sprintf is [fmt.Sprintf], with flags for the options that the library's errors and messages name.
func sprintf(format string, args ...any) string {
	return message.Spell(message.New(format, args...), asFlag)
}
