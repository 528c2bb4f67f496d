package gdal

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// noRaster matches the members of a zip that GDAL is not asked about: side files, tables, shapes and documents.
	noRaster = regexp.MustCompile(`(?i)(^|/)(__MACOSX/|\.)|/$|\.(ovr|msk|aux|rrd|hdr|xml|prj|(tf|jg|pg)w|wld|[ct]sv|txt|json|md|pdf|html?|shp|shx|dbf|cpg)$`)
	preview  = regexp.MustCompile(`(?i)\.(png|jpe?g|gif)$`)
)

// ZipMembers lists the files in a zip that may be rasters. It is nil for any other file, and for an Office document. It does not load GDAL.
func ZipMembers(file string) (names []string) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil
	}
	defer archive.Close()
	for _, member := range archive.File {
		if member.Name == "[Content_Types].xml" || member.Name == "mimetype" {
			return nil
		}
		if !noRaster.MatchString(member.Name) {
			names = append(names, member.Name)
		}
	}
	return names
}

// unpackedName gives GDAL's name for the one raster in a zip or a gzip file. A picture beside another raster is its preview. Any other file keeps its name.
func unpackedName(name string) (string, error) {
	if strings.EqualFold(filepath.Ext(name), ".gz") && identify(name, rasterDrivers) == "" {
		return "/vsigzip/" + name, nil
	}
	inside := func(member string) string { return "/vsizip/{" + name + "}/" + member }
	rasters := slices.DeleteFunc(ZipMembers(name), func(member string) bool { return identify(inside(member), rasterDrivers) == "" })
	if others := slices.DeleteFunc(slices.Clone(rasters), preview.MatchString); len(others) > 0 {
		rasters = others
	}
	switch len(rasters) {
	case 0:
		return name, nil
	case 1:
		return inside(rasters[0]), nil
	}
	return "", fmt.Errorf("it holds %d rasters, such as %.80q and %.80q; unpack it, and name those that you mean", len(rasters), rasters[0], rasters[1])
}
