package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset/internal/batch"
	"github.com/vkann/vkann/nets/dataset/internal/columns"
	"github.com/vkann/vkann/nets/dataset/internal/table"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/transform"
)

// Domains gathers the values that lie outside the domains of their columns' transforms. Ranks add theirs together.
type Domains struct {
	// Refused is by feature and, counting on from the features, by target.
	Refused map[int]*RefusedValues

	features      *columns.Features
	rules         []transform.Rule
	targets       []string
	learnsTargets bool
	transforms    *model.Transforms // nil until the first input has given the columns
}

// RefusedValues describes those of one column.
type RefusedValues struct {
	Rows
	Transform              transform.Transform
	First, Least, Greatest float64
}

// NewDomains takes the transforms of the features' model or, without one, those that the rules will give.
// Targets names them until a table does.
func NewDomains(f *columns.Features, rules []transform.Rule, targets []string, learnsTargets bool) *Domains {
	d := &Domains{Refused: map[int]*RefusedValues{}, features: f, rules: rules, targets: targets, learnsTargets: learnsTargets}
	if f.Schema.Targets != nil {
		d.targets = f.Schema.Targets
	}
	if f.Model != nil {
		d.transforms = new(model.TransformsOf(f.Schema))
	}
	return d
}

// Resolve finds the columns that the rules name, once the features are known.
func (d *Domains) Resolve() (err error) {
	if d.transforms != nil {
		return nil
	}
	schema := d.features.Schema
	if schema.Targets == nil {
		schema.Targets = d.targets
	}
	d.targets, d.transforms = schema.Targets, new(model.Transforms)
	*d.transforms, err = model.ResolveTransforms(d.rules, schema, d.features.Count)
	return err
}

// Add takes a batch that still holds all of its rows, and passes over those that will be left out. It returns the first row that
// stops the work, or the number of rows. TargetAt says where a row's targets stand, if that is in another file.
func (d *Domains) Add(b *batch.Batch, leftOut func(b *batch.Batch, row int) bool, targetAt func(row int) batch.Fault) (firstBad int) {
	firstBad = b.Rows
	scan := func(column int, t transform.Transform, value func(row int) float64) {
		for row := range b.Rows {
			v := value(row)
			if !t.Refuses(v) || leftOut(b, row) {
				continue
			}
			found := RefusedValues{Rows{Count: 1}, t, v, v, v}
			if d.Refused[column] == nil {
				var at batch.Fault
				if column >= b.Cols {
					at = targetAt(row)
				}
				found.Path, found.Place = cmp.Or(at.Path, b.Path), cmp.Or(at.Place, b.Where(row))
			}
			d.add(column, found)
			firstBad = min(firstBad, row)
		}
	}
	for j, t := range d.transforms.Features {
		if t.Refuses(t.Bound()) && !d.features.IsCategorical(j) && t.Refuses(float64(b.Ranges().Least[j])) {
			scan(j, t, func(row int) float64 { return float64(b.Values[row*b.Cols+j]) })
		}
	}
	for i := 0; d.learnsTargets && i < min(len(b.Targets), len(d.transforms.Targets)); i++ {
		scan(b.Cols+i, d.transforms.Targets[i], func(row int) float64 { return b.Targets[i][row] })
	}
	return firstBad
}

func (d *Domains) add(column int, more RefusedValues) {
	known := d.Refused[column]
	if known == nil {
		d.Refused[column] = new(more)
		return
	}
	known.Count, known.Least, known.Greatest = known.Count+more.Count, min(known.Least, more.Least), max(known.Greatest, more.Greatest)
}

// Merge adds another rank's values.
func (d *Domains) Merge(more map[int]*RefusedValues) {
	for column, values := range more {
		d.add(column, *values)
	}
}

