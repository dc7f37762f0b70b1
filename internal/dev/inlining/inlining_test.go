package inlining

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var (
	reportLine    = regexp.MustCompile(`(?m)callers\.go:(\d+):\d+: inlining call to (.*)$`)
	typeArguments = regexp.MustCompile(`\[.*\]$`)
	literal       = regexp.MustCompile(`\.(func)\d+$|-(range)\d+$`)
)

// inlinedByLine compiles this package, and returns what each line of callers.go inlines.
// Only this package gets the flag, so the ones that it imports come from the build cache.
func inlinedByLine(t *testing.T) map[int][]string {
	build := exec.Command("go", "build", "-gcflags=-m", ".")
	build.Env = append(os.Environ(), "GOARCH=") // the host's, even when the tests run on 32 bits
	report, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("go build: %v\n%s", err, report)
	}
	inlined := map[int][]string{}
	for _, match := range reportLine.FindAllStringSubmatch(string(report), -1) {
		line, err := strconv.Atoi(match[1])
		wiretest.NoError(t, err)
		name := typeArguments.ReplaceAllString(match[2], "")
		if kind := literal.FindStringSubmatch(name); kind != nil {
			name = kind[1] + kind[2]
		}
		inlined[line] = append(inlined[line], name)
	}
	return inlined
}

func TestHotFunctionsInline(t *testing.T) {
	// Linking the callers makes the test's binary change when their code does. Otherwise
	// go test could reuse an old result.
	runtime.KeepAlive([]any{ReadValues, WriteValues, Encode, Decode, Relay, Packets, Reassemble, Entries, EncodeFrame})

	source, err := os.ReadFile("callers.go")
	wiretest.NoError(t, err)
	inlined, checked := inlinedByLine(t), 0
	for i, line := range strings.Split(string(source), "\n") {
		code, wanted, _ := strings.Cut(line, " // inlines ")
		for want := range strings.FieldsSeq(wanted) {
			checked++
			if !slices.ContainsFunc(inlined[i+1], func(name string) bool { return strings.HasSuffix("."+name, "."+want) }) {
				t.Errorf("callers.go:%d: %s does not inline %s, only %q\nFor the reason, run go build -gcflags=-m=2 on its package.",
					i+1, strings.TrimSpace(code), want, inlined[i+1])
			}
		}
	}
	if checked == 0 {
		t.Error("callers.go has no comments to check")
	}
}
