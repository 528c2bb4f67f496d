// Command api checks the exported API against api.txt, which lists all that has been promised. It fails if a
// line is no longer true, or if something exported is not listed. With -record it adds what is new.
package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const module, record = "github.com/vkann/vkann/", "api.txt"

func main() {
	log.SetFlags(0)
	add := flag.Bool("record", false, "add new names to "+record)
	flag.Parse()
	exported, err := list()
	if err != nil {
		log.Fatal(err)
	}
	text, err := os.ReadFile(record)
	if err != nil {
		log.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	if broken := without(promised, exported); len(broken) > 0 {
		log.Fatalf("These were promised, and are gone or changed:\n%s", strings.Join(broken, "\n"))
	}
	if fresh := without(exported, promised); len(fresh) > 0 && !*add {
		log.Fatalf("These would be promised for good. If they should be, run make api.\n%s", strings.Join(fresh, "\n"))
	} else if len(fresh) > 0 {
		if err := os.WriteFile(record, []byte(strings.Join(exported, "\n")+"\n"), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// list has a line for each exported name, field and method of the packages that others can import.
func list() (lines []string, _ error) {
	printed, err := exec.Command("go", "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "./...").Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files, public := map[string]string{}, []string{}
	for line := range strings.Lines(string(printed)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		files[fields[0]] = fields[2]
		if strings.HasPrefix(fields[0], module) && !strings.Contains(fields[0], "/internal/") && fields[1] != "main" {
			public = append(public, fields[0])
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for _, path := range public {
		p, err := packages.Import(path)
		if err != nil {
			return nil, err
		}
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				lines = append(lines, describe(strings.TrimPrefix(path, module)+"."+name, p.Scope().Lookup(name))...)
			}
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// signature leaves out the names of parameters, which may change.
func signature(t types.Type) string {
	if s, ok := t.(*types.Signature); ok && s.TypeParams() == nil {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var all []*types.Var
			for v := range tuple.Variables() {
				all = append(all, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(all...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func describe(name string, object types.Object) (lines []string) {
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprint(name, " ", signature(o.Type()), " = ", o.Val())}
	case *types.TypeName:
	default:
		return []string{name + " " + signature(o.Type())}
	}
	lines = methods(name, object.Type())
	s, isStruct := object.Type().Underlying().(*types.Struct)
	if !isStruct {
		return append(lines, name+" type "+signature(object.Type().Underlying()))
	}
	for field := range s.Fields() { // a struct may gain more
		if field.Exported() {
			lines = append(lines, name+"."+field.Name()+" "+signature(field.Type()))
		}
	}
	if types.Comparable(s) {
		lines = append(lines, name+" is comparable")
	}
	return append(lines, name+" type struct")
}

func methods(name string, t types.Type) (lines []string) {
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if o := method.Obj(); o.Exported() {
			lines = append(lines, name+"."+o.Name()+" "+signature(o.Type()))
		}
	}
	return lines
}
