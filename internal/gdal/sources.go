package gdal

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// remoteName matches a URL, a virtual file system that is not an archive on disk, and a dataset that is written out in place of a name.
	remoteName = regexp.MustCompile(`(?is)://|(^|[:,"{/])/vsi|<[a-z?].*>`)
	archive    = regexp.MustCompile(`^/vsi(zip|gzip|tar)/`)
	// subdataset matches a name such as NETCDF:"rain.nc":june, with the file.
	subdataset = regexp.MustCompile(`^\w\w+:(?:\d+:)?(?:"([^"]+)"|([^:"]+))`)
)

// CheckName refuses a name that GDAL would take for something other than a local file.
func CheckName(name string) error {
	if strings.HasPrefix(filepath.ToSlash(name), "/vsi") || strings.Contains(name, "://") {
		return errors.New("only local files are read, never the network or GDAL's /vsi names: fetch it first")
	}
	return nil
}

// localName is absolute, so that GDAL cannot take its start for a driver's prefix.
func localName(path string) (string, error) {
	name, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := CheckName(name); err != nil {
		return "", err
	}
	_, err = os.Stat(name)
	return name, err
}

// sideSuffixes are those of a raster's mask and overviews, which GDAL opens with any driver.
var sideSuffixes = []string{MaskSuffix, OverviewsSuffix, ".MSK", ".OVR"}

