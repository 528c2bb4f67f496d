package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// declaration is a struct member, a parameter or a command's prototype.
type declaration struct {
	API    string `xml:"api,attr"`
	Values string `xml:"values,attr"`
	Type   string `xml:"type"`
	Name   string `xml:"name"`
	Source string `xml:",innerxml"`
}

var (
	markup    = regexp.MustCompile(`<comment>.*</comment>|<[^>]*>`)
	arraySize = regexp.MustCompile(`\[(\w+)\]`)
)

// text is the declaration as C.
func (d declaration) text() string { return markup.ReplaceAllString(d.Source, "") }

type typeEntry struct {
	Category string        `xml:"category,attr"`
	NameAttr string        `xml:"name,attr"`
	Name     string        `xml:"name"`
	Base     string        `xml:"type"`
	Members  []declaration `xml:"member"`
}

type command struct {
	Proto  declaration   `xml:"proto"`
	Params []declaration `xml:"param"`
}

type enumEntry struct {
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	BitPos    *int   `xml:"bitpos,attr"`
	Offset    *int64 `xml:"offset,attr"`
	Extension int64  `xml:"extnumber,attr"`
	Direction string `xml:"dir,attr"`
}

type registry struct {
	types    map[string]typeEntry
	commands map[string]command
	values   map[string]int64
	results  []string
}

func readRegistry(path string) (*registry, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var doc struct {
		Types    []typeEntry `xml:"types>type"`
		Commands []command   `xml:"commands>command"`
		Groups   []struct {
			Name  string      `xml:"name,attr"`
			Enums []enumEntry `xml:"enum"`
		} `xml:"enums"`
		Promoted   []enumEntry `xml:"feature>require>enum"`
		Extensions []struct {
			Number int64       `xml:"number,attr"`
			Enums  []enumEntry `xml:"require>enum"`
		} `xml:"extensions>extension"`
	}
	if err := xml.Unmarshal(raw, &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	r := &registry{types: map[string]typeEntry{}, commands: map[string]command{}, values: map[string]int64{}}
	for _, t := range doc.Types {
		t.Members = forVulkan(t.Members)
		r.types[t.NameAttr+t.Name] = t
	}
	for _, c := range doc.Commands {
		c.Params = forVulkan(c.Params)
		r.commands[c.Proto.Name] = c
	}
	for _, group := range doc.Groups {
		r.addValues(group.Enums, 0)
		if group.Name == "VkResult" {
			for _, e := range group.Enums {
				r.results = append(r.results, e.Name)
			}
		}
	}
	r.addValues(doc.Promoted, 0)
	for _, extension := range doc.Extensions {
		r.addValues(extension.Enums, extension.Number)
	}
	return r, nil
}

// forVulkan drops the variants that newer registries hold for Vulkan SC.
func forVulkan(all []declaration) (kept []declaration) {
	for _, d := range all {
		if d.API == "" || strings.Contains(d.API+",", "vulkan,") {
			kept = append(kept, d)
		}
	}
	return kept
}

func (r *registry) addValues(enums []enumEntry, extension int64) {
	for _, e := range enums {
		switch {
		case e.BitPos != nil:
			r.values[e.Name] = 1 << *e.BitPos
		case e.Offset != nil:
			if e.Extension == 0 {
				e.Extension = extension
			}
			value := 1_000_000_000 + (e.Extension-1)*1000 + *e.Offset
			if e.Direction == "-" {
				value = -value
			}
			r.values[e.Name] = value
		default:
			if value, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
				r.values[e.Name] = value
			}
		}
	}
}
