package gdal

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// remoteName matches a URL, a virtual file system that is not an archive on disk, and a dataset that is written out in place of a name.
	remoteName = regexp.MustCompile(`(?i)://|(^|[:,"{/])/vsi|<`)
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

// checkSources follows a VRT to the files that it names, and refuses any that is not on disk. GDAL would
// fill the place of some that are missing with zeros. Found gathers the names.
func checkSources(path string, found map[string]bool) error {
	if found[path] {
		return nil
	}
	found[path] = true
	sources, err := sourcesOf(path)
	if err != nil {
		return err
	}
	for _, suffix := range []string{".msk", ".ovr", ".MSK", ".OVR"} { // GDAL opens a mask and overviews with any driver
		if _, err := os.Stat(path + suffix); err == nil {
			sources = append(sources, vrtSource{name: path + suffix})
		}
	}
	for _, source := range sources {
		file, err := source.locate(filepath.Dir(path))
		if err == nil && file != "" {
			err = checkSources(file, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type vrtSource struct {
	name     string
	relative bool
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
		return "", fmt.Errorf("it names %.200q, and only local files are read, never the network or GDAL's /vsi names: fetch or unpack that first", s.name)
	}
	if inArchive {
		return "", nil
	}
	if s.relative && !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	name, err := localName(name)
	if err != nil {
		return "", fmt.Errorf("it names %.200q, which is not a file here", s.name)
	}
	return name, nil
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
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return sources, nil
		}
		if start, ok := token.(xml.StartElement); ok {
			sources, err = appendSources(sources, decoder, start)
		}
		if err != nil {
			return nil, fmt.Errorf("the VRT is damaged: %s", err.Error())
		}
	}
}

var sourceKey = regexp.MustCompile(`(?i)^(Source(Filename|Dataset)|DEMPath)$`)

// appendSources takes an element's name of a file. To GDAL, an attribute is as good as a child.
func appendSources(sources []vrtSource, decoder *xml.Decoder, start xml.StartElement) ([]vrtSource, error) {
	var source vrtSource
	for _, attribute := range start.Attr {
		if sourceKey.MatchString(attribute.Name.Local) {
			sources = append(sources, vrtSource{name: attribute.Value})
		}
		source.relative = source.relative || strings.EqualFold(attribute.Name.Local, "relativeToVRT") && attribute.Value != "0"
	}
	if !sourceKey.MatchString(start.Name.Local) {
		return sources, nil
	}
	err := decoder.DecodeElement(&source.name, &start)
	source.name = strings.TrimSpace(source.name)
	return append(sources, source), err
}

// Sources lists a file and, for a VRT, those that it is made of, as far as they can be found. It does not load GDAL.
func Sources(path string) []string {
	found := map[string]bool{}
	_ = checkSources(path, found) // opening reports it
	return slices.Collect(maps.Keys(found))
}
