package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/nets"
)

var errTooMuchToLoad = fmt.Errorf("the training data passes the limit of %d values", limits.TrainingValues)

// Load reads all of the inputs that [Open] would stream. Skipped rows and transparent pixels are left out.
func Load(ctx context.Context, paths []string, options Options) (nets.Data, Report, error) {
	r, err := Open(paths, options)
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	defer r.Close()
	r.loading = true
	data, err := r.readAll(ctx)
	if err == nil && options.Missing == Mean && options.Model == nil {
		err = r.fillWithOwnMeans(data.Matrix)
	}
	if err == nil && len(options.Masks) > 0 && options.Model == nil {
		err = r.checkPainted(data.Labels)
	}
	if err != nil {
		return nets.Data{}, Report{}, err
	}
	if options.Model == nil {
		dropNeedlessRemainders(&data.Matrix)
	}
	if (data.Schema.Pattern == nets.Pixel || data.Schema.Pattern == nets.Image) && options.Model == nil {
		data.Scale = r.pixelScale(data.Values)
	}
	r.report.Notes = append(r.report.Notes, lookAlikes(data.Labels)...)
	return data, r.report, nil
}

func (r *Reader) readAll(ctx context.Context) (data nets.Data, err error) {
	var parts []nets.Matrix
	for {
		batch, err := r.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return data, err
		}
		name := filename.Display(r.files[batch.File].path)
		if data.Rows > 0 && (batch.Labels == nil) != (data.Labels == nil) {
			return data, fmt.Errorf("%s: only some of the inputs have labels", name)
		}
		data.Rows += batch.Rows
		if data.Rows > limits.TrainingValues/batch.Cols {
			return data, fmt.Errorf("%s: %w", name, errTooMuchToLoad)
		}
		parts, data.Labels = append(parts, batch.Matrix), append(data.Labels, batch.Labels...)
	}
	if data.Rows == 0 {
		return data, filename.Wrap(r.files[0].path, errors.New("no data is left: every row is skipped or transparent"))
	}
	data.Matrix, data.Schema = concat(parts), r.schema
	data.Schema.NoData = r.options.NoData
	return data, nil
}

// pixelScale is 0 to 255, but for an array whose values are plainly on another scale.
func (r *Reader) pixelScale(values []float32) nets.Scale {
	pixels := nets.Scale{Method: nets.Range, High: 255}
	if r.sawPicture {
		return pixels
	}
	fractional := slices.ContainsFunc(values, func(v float32) bool { return float64(v) != math.Trunc(float64(v)) })
	if least, greatest := slices.Min(values), slices.Max(values); least < 0 || greatest > 255 || greatest <= 1 && fractional {
		return nets.Scale{}
	}
	return pixels
}
