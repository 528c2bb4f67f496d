package colors

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"image/color"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// landCover has shades that a reader of maps expects for the commonest words.
var landCover = map[string]string{
	"water": "#3b7dd8", "lake": "#6fb1ea", "river": "#2fa4d9", "sea": "#1f4e9c", "ocean": "#163a78", "wetland": "#46b3a5", "mangrove": "#12806f",
	"forest": "#1e7a3c", "woodland": "#5b9a48", "wood": "#3f8f3a", "trees": "#2c6630", "vegetation": "#59b85c",
	"shrub": "#77853a", "shrubland": "#8f9a3a", "scrub": "#b5a642",
	"grass": "#8ccf5a", "grassland": "#a8d46b", "herbaceous": "#b9e08a", "pasture": "#d3e36f",
	"crop": "#f7e27c", "crops": "#f0cf4a", "cropland": "#e2c02c", "agriculture": "#eab53c",
	"urban": "#e0525c", "developed": "#c92f2a", "town": "#d6403a", "built-up": "#e8683a", "building": "#a8323e", "road": "#5f6368",
	"bare": "#c4a98a", "barren": "#b39b7d", "soil": "#9c7248", "sand": "#eedfb0", "sediment": "#d9c3a0", "rock": "#96918a",
	"snow": "#e4f1f7", "ice": "#b5e3ee", "cloud": "#d4d4dc", "shadow": "#3a3a46",
}

// OfLabels gives each class a colour that follows from its label alone, so that it is the same in every model. A painted class
// has its own, a common word for land cover its usual one, and the classes 1, 2, 3 and so on those of [Classes].
func OfLabels(labels []string) []color.NRGBA {
	return distinct(len(labels), func(i int) [3]float64 {
		label := strings.ToLower(labels[i])
		if usual, known := landCover[label]; known {
			label = usual
		}
		if c, is := Parse(label); is && label[0] == '#' {
			return [3]float64{float64(c.R) / 255, float64(c.G) / 255, float64(c.B) / 255}
		}
		if number, err := strconv.ParseFloat(label, 64); err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<30 {
			return inSequence(int(number) - 1)
		}
		return inSequence(int(crc32.ChecksumIEEE([]byte(labels[i])) >> 12))
	})
}

// Parse reads #rrggbb, rrggbb, #rgb or one of CSS's names, in any case.
func Parse(text string) (_ color.NRGBA, is bool) {
	if named, known := colornames.Map[strings.ToLower(strings.ReplaceAll(text, " ", ""))]; known {
		return color.NRGBA(named), true
	}
	digits, marked := strings.CutPrefix(text, "#")
	if marked && len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := hex.DecodeString(digits)
	if err != nil || len(rgb) != 3 {
		return color.NRGBA{}, false
	}
	return color.NRGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 255}, true
}

// Hex spells a colour as #rrggbb.
func Hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
