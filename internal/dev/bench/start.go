package main

import (
	"errors"
	"fmt"
	"net/http/httptest"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("start", startBench) }

var errNoRelease = errors.New("this benchmark needs the last release: give -release, as make bench does")

// startBench times commands that do almost nothing, taking turns with the last release.
func startBench(h *harness) error {
	if h.release == "" {
		return errNoRelease
	}
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	for i, args := range [][]string{{"--version"}, {"dataset", "run", "--help"}, {"dataset", "run", "colleague", "--env", "teste"}} {
		with := func(binary string) func() (usage, error) {
			return func() (usage, error) {
				cmd := h.fluig(server.URL, args...)
				cmd.Path = binary
				return measure(cmd)
			}
		}
		results, err := compare(101, with(h.release), with(h.binary))
		if err != nil {
			return err
		}
		released, ours := results[0].wall, results[1].wall
		f := figure{name: fmt.Sprint("start: ", args), measured: versus(ours, released), baseline: "release " + brief(released)}
		if i < 2 { // the last one also makes a call
			f.target, f.met = "at most 0.67x", 3*ours <= 2*released
		}
		h.report(f)
	}
	return nil
}
