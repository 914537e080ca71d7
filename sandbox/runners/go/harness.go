// Package runner is the harness that runners/harness.py describes.
package runner

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/internal/testdeps"
)

type (
	Tests    = map[string]func(*testing.T)
	TestMain = func(*testing.M)
	object   = map[string]any
)

var job struct {
	Kind         string
	Cases, Seals []string
	Apart        bool
	Memory       int
}
var work, _ = os.Getwd()
var input *bufio.Reader
var output *json.Encoder

// Runs before the code's own initialisers, because the code's package imports this one.
func init() {
	if os.Getenv("RUNNER_IN") == "" {
		return // a test has started this program again, as a script
	}
	input, output = bufio.NewReader(descriptor("RUNNER_IN")), json.NewEncoder(descriptor("RUNNER_OUT"))
	line, _ := input.ReadBytes('\n')
	json.Unmarshal(line, &job)
	// Endless recursion should meet this limit before the limit on memory.
	debug.SetMaxStack(job.Memory / 4)
}

func descriptor(name string) *os.File {
	number, _ := strconv.Atoi(os.Getenv(name))
	os.Unsetenv(name)
	syscall.CloseOnExec(number)
	return os.NewFile(uintptr(number), name)
}

func Main(tests Tests, testMain TestMain) {
	if output != nil {
		output.Encode(object{})
	}
	if job.Kind == "call" {
		for index, name := range job.Cases {
			callStarted = begin()
			os.Chdir(work)
			result := observe(calls[name])
			report(index, result, callStarted, false)
		}
		return
	}
	var wrapped []testing.InternalTest
	for index, name := range job.Cases {
		wrapped = append(wrapped, testing.InternalTest{Name: name, F: watched(index, name, tests[name])})
	}
	m := testing.MainStart(testdeps.TestDeps{}, wrapped, nil, nil, nil)
	if testMain == nil {
		os.Exit(m.Run())
	}
	testMain(m)
}

// The test runs as a subtest, so that it has ended at clean-up even if it is parallel.
func watched(index int, name string, test func(*testing.T)) func(*testing.T) {
	return func(outer *testing.T) {
		started, finished, skipped := begin(), false, false
		result := object{"status": "failed"}
		outer.Cleanup(func() {
			if !outer.Failed() && skipped {
				result["status"] = "skipped"
			} else if !outer.Failed() && finished {
				result["status"] = "passed"
			}
			// A panic is printed only as the process ends, so a failure ends it.
			report(index, result, started, job.Apart || result["status"] != "passed")
		})
		if test == nil {
			result["message"] = "go test found no test named " + name + "."
			return
		}
		outer.Run("run", func(t *testing.T) {
			defer func() {
				skipped = t.Skipped()
				if cause := recover(); cause != nil {
					result["raised"], result["message"] = "panic", fmt.Sprint("panic: ", cause)
					result["detail"] = ownFrames()
					t.Fail()
				}
			}()
			test(t)
			finished = true
		})
	}
}

func ownFrames() string {
	var places []string
	for _, found := range regexp.MustCompile(`/source/(.+?\.go:\d+)`).FindAllSubmatch(debug.Stack(), 6) {
		places = append(places, "at "+string(found[1]))
	}
	return strings.Join(places, "\n")
}

func begin() float64 {
	if _, err := input.ReadByte(); err != nil {
		syscall.Exit(0)
	}
	return cpuSeconds()
}

func report(index int, result object, started float64, spent bool) {
	result["cpu_seconds"] = cpuSeconds() - started
	output.Encode(object{"result": result, "seal": job.Seals[index], "spent": spent})
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
