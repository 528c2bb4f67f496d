// Command targets type-checks the module and its tests for each target named, such as linux/arm, and runs the checks
// of go vet that depend on the target. It reads source alone, where go vet would compile every dependency for each.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/passes/shift"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(300)
	failed := false
	for _, target := range os.Args[1:] {
		if err := check(target); err != nil {
			log.Printf("%s:\n%v", target, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func check(target string) error {
	system, processor, _ := strings.Cut(target, "/")
	roots, err := packages.Load(&packages.Config{
		Mode:      packages.LoadAllSyntax | packages.NeedModule,
		Env:       append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor),
		Tests:     true,
		ParseFile: parse,
	}, "./cmd/...", "./nets/...", "./internal/...", "./cpuref", "./vk/...", "./examples/...")
	if err != nil {
		return err
	}
	var errs []error
	for p := range packages.Postorder(roots) {
		if p.Module == nil { // the standard library, whose imports are unused without its functions
			p.Errors, p.TypeErrors = nil, nil
		}
		p.IllTyped = len(p.Errors) > 0
		for _, err := range p.Errors {
			errs = append(errs, err)
		}
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{shift.Analyzer}, roots, nil)
	if err != nil {
		return err
	}
	for _, action := range graph.Roots {
		for _, d := range action.Diagnostics {
			errs = append(errs, fmt.Errorf("%s: %s", action.Package.Fset.Position(d.Pos), d.Message))
		}
	}
	return errors.Join(errs...)
}

// parse keeps only the declarations of the standard library.
func parse(files *token.FileSet, path string, source []byte) (*ast.File, error) {
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err == nil && strings.HasPrefix(path, build.Default.GOROOT) {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				function.Body = nil
			}
		}
	}
	return file, err
}
