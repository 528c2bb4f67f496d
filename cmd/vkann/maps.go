package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/base/filename"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/models"
)

// This file has the flags that finish a class map: its legend, its sieve and its areas.

// legendFile is what --legend names. Its entries are nil without the flag.
type legendFile struct {
	path    string
	entries []nets.LegendEntry
}

func (l *legendFile) addFlag(cmd *cobra.Command, remark string) {
	cmd.Flags().StringVar(&l.path, "legend", "", "give the classes of a map the codes and colours of a `FILE`: CSV of label,code,color"+remark)
}

func (a *app) readLegend(ctx context.Context, l *legendFile, o dataset.Options) (err error) {
	if l.path != "" {
		a.outputs.Protect(l.path)
		l.entries, err = dataset.ReadLegend(ctx, l.path, o)
	}
	return err
}

// applyTo gives the model itself if there is no legend.
func (l *legendFile) applyTo(model nets.Predictor) (nets.Predictor, error) {
	if l.path == "" {
		return model, nil
	}
	changed, err := models.WithLegend(model, l.entries)
	return changed, filename.Wrap(l.path, err)
}

func (p *prediction) addLegendFlag() { p.legend.addFlag(p.cmd, " (default: the model's)") }

func (p *prediction) addSieveFlag() {
	p.cmd.Flags().IntVar(&p.maps.Sieve, "sieve", 0, "in a class map, patches of under `N` pixels join their largest neighbour, as by gdal_sieve")
}

func (p *prediction) addAreasFlag() {
	p.cmd.Flags().BoolVar(&p.maps.Areas, "areas", false, "add each class's hectares, on the map and adjusted for its errors by the labelled pixels")
}
