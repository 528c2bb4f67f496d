package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/message"
)

// libraryStrings finds the string literals outside the library's tests that match a pattern, and gives a file that has each.
// It passes over nets/report, whose pages quote whole commands.
func libraryStrings(pattern string) map[string]string {
	found, wanted := map[string]string{}, regexp.MustCompile(pattern)
	visit := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || strings.Contains(filepath.ToSlash(path), "nets/report/") {
			return err
		}
		var s scanner.Scanner
		source := []byte(read(path))
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING && wanted.MatchString(text[1:len(text)-1]) {
				found[text[1:len(text)-1]] = path
			}
		}
		return nil
	}
	expect.Must(0, filepath.WalkDir("../../nets", visit))
	expect.Must(0, filepath.WalkDir("../../internal", visit))
	return found
}

func TestTheLibraryNamesNoFlag(t *testing.T) {
	expect.Equal(t, libraryStrings(`--[a-z]`), map[string]string{})
}

func TestEveryOptionInAMessageIsAFieldWithAFlag(t *testing.T) {
	help, _ := vkann(t, 0, "train mlp --help")
	options := libraryStrings(`^Options\.[\w/]+$`)
	expect.Equal(t, options["Options.SkipRows"] != "", true)
	for option, path := range options {
		for field := range strings.SplitSeq(strings.TrimPrefix(option, "Options."), "/") {
			if _, exists := reflect.TypeFor[dataset.Options]().FieldByName(field); !exists {
				t.Errorf("%s names %s, and dataset.Options has no field %s", path, option, field)
			}
		}
		var said strings.Builder
		console.New(&said).Say("%s", message.Name(option))
		flag := strings.TrimSpace(said.String())
		if !regexp.MustCompile(`(?m)^ +` + flag + ` `).MatchString(help) {
			t.Errorf("%s names %s, and the command has no flag %s", path, option, flag)
		}
	}
}
