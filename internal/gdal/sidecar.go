package gdal

import (
	"encoding/xml"
	"strings"
)

// These follow a raster's name in those of the files that GDAL reads with it.
const (
	// SidecarSuffix is for what the raster's format cannot hold, such as the names of its classes.
	SidecarSuffix   = ".aux.xml"
	OverviewsSuffix = ".ovr"
	MaskSuffix      = ".msk"
)

// sidecarElement is any element of a sidecar's XML.
type sidecarElement struct {
	XMLName  xml.Name
	Key      string           `xml:"key,attr"`
	Domain   string           `xml:"domain,attr"`
	Text     string           `xml:",chardata"`
	Children []sidecarElement `xml:",any"`
}

// SidecarContent lists what a sidecar says, a line for each value. It leaves out the layout, which differs between
// versions of GDAL, and what a GIS adds by merely opening the raster.
func SidecarContent(text []byte) ([]byte, error) {
	var root sidecarElement
	if err := xml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	return root.appendContent(nil), nil
}

func (e sidecarElement) appendContent(content []byte) []byte {
	if e.XMLName.Local == "Histograms" || strings.HasPrefix(e.Key, "STATISTICS_") || e.Domain == "IMAGE_STRUCTURE" || e.Domain == "Esri" {
		return content
	}
	if value := strings.TrimSpace(e.Text); value != "" {
		content = append(content, e.XMLName.Local+" "+e.Key+"="+value+"\n"...)
	}
	for _, child := range e.Children {
		content = child.appendContent(content)
	}
	return content
}
