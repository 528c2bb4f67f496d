package gdal

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkann/vkann/internal/dl"
)

// GDAL reaches the network in five ways, and each is closed: drivers for services, the /vsi file systems, its HTTP
// client, PROJ's grids, and libraries such as netCDF's that take a URL for a name, which checkSources keeps from them.

// serviceDrivers are the raster drivers that talk to a server, or that open other datasets by names which checkSources cannot see.
var serviceDrivers = strings.Fields(`DAAS DODS EEDAI GeoRaster HTTP JPIPKAK NGW OGCAPI PLMOSAIC PLSCENES PostGISRaster RDA STACIT STACTA
	TileDB WCS WMS WMTS   DERIVED GDALG GTI KMLSUPEROVERLAY MAP MRF PRF`)

// vectorDrivers are the only ones kept of those that read no raster.
var vectorDrivers = []string{"GeoJSON", "GeoJSONSeq", "GPKG", "ESRI Shapefile", "FlatGeobuf", "OpenFileGDB", "KML", "Memory"}

// localFileSystems lead to memory, or into a file that is opened through the same table.
var localFileSystems = []string{"/vsimem/", "/vsisubfile/", "/vsigzip/", "/vsizip/", "/vsitar/"}

// fileCallbacks is the start of VSIFilesystemPluginCallbacksStruct.
type fileCallbacks struct {
	_, stat uintptr
	_       [5]uintptr // unlink, rename, mkdir, rmdir and read_dir
	open    uintptr
}

func goOffline() error {
	for i := c.GDALGetDriverCount() - 1; i >= 0; i-- {
		driver := c.GDALGetDriver(i)
		name, raster := c.GDALGetDriverShortName(driver), c.GDALGetMetadataItem(driver, "DCAP_RASTER", "") != ""
		if slices.Contains(serviceDrivers, name) || !raster && !slices.Contains(vectorDrivers, name) {
			c.GDALDeregisterDriver(driver)
		}
	}
	c.OSRSetPROJEnableNetwork(0)
	c.CPLHTTPSetFetchCallback(dl.Callback(failFetch), 0)

	nothing := c.VSIAllocFilesystemPluginCallbacksStruct()
	nothing.stat = dl.Callback(func(_, _, _, _ uintptr) uintptr { return math.MaxUint32 }) // −1 as an int
	nothing.open = dl.Callback(func(_, _, _ uintptr) uintptr { return 0 })
	prefixes := c.VSIGetFileSystemsPrefixes()
	defer c.CSLDestroy(prefixes)
	for _, prefix := range append(listItems(prefixes), "/vsicurl?") { // which the list leaves out
		if !slices.Contains(localFileSystems, prefix) && c.VSIInstallPluginHandler(c.CPLStrdup(prefix), nothing) != 0 {
			return fmt.Errorf("GDAL's %s cannot be switched off", prefix)
		}
	}
	return nil
}

// failFetch answers any request with a CPLHTTPResult that has only a failed status.
func failFetch(_, _, _, _, _, _, _ uintptr) uintptr {
	const resultBytes, unsupportedProtocol = 256, 1
	result := c.VSICalloc(1, resultBytes)
	*(*int32)(result) = unsupportedProtocol
	return uintptr(result)
}
