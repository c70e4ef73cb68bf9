package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

func init() { register("process-build", processBuildBench) }

const diagramCount = 100

// processBuildBench builds the XML and the picture of 100 diagrams on one core. It takes them, at even
// intervals, from the folder that $DIAGRAMS names. Without that it uses a diagram of its own.
func processBuildBench(h *harness) error {
	files, kind, err := benchDiagrams(os.Getenv("DIAGRAMS"))
	if err != nil {
		return err
	}
	start, size := time.Now(), 0
	for i := range diagramCount {
		data := files[i*len(files)/diagramCount]
		p, err := diagram.Read(string(diagram.Studio), data)
		if err == nil {
			_, err = p.Built()
		}
		if err != nil {
			return err
		}
		size += len(data)
	}
	took := time.Since(start)
	h.report(figure{
		name: fmt.Sprintf("build %d %s diagrams, %d MB", diagramCount, kind, size/1e6), measured: brief(took), target: "under 2 s", met: took < 2*time.Second,
	})
	return nil
}

func benchDiagrams(dir string) (files [][]byte, kind string, err error) {
	if dir == "" {
		source := "id: bench\nsteps:\n  start: {start: Start, next: task0}\n  task10: {end: End}\n"
		for i := range 10 {
			source += fmt.Sprintf("  task%d: {task: Task, assign: {poolRole: role%d}, next: gate%[1]d}\n"+
				"  gate%[1]d: {gateway: Done, when: [{if: done(), next: task%[3]d}, {next: task%[1]d}]}\n", i, i%3, i+1)
		}
		p, err := diagram.ReadOver(source, nil)
		if err != nil {
			return nil, "", err
		}
		data, err := p.Encode(diagram.Studio)
		return [][]byte{data}, "generated", err
	}
	err = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, string(diagram.Studio)) {
			return err
		}
		data, err := os.ReadFile(name)
		if _, refused := diagram.Read(name, data); refused == nil {
			files = append(files, data)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no diagram that builds", dir)
	}
	return files, "real", err
}
