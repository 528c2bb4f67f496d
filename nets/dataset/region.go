package dataset

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/gdal"
	"github.com/vkann/vkann/nets/dataset/internal/regions"
	"github.com/vkann/vkann/nets/message"
)

// Region is a part of the ground: under a file's polygons, or where a raster of one band has certain values. Either may be on any grid.
type Region struct {
	Path string
	// Values are the raster's that count. Nil stands for any but 0 and no data.
	Values []float64
}

// ParseRegion reads FILE or FILE=V,V. The name of a file that is there wins over any = in it.
func ParseRegion(text string) (Region, error) {
	at := strings.LastIndex(text, "=")
	if _, err := os.Stat(text); err == nil || at < 0 {
		return Region{Path: text}, nil
	}
	region := Region{Path: text[:at]}
	for item := range strings.SplitSeq(text[at+1:], ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
		if err != nil {
			return region, fmt.Errorf("%.80q: want a file, or a raster and its values, such as clouds.tif=3,8,9", text)
		}
		region.Values = append(region.Values, value)
	}
	return region, nil
}

func (o Options) hasRegions() bool { return len(o.Exclude) > 0 || o.Within.Path != "" }

// regions lists those of Exclude, and then any of Within.
func (o Options) regions() []Region {
	if o.Within.Path == "" {
		return o.Exclude
	}
	return append(slices.Clip(o.Exclude), o.Within)
}

// openRegions lays them all on a scene's grid. One that misses the scene is taken for a wrong file, unless there are other scenes for it.
func (in *input) openRegions(grid gdal.Grid) (*regions.Filter, error) {
	filter := &regions.Filter{Grid: grid}
	for i, region := range in.options.regions() {
		err := filter.Add(regions.Region(region), i == len(in.options.Exclude))
		switch {
		case errors.Is(err, gdal.ErrElsewhere) && !in.alone:
			in.log.Note("region-outside", region.Path, "it lies wholly outside %s", filename.Display(in.path))
		case errors.Is(err, gdal.ErrElsewhere) && in.log.Allows("region-outside"):
		case errors.Is(err, gdal.ErrElsewhere):
			filter.Close()
			return nil, message.New("%s: %w; check its reference system, or give %s", filename.Display(region.Path), err, message.Set("Options.Allow", "region-outside"))
		case err != nil:
			filter.Close()
			return nil, filename.Wrap(region.Path, err)
		}
	}
	return filter, nil
}