// findOutsideDomains makes one finding of all the columns, since a table of counts may have thousands with a 0.
func findOutsideDomains(d *Domains) *Finding {
	refused := slices.Sorted(maps.Keys(d.Refused))
	if len(refused) == 0 {
		return nil
	}
	first, others := d.Refused[refused[0]], ""
	if first.Count > 1 {
		others = fmt.Sprintf(" (%d such values)", first.Count)
	}
	if len(refused) > 1 {
		var names []string
		for _, column := range refused[1:] {
			names = append(names, d.ruleName(column))
		}
		others += " (likewise in " + columns.List(names) + ")"
	}
	where := strings.TrimPrefix(first.Place+", "+d.name(refused[0]), ", ")
	advice := message.New("%s takes 0 too, %s takes any number, and %s makes it a missing value",
		setTransform("log1p"), setTransform("asinh:C"), message.Set("Options.NoData", spell(first.First)))
	if first.Least < 0 {
		advice = message.New("%s takes any number, and %s makes it a missing value", setTransform("asinh:C"), message.Set("Options.NoData", spell(first.First)))
	}
	if d.features.Model != nil {
		advice = message.New("correct it, say %s if it stands for a gap, or train with log1p, which takes 0, or with asinh, which takes any number", message.Set("Options.NoData", spell(first.First)))
	}
	return &Finding{
		File: first.Path, Column: d.ruleName(refused[0]), Place: first.Place, Options: d.remedy(refused),
		Message: message.New("%s is %s%s, and the transform %s needs values above %g; %v", where, spell(first.First), others, first.Transform, first.Transform.Bound(), advice),
	}
}

func setTransform(rule string) message.Option { return message.Set("Options.Transforms", rule) }

// name is what a message calls a column.
func (d *Domains) name(column int) string {
	f := d.features
	if column < f.Count {
		return f.Name(column)
	}
	return fmt.Sprintf("the target %.60q", d.ruleName(column))
}

// ruleName is what a rule calls it.
func (d *Domains) ruleName(column int) string {
	f, s := d.features, &d.features.Schema
	switch {
	case column >= f.Count:
		return d.targets[column-f.Count]
	case s.Columns == nil && len(s.Bands) > 0:
		return strconv.Itoa(s.Bands[column%len(s.Bands)])
	}
	return cmp.Or(f.Column(column), strconv.Itoa(column+1))
}

// remedy takes a fill code for no data. For other values it gives each column the mildest transform that takes them,
// or, where many features have the one for all, replaces that. A model's transforms cannot change.
func (d *Domains) remedy(refused []int) (options []message.Option) {
	const mostNamed = 8
	f := d.features
	general, leastOfGeneral := len(refused) > mostNamed && !slices.ContainsFunc(d.rules, d.namesFeature), 1.0
	for _, column := range refused {
		switch values := d.Refused[column]; {
		case values.Least == values.Greatest && codeOf(float32(values.Least)) != 0:
			options = append(options, message.Set("Options.NoData", spell(codeOf(float32(values.Least)))))
			if f.Schema.Pattern == nets.TableRow && column < f.Count { // a pixel without data is left out whatever the rule
				options = append(options, GapRule(f, column))
			} else if f.Schema.Pattern == nets.TableRow {
				options = append(options, GapRule(f, table.None))
			}
		case f.Model != nil:
		case general && column < f.Count:
			leastOfGeneral = min(leastOfGeneral, values.Least)
		default:
			options = append(options, setTransform(d.ruleName(column)+"="+mildestFor(values.Least)))
		}
	}
	if leastOfGeneral < 1 {
		options = append(options, setTransform(mildestFor(leastOfGeneral)))
	}
	return options
}

// namesFeature reports whether a rule is for one column that is no target.
func (d *Domains) namesFeature(rule transform.Rule) bool {
	return rule.Column != "" && !slices.Contains(d.targets, rule.Column)
}

func mildestFor(least float64) string {
	if least == 0 {
		return "log1p"
	}
	return "asinh:1"
}
