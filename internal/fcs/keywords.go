package fcs

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Keyword is one pair of a TEXT segment.
type Keyword struct{ Name, Value string }

// Keywords are in the file's order. Letter case does not count in a name.
type Keywords struct {
	List []Keyword

	places    map[string]int // in List, by the name in capitals
	delimiter byte
}

// Get gives a value without the spaces around it. It is empty if there is no such keyword.
func (k *Keywords) Get(name string) string {
	if place, found := k.places[strings.ToUpper(name)]; found {
		return strings.TrimSpace(k.List[place].Value)
	}
	return ""
}

// Set replaces a value, or adds the keyword at the end.
func (k *Keywords) Set(name, value string) {
	if place, found := k.places[strings.ToUpper(name)]; found {
		k.List[place].Value = value
		return
	}
	if k.places == nil {
		k.places = map[string]int{}
	}
	k.places[strings.ToUpper(name)], k.List = len(k.List), append(k.List, Keyword{name, value})
}

func (k *Keywords) has(name string) bool {
	_, found := k.places[strings.ToUpper(name)]
	return found
}

// count reads a whole number from 0, and gives 0 for a keyword without a value.
func (k *Keywords) count(name string) (int64, error) {
	text := k.Get(name)
	count, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || count < 0 || count > math.MaxInt64/2) {
		return 0, damaged("its %s is %.40q: want a whole number", name, text)
	}
	return count, nil
}

// span reads the offsets of a segment such as DATA.
func (k *Keywords) span(segment string) (s span, err error) {
	s.first, err = k.count("$BEGIN" + segment)
	if err == nil {
		s.last, err = k.count("$END" + segment)
	}
	return s, err
}

// decisive matches the keywords that say what the events' values are. Instruments repeat others, such as $VOL, to no harm.
var decisive = regexp.MustCompile(`(?i)^(\$(PAR|TOT|DATATYPE|BYTEORD|(BEGIN|END)DATA|P\d+([BEGNRS]|DATATYPE))|\$?SPILL(OVER)?)$`)

// parse adds the pairs of a segment, which starts after its first delimiter. The last delimiter may be missing.
func (k *Keywords) parse(text, version string) error {
	for text != "" {
		var name, value string
		name, text = k.cutName(text, version)
		if text == "" { // what pads the segment
			break
		}
		value, text = k.cutValue(text[1:])
		switch name = strings.TrimSpace(name); {
		case name == "":
		case !k.has(name):
			k.Set(name, value)
		case decisive.MatchString(name) && k.Get(name) != strings.TrimSpace(value):
			return damaged("it has %s twice, as %.40q and as %.40q", name, k.Get(name), value)
		}
	}
	return nil
}

// cutName leaves the delimiter that ends a name. A doubled delimiter is one that is a part of the name, or else stands around an
// empty value. Those are legal only in FCS 2.0, but are written in any version, and the name of a standard keyword has no delimiter.
func (k *Keywords) cutName(text, version string) (name, rest string) {
	delimiter := string([]byte{k.delimiter})
	for end := 0; ; end += 2 {
		i := strings.IndexByte(text[end:], k.delimiter)
		if i < 0 {
			return text, ""
		}
		end += i
		after, doubled := strings.CutPrefix(text[end+1:], delimiter)
		if !doubled || version == "2.0" || text[0] == '$' || after == "" || after[0] == '$' || after[0] == k.delimiter {
			return strings.ReplaceAll(text[:end], delimiter+delimiter, delimiter), text[end:]
		}
	}
}

// cutValue also takes the delimiter that ends the value. One within it is doubled.
func (k *Keywords) cutValue(text string) (value, rest string) {
	delimiter, end := string([]byte{k.delimiter}), 0
	for end < len(text) && (text[end] != k.delimiter || strings.HasPrefix(text[end+1:], delimiter)) {
		if text[end] == k.delimiter {
			end++
		}
		end++
	}
	return strings.ReplaceAll(text[:end], delimiter+delimiter, delimiter), text[min(len(text), end+1):]
}

// addSupplement reads the supplemental TEXT. Some instruments keep an archive there instead, which is passed over.
func (k *Keywords) addSupplement(file *io.SectionReader, h header) error {
	s, err := k.span("STEXT")
	if err != nil || s.first == 0 || s.last <= s.first || s.first == h.text.first {
		return err
	}
	text, err := readSegment(file, "supplemental TEXT", s)
	if err != nil || strings.Contains(strings.TrimRight(text, "\x00"), "\x00") {
		return err
	}
	return k.parse(strings.TrimPrefix(text, string([]byte{k.delimiter})), h.version)
}
