package geotiff

import (
	"bytes"
	"encoding/xml"
	"fmt"

	"github.com/vkann/vkann/internal/base/colors"
)

// Style gives the text of a QGIS style that lists the map's classes, or nil for a file without any. QGIS takes it from a file
// with the map's name and .qml for its extension. Without one, QGIS 3.22 lists every entry of a TIFF's palette, used or not.
func (w *Writer) Style() []byte {
	if w.classes == nil {
		return nil
	}
	var style bytes.Buffer
	style.WriteString(`<!DOCTYPE qgis>
<qgis version="3.16.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="paletted" band="1" opacity="1" alphaBand="-1">
      <colorPalette>
`)
	for _, class := range w.classes {
		fmt.Fprintf(&style, `        <paletteEntry value="%d" color="%s" alpha="255" label="`, class.Code, colors.Hex(class.Color))
		_ = xml.EscapeText(&style, []byte(class.Name)) // a buffer takes all
		style.WriteString("\"/>\n")
	}
	style.WriteString("      </colorPalette>\n    </rasterrenderer>\n  </pipe>\n</qgis>\n")
	return style.Bytes()
}
