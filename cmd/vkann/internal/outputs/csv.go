package outputs

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CSV is a table of results. An earlier one has the same header line, or one that matches the pattern of the command's other headers.
func CSV(header string, others ...*regexp.Regexp) Format {
	return csvFormat(header, func(first string, _ *bufio.Reader) origin {
		return earlierIf(first == header || slices.ContainsFunc(others, func(p *regexp.Regexp) bool { return p.MatchString(first) }))
	})
}

// WeightsCSV is a table whose header, unless isOwn knows it, may also be that of the user's own data.
func WeightsCSV(header string, isOwn func(header string) bool) Format {
	return csvFormat(header, func(first string, rows *bufio.Reader) origin {
		switch {
		case isOwn(first):
			return earlier
		case first != header:
			return foreign
		}
		return originOfNumbers(rows)
	})
}

func csvFormat(header string, recognize func(first string, rows *bufio.Reader) origin) Format {
	const sampleBytes = 1 << 20
	return Format{what: "CSV", extension: ".csv", recognize: func(old *io.SectionReader) origin {
		lines := bufio.NewReader(io.LimitReader(old, int64(len(header))+sampleBytes))
		first, err := lines.ReadString('\n')
		if err != nil {
			return foreign
		}
		return recognize(strings.TrimSuffix(first, "\n"), lines)
	}}
}

// originOfNumbers tells weights from measurements. Each weight is a float32 in its shortest spelling,
// which for about half of all computed values has 8 digits or more.
func originOfNumbers(rows *bufio.Reader) origin {
	cells, long := 0, 0
	for {
		line, err := rows.ReadString('\n')
		if err != nil {
			break
		}
		for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), ",") {
			value, err := strconv.ParseFloat(cell, 32)
			if err != nil || strconv.FormatFloat(value, 'g', -1, 32) != cell {
				return foreign
			}
			cells++
			if digits, _, _ := strings.Cut(cell, "e"); len(strings.TrimLeft(strings.Replace(digits, ".", "", 1), "-0")) >= 8 {
				long++
			}
		}
	}
	if 5*long > cells {
		return earlier
	}
	return uncertain
}
