// Command api prints the module's exported API, one line for each name, field and method. `make api` saves that as api.txt,
// so that a change to the API shows in review, and `make lint` fails if the file is out of date.
package main

import (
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

const module = "github.com/vkann/vkann/"

func main() {
	log.SetFlags(0)
	lines, err := list()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(lines, "\n"))
}

// list describes the packages that other modules can import, from the compiler's export data.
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

// signature leaves out the names of parameters, which callers do not depend on.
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
	for field := range s.Fields() {
		if field.Exported() {
			lines = append(lines, name+"."+field.Name()+" "+signature(field.Type()))
		}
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
