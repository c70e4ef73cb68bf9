// Command dist builds the release archives and their checksums in dist/.
// The same commit and Go release give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	outDir        = "dist"
	maxBinarySize = 48 << 20
)

func main() {
	version := flag.String("version", "devel", "release name")
	targets := flag.String("targets", "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64", "systems to build for")
	flag.Parse()
	if err := errors.Join(os.RemoveAll(outDir), os.Mkdir(outDir, 0o755)); err != nil {
		log.Fatal(err)
	}
	var checksums []byte
	for target := range strings.FieldsSeq(*targets) {
		goos, goarch, _ := strings.Cut(target, "/")
		name, archive, err := release{*version, goos, goarch}.build()
		if err == nil {
			err = os.WriteFile(filepath.Join(outDir, name), archive, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", target, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	if err := os.WriteFile(filepath.Join(outDir, "checksums.txt"), checksums, 0o644); err != nil {
		log.Fatal(err)
	}
}

type release struct{ version, goos, goarch string }

func (r release) build() (name string, archive []byte, err error) {
	program, name, pack := "fluig", fmt.Sprintf("fluig_%s_%s_%s", r.version, r.goos, r.goarch), tarball
	if r.goos == "windows" {
		program, name, pack = program+".exe", name+".zip", zipFile
	} else {
		name += ".tar.gz"
	}
	binary, binaryErr := r.binary()
	notices, noticesErr := r.notices()
	licence, licenceErr := os.ReadFile("LICENSE")
	readme, readmeErr := os.ReadFile("README.md")
	if err := errors.Join(binaryErr, noticesErr, licenceErr, readmeErr); err != nil {
		return "", nil, err
	}
	fmt.Printf("%s: the binary has %.1f MiB\n", name, float64(len(binary))/(1<<20))
	if len(binary) > maxBinarySize {
		return "", nil, fmt.Errorf("the binary is over %d MiB", maxBinarySize>>20)
	}
	archive, err = pack([]entry{{program, 0o755, binary}, {"LICENSE", 0o644, licence}, {"NOTICES.txt", 0o644, notices}, {"README.md", 0o644, readme}})
	return name, archive, err
}

func (r release) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+r.goos, "GOARCH="+r.goarch), os.Stderr
	return cmd.Output()
}

func (r release) binary() ([]byte, error) {
	path := filepath.Join(outDir, "binary")
	if _, err := r.goTool("build", "-trimpath", "-buildvcs=false", "-o", path,
		"-ldflags=-s -w -buildid= -X github.com/go-fluig/go-fluig/internal/base/buildinfo.version="+r.version, "./cli/fluig"); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	return binary, errors.Join(err, os.Remove(path))
}

// notices gathers the licences of the modules in the binary, most of which ask to travel with it.
func (r release) notices() (text []byte, err error) {
	listed, err := r.goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cli/fluig")
	dirs := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		dirs[module] = dir
	}
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		paths, _ := filepath.Glob(filepath.Join(dirs[module], "[LN][IO][CT][EI][NC]*")) // LICENSE, LICENCE, NOTICE
		for _, path := range paths {
			notice, readErr := os.ReadFile(path)
			text, err = fmt.Appendf(text, "==== %s, %s\n\n%s\n", module, filepath.Base(path), notice), errors.Join(err, readErr)
		}
	}
	return text, err
}
