package gdal

import "unsafe"

// handle points to C's memory.
type handle = uintptr

// Values of CPLErr and GDALRWFlag.
const (
	warning, failure = 2, 3
	readFlag         = 0
	writeFlag        = 1
)

// controlPoint is GDAL_GCP.
type controlPoint struct {
	id, info *byte
	place    [5]float64
}

// c has the C functions, each under its own name.
//
//nolint:revive // some of C's names have underscores
var c struct {
	GDALVersionInfo               func(request string) string
	GDALSetCacheMax64             func(bytes int64)
	GDALGetCacheUsed64            func() int64
	CPLSetThreadLocalConfigOption func(key, value string)
	CPLPushErrorHandler           func(callback uintptr)
	VSIFree                       func(memory unsafe.Pointer)
	CPLSetConfigOption            func(key, value string)
	CPLGetConfigOption            func(key, fallback string) string
	CPLTestBoolean                func(value string) int32
	CPLSetErrorHandler            func(callback uintptr) uintptr
	CPLErrorReset                 func()
	CPLGetLastErrorType           func() int32
	CPLGetLastErrorMsg            func() string
	CPLStrdup                     func(text string) handle
	VSICalloc                     func(count, size uintptr) unsafe.Pointer
	CSLAddString                  func(list handle, item string) handle
	CSLCount                      func(list handle) int32
	CSLGetField                   func(list handle, index int32) string
	CSLDestroy                    func(list handle)

	GDALAllRegister                         func()
	GDALGetDriverCount                      func() int32
	GDALGetDriver                           func(index int32) handle
	GDALGetDriverByName                     func(name string) handle
	GDALGetDriverShortName                  func(driver handle) string
	GDALDeregisterDriver                    func(driver handle)
	GDALIdentifyDriverEx                    func(name string, flags uint32, drivers, siblings handle) handle
	CPLHTTPSetFetchCallback                 func(callback uintptr, data handle)
	CPLHTTPPushFetchCallback                func(callback uintptr, data handle) int32
	VSIGetFileSystemsPrefixes               func() handle
	VSIAllocFilesystemPluginCallbacksStruct func() *fileCallbacks
	VSIInstallPluginHandler                 func(prefix handle, callbacks *fileCallbacks) int32
	VSIFileFromMemBuffer                    func(name string, data unsafe.Pointer, size uint64, takeOwnership int32) handle
	VSIFCloseL                              func(file handle) int32
	VSIUnlink                               func(name string) int32

	GDALOpenEx           func(name string, flags uint32, drivers, options, siblings handle) handle
	GDALCreate           func(driver handle, name string, width, height, bands int32, sample Type, options handle) handle
	GDALClose            func(dataset handle)
	GDALFlushCache       func(dataset handle)
	GDALGetDescription   func(object handle) string
	GDALGetDatasetDriver func(dataset handle) handle
	GDALGetFileList      func(dataset handle) handle
	GDALGetRasterXSize   func(dataset handle) int32
	GDALGetRasterYSize   func(dataset handle) int32
	GDALGetRasterCount   func(dataset handle) int32
	GDALGetRasterBand    func(dataset handle, number int32) handle
	GDALGetMetadata      func(object handle, domain string) handle
	GDALSetMetadata      func(object, list handle, domain string) int32
	GDALGetMetadataItem  func(object handle, key, domain string) string
	GDALSetMetadataItem  func(object handle, key, value, domain string) int32
	GDALSetDescription   func(object handle, text string)
	GDALDatasetRasterIO  func(dataset handle, flag, x, y, width, height int32, buffer unsafe.Pointer, bufferWidth, bufferHeight int32,
		sample Type, bandCount int32, bands *int32, pixelSpace, lineSpace, bandSpace int32) int32

	GDALGetGeoTransform  func(dataset handle, transform *[6]float64) int32
	GDALSetGeoTransform  func(dataset handle, transform *[6]float64) int32
	GDALInvGeoTransform  func(transform, inverse *[6]float64) int32
	GDALGetProjectionRef func(dataset handle) string
	GDALSetProjection    func(dataset handle, wkt string) int32
	GDALGetGCPCount      func(dataset handle) int32
	GDALGetGCPs          func(dataset handle) *controlPoint
	GDALGetGCPProjection func(dataset handle) string
	GDALSetGCPs          func(dataset handle, count int32, points *controlPoint, wkt string) int32

	GDALGetRasterDataType            func(band handle) Type
	GDALGetDataTypeSizeBytes         func(sample Type) int32
	GDALGetBlockSize                 func(band handle, width, height *int32)
	GDALGetRasterColorInterpretation func(band handle) Role
	GDALGetRasterNoDataValue         func(band handle, isSet *int32) float64
	GDALSetRasterNoDataValue         func(band handle, value float64) int32
	GDALGetRasterScale               func(band handle, isSet *int32) float64
	GDALGetRasterOffset              func(band handle, isSet *int32) float64
	GDALGetMaskFlags                 func(band handle) int32
	GDALGetMaskBand                  func(band handle) handle
	GDALReadBlock                    func(band handle, column, row int32, data unsafe.Pointer) int32
	GDALWriteBlock                   func(band handle, column, row int32, data unsafe.Pointer) int32
	GDALRasterIO                     func(band handle, flag, x, y, width, height int32, buffer unsafe.Pointer, bufferWidth, bufferHeight int32,
		sample Type, pixelSpace, lineSpace int32) int32

	GDALTranslateOptionsNew  func(arguments, unused handle) handle
	GDALTranslateOptionsFree func(options handle)
	GDALTranslate            func(name string, source, options handle, usageError *int32) handle
	GDALWarpAppOptionsNew    func(arguments, unused handle) handle
	GDALWarpAppOptionsFree   func(options handle)
	GDALWarp                 func(name string, target handle, count int32, sources *handle, options handle, usageError *int32) handle
	GDALSieveFilter          func(source, mask, target handle, leastPixels, connectedness int32, options, progress, progressData handle) int32

	GDALGetRasterColorTable         func(band handle) handle
	GDALSetRasterColorTable         func(band, table handle) int32
	GDALCreateColorTable            func(interpretation int32) handle
	GDALDestroyColorTable           func(table handle)
	GDALGetColorEntryCount          func(table handle) int32
	GDALGetColorEntry               func(table handle, index int32) *[4]int16
	GDALSetColorEntry               func(table handle, index int32, entry *[4]int16)
	GDALGetRasterCategoryNames      func(band handle) handle
	GDALSetRasterCategoryNames      func(band, list handle) int32
	GDALCreateRasterAttributeTable  func() handle
	GDALDestroyRasterAttributeTable func(table handle)
	GDALRATCreateColumn             func(table handle, name string, kind, usage int32) int32
	GDALRATSetValueAsString         func(table handle, row, column int32, value string)
	GDALGetDefaultRAT               func(band handle) handle
	GDALSetDefaultRAT               func(band, table handle) int32

	OSRNewSpatialReference             func(wkt string) handle
	OSRRelease                         func(system handle)
	OSRSetAxisMappingStrategy          func(system handle, strategy int32)
	OSRIsSame                          func(a, b handle) int32
	OSRExportToWktEx                   func(system handle, wkt **byte, options handle) int32
	OSRIsGeographic                    func(system handle) int32
	OSRIsProjected                     func(system handle) int32
	OSRCloneGeogCS                     func(system handle) handle
	OSRGetLinearUnits                  func(system, name handle) float64
	OSRGetAngularUnits                 func(system, name handle) float64
	OSRGetSemiMajor                    func(system, failed handle) float64
	OSRGetSemiMinor                    func(system, failed handle) float64
	OCTTransformEx                     func(transformation handle, count int32, x, y, z *float64, succeeded *int32) int32
	OSRGetName                         func(system handle) string
	OCTNewCoordinateTransformation     func(from, to handle) handle
	OCTDestroyCoordinateTransformation func(transformation handle)

	GDALDatasetGetLayerCount     func(dataset handle) int32
	GDALDatasetGetLayer          func(dataset handle, index int32) handle
	OGR_L_GetGeomType            func(layer handle) int32
	OGR_L_GetName                func(layer handle) string
	OGR_L_GetLayerDefn           func(layer handle) handle
	OGR_L_GetSpatialRef          func(layer handle) handle
	OGR_L_GetNextFeature         func(layer handle) handle
	OGR_FD_GetFieldCount         func(definition handle) int32
	OGR_FD_GetFieldDefn          func(definition handle, index int32) handle
	OGR_FD_GetFieldIndex         func(definition handle, name string) int32
	OGR_Fld_GetNameRef           func(field handle) string
	OGR_Fld_GetType              func(field handle) int32
	OGR_F_IsFieldSetAndNotNull   func(feature handle, field int32) int32
	OGR_F_GetFieldAsString       func(feature handle, field int32) string
	OGR_F_GetFieldAsDouble       func(feature handle, field int32) float64
	OGR_F_StealGeometry          func(feature handle) handle
	OGR_F_Destroy                func(feature handle)
	OGR_G_Area                   func(geometry handle) float64
	OGR_G_IsEmpty                func(geometry handle) int32
	OGR_G_GetLinearGeometry      func(geometry handle, stepDegrees float64, options handle) handle
	OGR_G_Transform              func(geometry, transformation handle) int32
	OGR_G_GetEnvelope            func(geometry handle, leftRightBottomTop *[4]float64)
	OGR_G_GetGeometryName        func(geometry handle) string
	OGR_G_GetGeometryCount       func(geometry handle) int32
	OGR_G_GetGeometryRef         func(geometry handle, part int32) handle
	OGR_G_CreateGeometryFromJson func(text string) handle
	OGR_G_Intersects             func(a, b handle) int32
	OGR_G_Clone                  func(geometry handle) handle
	OGR_G_DestroyGeometry        func(geometry handle)
	GDALRasterizeGeometries      func(dataset handle, bandCount int32, bands *int32, count int32, geometries *handle,
		transformer, transformerData handle, values *float64, options, progress, progressData handle) int32
}
