package dataset_test

import (
	"strings"
	"testing"

	"github.com/vkann/vkann/internal/base/expect"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

func TestALegendIsReadAsItIsSaved(t *testing.T) {
	read := func(text string) ([]nets.LegendEntry, error) {
		return dataset.ReadLegend(t.Context(), "-", dataset.Options{Stdin: strings.NewReader(text)})
	}
	want := []nets.LegendEntry{{Label: "forest", Code: new(41), Color: "#228b22"}, {Label: "open water", Code: new(0)}}
	for _, text := range []string{
		"label,code,color\nforest,41,#228b22\nopen water,0,\n",
		"\ufeffLand cover\r\n\r\nColour;Note;CODE;Label\r\nForestGreen;old;41.0; forest\r\n;;;\r\n;;0;open  water\r\n",
		"color,label,code\n#228B22,forest,41\n,open water,0\n",
	} {
		expect.Equal(t, expect.Must(read(text)), want)
	}
	expect.Equal(t, expect.Must(read("label,color\nNA,#f00\nsea,0000ff\n")), []nets.LegendEntry{{Label: "NA", Color: "#ff0000"}, {Label: "sea", Color: "#0000ff"}})
	for text, want := range map[string]string{
		"label,code\na,1\nb,1.5\n": `line 3: "1.5" is no code`, "label,color\na,red\nb,#12345\n": `line 3: "#12345" is no colour`, "name,rgb\na,red\n": "needs the columns label,code,color",
		"label,code\na,1\nb,1\n": `"a" and "b" both have the code 1`, "label,code\na,1\na,2\n": `has "a" twice`, "label,code\nfor\xeat,1\n": "Options.Encoding",
	} {
		_, err := read(text)
		expect.Refused(t, err, want)
	}
}
