package doccheck

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestTheCheckoutInstallNeedsNoProxy(t *testing.T) {
	steps := regexp.MustCompile("(?s)From a checkout.*?```sh\r?\n(.*?)```").FindStringSubmatch(files(t, "README.md")["README.md"])
	if steps == nil {
		t.Fatal("the README has no steps for a checkout")
	}
	checkout, err := filepath.Abs("../../..")
	wiretest.NoError(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer proxy.Close()
	game := t.TempDir()
	const program = `package game; import _ "github.com/gamewire/gamewire/stream"`
	wiretest.NoError(t, os.WriteFile(filepath.Join(game, "game.go"), []byte(program), 0o600))

	for line := range strings.Lines("go mod init game\n" + steps[1] + "go list -deps .\ngo mod vendor") {
		words := strings.Fields(line)
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "../gamewire", checkout)
		}
		command := exec.Command(words[0], words[1:]...)
		command.Dir, command.Env = game, append(os.Environ(), "GOPROXY="+proxy.URL, "GOPRIVATE=", "GONOPROXY=", "GOFLAGS=", "GOWORK=off", "GOMODCACHE="+t.TempDir())
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
}
