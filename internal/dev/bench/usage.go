package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// usage is what one run of a command cost.
type usage struct {
	wall, cpu time.Duration
	peak      memory
}

// memory is a size in bytes; 0 means that it could not be measured.
type memory int64

const mib memory = 1 << 20

func (m memory) String() string {
	if m == 0 {
		return "needs Linux"
	}
	return fmt.Sprintf("%.1f MiB", float64(m)/float64(mib))
}

// measure runs cmd to its end.
func measure(cmd *exec.Cmd) (usage, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()

	var u usage
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-tick:
			u.peak = max(u.peak, peakMemory(cmd.Process.Pid))
		case err := <-done:
			if err != nil {
				err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
			}
			u.wall, u.cpu = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return u, err
		}
	}
}

// peakMemory is a live process's highest resident size so far. The figure that
// wait returns will not do: on Linux it starts from the parent's.
func peakMemory(pid int) memory { return statusMemory(pid, "VmHWM:") }

// privateMemory leaves out the pages of the binary, which processes share. How
// many of those count as resident depends on how the system cached the file.
func privateMemory(pid int) memory { return statusMemory(pid, "RssAnon:") }

func statusMemory(pid int, label string) memory {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte(label))
	var kib memory
	_, _ = fmt.Sscan(string(line), &kib)
	return kib << 10
}

// compare takes turns among contenders, so that a busy moment hits all alike.
// After a round to warm up, it returns each one's median times and highest peak.
func compare(rounds int, contenders ...func() (usage, error)) ([]usage, error) {
	walls, cpus := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	results := make([]usage, len(contenders))
	for range rounds + 1 {
		for i, run := range contenders {
			u, err := run()
			if err != nil {
				return nil, err
			}
			walls[i], cpus[i] = append(walls[i], u.wall), append(cpus[i], u.cpu)
			results[i].peak = max(results[i].peak, u.peak)
		}
	}
	for i := range results {
		results[i].wall, results[i].cpu = percentile(walls[i][1:], 50), percentile(cpus[i][1:], 50)
	}
	return results, nil
}

func percentile[T cmp.Ordered](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[len(samples)*p/100]
}

// brief writes a duration with about three digits.
func brief(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms >= 1000:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.2f ms", ms)
	}
}

// versus writes a duration with its ratio to a baseline.
func versus(d, baseline time.Duration) string {
	return fmt.Sprintf("%s, %.2fx", brief(d), float64(d)/float64(baseline))
}
