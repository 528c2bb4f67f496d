// Command dist builds an archive for each system into build/dist, with a list of their checksums.
// Run it from the repository's root, as `make dist` does. With -licences, it only prints those that a binary must come with.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const folder = "build/dist"

type target struct{ name, system, processor, tags string }

var targets = []target{
	{"linux-amd64", "linux", "amd64", ""},
	{"linux-arm64", "linux", "arm64", ""},
	{"linux-amd64-static", "linux", "amd64", "nodl"},
	{"linux-arm64-static", "linux", "arm64", "nodl"},
	{"macos-amd64", "darwin", "amd64", ""},
	{"macos-arm64", "darwin", "arm64", ""},
	{"windows-amd64", "windows", "amd64", ""},
	{"windows-arm64", "windows", "arm64", ""},
}

func main() {
	log.SetFlags(0)
	licencesOf := flag.String("licences", "", "print the licences of what the command links on this `SYSTEM/PROCESSOR`")
	flag.Parse()
	if system, processor, given := strings.Cut(*licencesOf, "/"); given {
		text, err := target{system: system, processor: processor}.licences()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s", text)
		return
	}
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o755)); err != nil {
		log.Fatal(err)
	}
	var sums []byte
	for _, t := range targets {
		name, archive, err := build(t)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), archive, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", t.name, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Printf("Wrote %s/%s.", folder, name)
	}
	if err := os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644); err != nil {
		log.Fatal(err)
	}
}

func build(t target) (name string, archive []byte, _ error) {
	staging, err := os.MkdirTemp("", "vkann-dist")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	name = "vkann-" + t.name
	inside := filepath.Join(staging, name)
	_, buildErr := t.goTool("build", "-tags="+t.tags, "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", inside+"/", "./cmd/vkann")
	licences, licencesErr := t.licences()
	readme, readmeErr := os.ReadFile("README.md")
	changes, changesErr := os.ReadFile("CHANGELOG.md")
	if err := errors.Join(buildErr, licencesErr, readmeErr, changesErr, os.CopyFS(inside+"/docs", os.DirFS("docs")),
		os.WriteFile(inside+"/CHANGELOG.md", changes, 0o644),
		os.WriteFile(inside+"/README.md", readme, 0o644), os.WriteFile(inside+"/THIRD-PARTY.txt", licences, 0o644)); err != nil {
		return "", nil, err
	}
	extension, archive, err := pack(os.DirFS(staging), t.system == "windows")
	return name + extension, archive, err
}

func (t target) goTool(arguments ...string) ([]byte, error) {
	cmd := exec.Command("go", arguments...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor), os.Stderr
	return cmd.Output()
}

// licences joins those of Go and of each module that the command links, as they ask of a binary.
func (t target) licences() (text []byte, _ error) {
	modules, listErr := t.goTool("list", "-tags="+t.tags, "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/vkann")
	goRoot, rootErr := t.goTool("env", "GOROOT")
	if err := errors.Join(listErr, rootErr); err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines("Go " + string(goRoot) + string(modules)))) {
		name, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, _ := filepath.Glob(filepath.Join(source, "LICEN[CS]E*"))
		for _, path := range files {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s, %s\n\n%s\n", name, filepath.Base(path), licence)
		}
	}
	return text, nil
}

func pack(files fs.FS, asZip bool) (extension string, _ []byte, _ error) {
	var archive bytes.Buffer
	if asZip {
		w := zip.NewWriter(&archive)
		err := errors.Join(w.AddFS(files), w.Close())
		return ".zip", archive.Bytes(), err
	}
	packed := gzip.NewWriter(&archive)
	w := tar.NewWriter(packed)
	err := errors.Join(w.AddFS(files), w.Close(), packed.Close())
	return ".tar.gz", archive.Bytes(), err
}
