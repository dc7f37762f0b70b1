//go:build interop && unix

package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/ws"
)

// TestTypeScriptPlays serves the game to internal/clients/typescript/platforms/play.ts, and
// checks the account that it posts. .ci/platforms-typescript runs it once for each platform.
// PLAYER is a shell command that gets the server's URL, and PAGES is the folder that is served there.
func TestTypeScriptPlays(t *testing.T) {
	if os.Getenv("PLAYER") == "" {
		t.Fatal("run this test with .ci/platforms-typescript")
	}
	accounts := make(chan string, 1)
	players := ws.NewListener()
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServer(http.Dir(os.Getenv("PAGES"))))
	routes.Handle("GET /play", players)
	routes.HandleFunc("POST /account", func(_ http.ResponseWriter, r *http.Request) {
		account, _ := io.ReadAll(r.Body) // one that is cut short fails the comparison
		accounts <- string(account)
	})
	site := httptest.NewServer(routes)
	defer site.Close()
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	go play(ctx, players)

	// A browser never exits by itself, and has children, so its whole process group is ended.
	player := exec.Command("sh", "-c", os.Getenv("PLAYER")+" "+site.URL)
	player.Stdout, player.Stderr = t.Output(), t.Output()
	player.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	player.WaitDelay = time.Second
	wiretest.NoError(t, player.Start())
	defer player.Wait()
	defer syscall.Kill(-player.Process.Pid, syscall.SIGTERM)

	const name = "\ufeffZoë 勇者 🙂"
	const want = "refused: choose a name\ntoo large: Login.Name\nhero 1\n" +
		name + " at 10,1\n" + name + " at 20,2\n" + name + " at 30,3\ncame 1\nclosed"
	select {
	case account := <-accounts:
		wiretest.Equal(t, want, account)
	case <-ctx.Done():
		t.Fatal("the player posted no account")
	}
}
