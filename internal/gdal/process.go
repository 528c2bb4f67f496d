package gdal

import (
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"

	"github.com/vkann/vkann/internal/dl"
)

var ownsProcess atomic.Bool

// OwnProcess says that nothing else in the process uses GDAL or libcurl. Loading GDAL then bounds its cache, and removes its ways to
// the network altogether, whatever name a file may lead it to. Only a command may call it, and before [Load].
func OwnProcess() { ownsProcess.Store(true) }

// cacheBytes holds one tile of 1024² × 13 × 16 bits. GDAL's own limit is a twentieth of the machine's memory.
const cacheBytes = 32 << 20

// localFileSystems lead to memory, or into a file that is opened through the same table.
var localFileSystems = []string{"/vsimem/", "/vsisubfile/", "/vsigzip/", "/vsizip/", "/vsitar/"}

// offlineEnvironment is for the libraries that GDAL calls. libcurl gives up a request, before any connection, if it does not know the proxy's scheme.
var offlineEnvironment = map[string]string{
	"PROJ_NETWORK": "OFF", "no_proxy": "", "NO_PROXY": "", "all_proxy": noProxy, "http_proxy": noProxy, "https_proxy": noProxy,
}

const noProxy = "offline://vkann"

// fileCallbacks is the start of VSIFilesystemPluginCallbacksStruct.
type fileCallbacks struct {
	_, stat uintptr
	_       [5]uintptr // unlink, rename, mkdir, rmdir and read_dir
	open    uintptr
}

// configureProcess also covers the threads that GDAL starts itself.
func configureProcess() error {
	c.CPLSetErrorHandler(keepMessage())
	c.CPLHTTPSetFetchCallback(failFetch(), 0)
	for key, value := range settings {
		c.CPLSetConfigOption(key, value)
	}
	if os.Getenv("GDAL_CACHEMAX") == "" {
		c.GDALSetCacheMax64(cacheBytes)
	}
	for name, value := range offlineEnvironment {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	for i := c.GDALGetDriverCount() - 1; i >= 0; i-- {
		driver := c.GDALGetDriver(i)
		if name := c.GDALGetDriverShortName(driver); !slices.Contains(rasterDrivers, name) && !slices.Contains(vectorDrivers, name) {
			c.GDALDeregisterDriver(driver)
		}
	}
	return removeRemoteFileSystems()
}

func removeRemoteFileSystems() error {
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

// trimCache follows a read. Where the cache's limit is not ours to set, it drops this dataset's own blocks instead.
// A block that fills the cache by itself is read in parts, and must stay.
func (d *Dataset) trimCache() {
	blockBytes := int64(d.Block.X) * int64(d.Block.Y) * int64(len(d.Bands)) * int64(c.GDALGetDataTypeSizeBytes(d.Bands[0].Type))
	if !ownsProcess.Load() && os.Getenv("GDAL_CACHEMAX") == "" && blockBytes < cacheBytes && c.GDALGetCacheUsed64() > 2*cacheBytes {
		c.GDALFlushCache(d.handle)
	}
}
