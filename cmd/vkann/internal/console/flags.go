package console

import (
	"cmp"

	"al.essio.dev/pkg/shellescape"

	"github.com/vkann/vkann/nets/message"
)

// flagOfField names the flag that sets each field of the library's options. A kind's settings have their flags' own names.
var flagOfField = map[string]string{
	"Options.Label": "label", "Options.Targets": "target", "Options.LabelFile": "labels", "Options.Masks": "mask", "Options.MaskField": "mask-field",
	"Options.Ignore": "ignore", "Options.IDs": "id", "Options.Categorical": "categorical", "Options.Missing": "missing", "Options.NoData": "nodata",
	"Options.Pattern": "features", "Options.Width/Height": "size", "Options.Bands": "bands", "Options.Sample": "sample", "Options.Memory": "memory",
	"Options.Delimiter": "delimiter", "Options.Decimal": "decimal", "Options.Header": "header", "Options.SkipRows": "skip-rows", "Options.Sheet": "sheet",
	"Options.Stack": "stack", "Options.Exclude": "exclude", "Options.Within": "within", "Options.Unlabelled": "unlabelled", "Config.Sieve": "sieve", "Config.Areas": "areas",
	"Options.Compensate": "compensate", "Options.DataSet": "data-set", "Options.Transforms": "transform", "Options.Group": "group", "Options.Split": "split", "Config.Measure": "score",
	"Options.Allow": "allow", "Options.Columns": "columns", "Options.Encoding": "encoding", "Options.Ranks": "mpi", "TrainOptions.Resume": "resume", "TrainOptions.Checkpoint": "checkpoint", "Grid": "try", "Plot.View": "view", "Plot.Columns": "column",
}

// flagValue has the values that a flag takes in another spelling than its field.
var flagValue = map[message.Option]string{message.Set("Options.Sample", "-1"): "all"}

// asFlag spells one of the library's options as the command takes it, quoted for a shell.
func asFlag(option message.Option) string {
	name, isField := flagOfField[option.Name]
	if !isField {
		name = option.Name
	}
	if option.Value == "" {
		return "--" + name
	}
	return "--" + name + " " + shellescape.Quote(cmp.Or(flagValue[option], option.Value))
}

// Spell gives an error's text, with flags for the options that it names.
func Spell(err error) string { return message.Spell(err, asFlag) }

// sprintf is [fmt.Sprintf], with flags for the options that the library's errors and messages name.
func sprintf(format string, args ...any) string {
	return Spell(message.New(format, args...))
}
