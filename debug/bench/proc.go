package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

// clockTick is the unit of CPU time in /proc.
const clockTick = 10 * time.Millisecond

// procValue returns the first group of a pattern in a file, or "unknown".
func procValue(path, pattern string) string {
	text, _ := os.ReadFile(path) // then nothing matches
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}

// usage is what a process has used until one moment.
type usage struct {
	at       time.Time
	cpu      time.Duration // user and system
	resident float64       // bytes
}

func usageOf(pid int) (usage, error) {
	u := usage{at: time.Now()}
	var user, system time.Duration
	// The two times are the 12th and 13th fields after the command's name.
	times := procValue(fmt.Sprintf("/proc/%d/stat", pid), `\) (?:\S+ ){11}(\d+ \d+)`)
	if _, err := fmt.Sscan(times, &user, &system); err != nil {
		return u, fmt.Errorf("process %d has ended", pid)
	}
	kibibytes, err := strconv.ParseFloat(procValue(fmt.Sprintf("/proc/%d/status", pid), `VmRSS:\s*(\d+)`), 64)
	u.cpu, u.resident = (user+system)*clockTick, kibibytes*1024
	return u, err
}
