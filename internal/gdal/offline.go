package gdal

import (
	"slices"
	"strings"
	"sync"

	"github.com/vkann/vkann/internal/dl"
)

// GDAL reaches the network through drivers for services, its /vsi file systems, its HTTP client, and libraries such as netCDF's
// that take a URL for a name. This file closes the first three for our own calls alone, and sources.go keeps URLs from the last.

// serviceDrivers are the raster drivers that talk to a server, or that open other datasets by names which checkSources cannot see.
var serviceDrivers = strings.Fields(`DAAS DODS EEDAI GeoRaster HTTP JPIPKAK NGW OGCAPI PLMOSAIC PLSCENES PostGISRaster RDA STACIT STACTA
	TileDB WCS WMS WMTS   DERIVED GDALG GTI KMLSUPEROVERLAY MAP MRF PRF`)

// A file is opened only by the drivers of one of these lists. Loading GDAL fills the first.
var (
	rasterDrivers []string
	vectorDrivers = []string{"GeoJSON", "GeoJSONSeq", "GPKG", "ESRI Shapefile", "FlatGeobuf", "OpenFileGDB", "KML", "Memory"}
)

func allowedRasterDrivers() (names []string) {
	for i := range c.GDALGetDriverCount() {
		driver := c.GDALGetDriver(i)
		name := c.GDALGetDriverShortName(driver)
		if c.GDALGetMetadataItem(driver, "DCAP_RASTER", "") != "" && !slices.Contains(serviceDrivers, name) {
			names = append(names, name)
		}
	}
	return names
}

// settings are GDAL's options for our calls.
var settings = map[string]string{
	"GDAL_ERROR_ON_LIBJPEG_WARNING":  "TRUE", // or a cut file would end in grey
	"GTIFF_WRITE_RAT_TO_PAM":         "YES",  // where a GIS with an older GDAL looks for the attribute table
	"GDAL_VRT_ENABLE_PYTHON":         "NO",
	"CPL_VSIL_CURL_ALLOWED_FILENAME": "none", // which is no URL
}

var (
	// keepMessage is an error handler that prints nothing: lastError fetches the message.
	keepMessage = sync.OnceValue(func() uintptr { return dl.Callback(func(_, _, _ uintptr) uintptr { return 0 }) })
	// failFetch answers any request with a CPLHTTPResult that has only a failed status.
	failFetch = sync.OnceValue(func() uintptr {
		return dl.Callback(func(_, _, _, _, _, _, _ uintptr) uintptr {
			const resultBytes, unsupportedProtocol = 256, 1
			result := c.VSICalloc(1, resultBytes)
			*(*int32)(result) = unsupportedProtocol
			return uintptr(result)
		})
	})
)

// guardThread sets only what GDAL keeps by thread.
func guardThread() {
	c.CPLPushErrorHandler(keepMessage())
	c.CPLHTTPPushFetchCallback(failFetch(), 0)
	for key, value := range settings {
		c.CPLSetThreadLocalConfigOption(key, value)
	}
}