// checkSources follows a VRT to the files that it names, and refuses any that is not on disk. GDAL would
// fill the place of some that are missing with zeros. Found gathers the names: true for a file, and false for one that only GDAL can follow.
func checkSources(path string, found map[string]bool) error {
	if found[path] {
		return nil
	}
	found[path] = true
	sources, err := sourcesOf(path)
	if err != nil {
		return err
	}
	for _, suffix := range sideSuffixes {
		if _, err := os.Stat(path + suffix); err == nil {
			sources = append(sources, vrtSource{name: path + suffix})
		}
	}
	for _, source := range sources {
		file, err := source.locate(filepath.Dir(path))
		if archive.MatchString(source.name) || subdataset.MatchString(source.name) {
			found[source.name] = false
		}
		if err == nil && file != "" {
			err = checkSources(file, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkDrivers is for a file that GDAL will open by itself, when no list of drivers applies. A VRT in an archive is refused too, as checkSources cannot read it.
func checkDrivers(name string) error {
	names, refused := []string{name}, serviceDrivers
	if archive.MatchString(name) {
		refused = append(slices.Clone(refused), "VRT")
		for _, suffix := range sideSuffixes {
			names = append(names, name+suffix)
		}
	}
	for _, name := range names {
		if driver := identify(name, refused); driver != "" {
			return fmt.Errorf("%.200q is for GDAL's driver %s, which may use the network, and only local files are read: save it as a GeoTIFF first", name, driver)
		}
		dataset, err := openHandle(name, rasterFlag, rasterDrivers)
		if err != nil { // raw samples, or a fault that reading will report
			continue
		}
		err = checkOverviewFile(dataset)
		c.GDALClose(dataset)
		if err != nil {
			return err
		}
	}
	return nil
}

// checkOverviewFile refuses a raster whose metadata sends GDAL elsewhere than to the file beside it. A VRT that shrinks the raster has GDAL open that.
func checkOverviewFile(dataset handle) error {
	named := c.GDALGetMetadataItem(dataset, "OVERVIEW_FILE", "OVERVIEWS")
	if named == "" || named == ":::BASE:::"+filepath.Base(c.GDALGetDescription(dataset))+OverviewsSuffix {
		return nil
	}
	return fmt.Errorf("its metadata names %.200q for overviews, and only local files are read: remove OVERVIEW_FILE, or the %s file that has it", named, SidecarSuffix)
}

type vrtSource struct {
	name     string
	relative bool
	// unused marks a file that the VRT's own metadata names, as one from netCDF does its longitudes. It need not be there.
	unused bool
}

// locate finds the source's file. It gives no name for one in an archive.
func (s vrtSource) locate(folder string) (string, error) {
	name := archive.ReplaceAllString(s.name, "")
	if match := subdataset.FindStringSubmatch(name); match != nil {
		name = match[1] + match[2]
	}
	inArchive := archive.MatchString(s.name)
	if remoteName.MatchString(name) || strings.Contains(strings.ReplaceAll(s.name, `"://`, ""), "://") || // HDF5:"a.h5"://group is local
		inArchive && !archived.MatchString(name) {
		return "", errRemote(s.name)
	}
	if inArchive {
		return "", nil
	}
	if s.relative && !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	name, err := localName(name)
	if errors.Is(err, fs.ErrNotExist) && s.unused {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("it names %.200q, which is not a file here", s.name)
	}
	return name, nil
}

func errRemote(name string) error {
	return fmt.Errorf("it names %.200q, and only local files are read, never the network or GDAL's /vsi names: fetch or unpack that first", name)
}

// archived are the files that a VRT may name inside an archive.
var archived = regexp.MustCompile(`(?i)\.(tiff?|jp2)(\.gz)?$`)

// sourcesOf lists what a VRT names, and nothing for another file.
func sourcesOf(path string) (sources []vrtSource, _ error) {
	const headBytes = 1024                                                  // as much as GDAL looks at
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe must keep its bytes
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := bufio.NewReader(file)
	if head, _ := text.Peek(headBytes); !bytes.Contains(head, []byte("<VRTDataset")) {
		return nil, nil
	}
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var root vrtElement
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("the VRT is damaged: %s", err.Error())
	}
	return root.appendSources(nil, false)
}

// vrtElement is any element of a VRT.
type vrtElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr   `xml:",any,attr"`
	Text       string       `xml:",chardata"`
	Children   []vrtElement `xml:",any"`
}

var (
	// sourceKey matches the name of an element, an attribute or an item of metadata whose value is a file that GDAL opens.
	sourceKey = regexp.MustCompile(`(?i)^(Source(Filename|Dataset)|DEMPath|[XYZ]_DATASET|RPC_DEM|(SRC_|DST_)?GEOLOC_ARRAY|\w+_dataset_filename\w*)$`)
	// proseKey matches the elements and attributes in which a URL is mere text. GDAL fetches a reference system's only through its own client, which fails.
	proseKey = regexp.MustCompile(`(?i)^(Metadata|Description|\w*SRS|Projection|CategoryNames|GDALRasterAttributeTable|xmlns|\w*schemaLocation)$`)
)

// appendSources takes the names of files from an element and those within it. It refuses a remote name in any other
// place but prose too, since each release of GDAL has new ones. To GDAL, an attribute is as good as a child.
func (e vrtElement) appendSources(sources []vrtSource, inProse bool) (_ []vrtSource, err error) {
	attribute := func(name string) string {
		if i := slices.IndexFunc(e.Attributes, func(a xml.Attr) bool { return strings.EqualFold(a.Name.Local, name) }); i >= 0 {
			return e.Attributes[i].Value
		}
		return ""
	}
	inProse = inProse || proseKey.MatchString(e.XMLName.Local)
	own := xml.Attr{Name: e.XMLName, Value: strings.TrimSpace(e.Text)}
	for _, a := range e.Attributes { // GDAL takes an item's key from its first attribute, whatever that is called
		if sourceKey.MatchString(a.Value) {
			own.Name.Local = a.Value
		}
	}
	for _, value := range append(e.Attributes, own) {
		switch key := value.Name.Local; {
		case sourceKey.MatchString(key):
			sources = append(sources, vrtSource{name: value.Value, relative: attribute("relativeToVRT") != "" && attribute("relativeToVRT") != "0"})
		case !inProse && !proseKey.MatchString(key) && value.Name.Space != "xmlns" && remoteName.MatchString(value.Value):
			return nil, errRemote(value.Value)
		}
	}
	for _, child := range e.Children {
		before := len(sources)
		sources, err = child.appendSources(sources, inProse)
		if err != nil {
			return nil, err
		}
		for i := before; i < len(sources); i++ {
			sources[i].unused = e.XMLName.Local == "VRTDataset" && child.XMLName.Local == "Metadata"
		}
	}
	return sources, nil
}

// Sources lists a file and, for a VRT, those that it is made of, as far as they can be found. It does not load GDAL.
func Sources(path string) []string {
	found := map[string]bool{}
	_ = checkSources(path, found) // opening reports it
	maps.DeleteFunc(found, func(_ string, isFile bool) bool { return !isFile })
	return slices.Collect(maps.Keys(found))
}
