package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets/models"
)

// kindExamples has, for each kind's help, some examples of `train` and the flags of one of `tune`.
var kindExamples = map[string]struct {
	train []string
	tune  string
}{
	"fuzzyart": {[]string{"-o fa.bin image.png", "--vigilance 0.8 --ignore id -o fa.bin sensors.csv"}, "--try vigilance=0.5/0.7/0.9"},
	"artmap":   {[]string{"--label Species -o iris.bin iris.csv", "--features image -o pets.bin pets/"}, "--label class --try vigilance=0/0.5/0.9"},
	"som":      {[]string{"-o map.bin sensors.csv", "--label Species --grid 12x8 --topology hex -o map.bin iris.csv", "--clusters 20 -o map.bin samples/"}, "--label class --try grid=8x6/16x12"},
	"kmeans":   {[]string{"--clusters 5 --restarts 10 -o groups.bin customers.csv", "--clusters 16 -o palette.bin image.png"}, "--try clusters=2/3/4/5/6"},
	"mlp": {[]string{
		"--label Species -o iris.bin iris.csv", "--target price --test 0.2 -o price.bin houses.csv",
		"--labels labels.gz --hidden 256,64 --validation 0.1 -o net.bin images.gz",
	}, "--label class --try hidden=32/128,64 --try rate=0.001/0.01"},
	"parzen": {[]string{"--label Species -o iris.bin iris.csv", "--contamination 0.01 -o normal.bin sensors.csv"}, "--label class --try sigma=0.1/0.3/1"},
	"knn":    {[]string{"--label Species --k 3 -o iris.bin iris.csv", "--scale none -o index.bin vectors.npy"}, "--label class --try k=1/5/15"},
}

// examples gives each of the command lines a line of its own in the help.
func examples(command string, arguments ...string) string {
	start := "  vkann " + command + " "
	return start + strings.Join(arguments, "\n"+start)
}

// kindCommands puts a command for each kind below cmd.
func kindCommands(cmd *cobra.Command, forKind func(models.Kind) *cobra.Command) *cobra.Command {
	var names []string
	for _, kind := range models.Kinds() {
		names = append(names, kind.Name)
		cmd.AddCommand(forKind(kind))
	}
	cmd.FParseErrWhitelist.UnknownFlags = true // so that the kind is what gets named
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usage.Errorf("name a kind of model: %s", strings.Join(names, ", "))
		}
		_, err := models.KindNamed(args[0])
		return usage.Mark(err)
	}
	return cmd
}

// settingFlag is a kind's setting as a flag. It only passes its text on, since the library parses and checks it.
type settingFlag struct {
	models.Setting
	given models.Settings
}

func (f settingFlag) String() string {
	text, given := f.given[f.Name].(string)
	if given {
		return text
	}
	return f.Default
}

func (f settingFlag) Set(text string) error {
	if f.Repeatable {
		earlier, _ := f.given[f.Name].([]string)
		f.given[f.Name] = append(earlier, text)
	} else {
		f.given[f.Name] = text
	}
	return nil
}

func (f settingFlag) Type() string {
	if f.Setting.Type == models.Choice || f.Setting.Type == models.Text {
		return "string"
	}
	return string(f.Setting.Type)
}

// addSettingFlags returns the map that the command line will fill.
func addSettingFlags(cmd *cobra.Command, kind models.Kind) models.Settings {
	given := models.Settings{}
	for _, s := range kind.Settings() {
		flag := cmd.Flags().VarPF(settingFlag{s, given}, s.Name, "", s.Help)
		flag.Hidden = s.Ignored
		switch s.Type {
		case models.Bool:
			flag.NoOptDefVal = "true"
		case models.Choice:
			offer(cmd, s.Name, s.Choices)
		}
	}
	return given
}
