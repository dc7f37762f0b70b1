package recipes

import (
	"bytes"
	"context"
	"iter"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

func serveFiles(server *peer.Server[*peer.Conn], files map[string][]byte) {
	const pieceSize = 32 << 10
	peer.HandleCall(server, func(_ *peer.Conn, f Fetch) (Piece, error) {
		file, ok := files[f.Name]
		if !ok || f.Offset > uint32(len(file)) {
			return Piece{}, peer.Refusal("there is no such piece")
		}
		rest := file[f.Offset:]
		return Piece{Data: rest[:min(len(rest), pieceSize)], Total: uint32(len(file))}, nil
	})
}

func download(ctx context.Context, client *peer.Client, name string) ([]byte, error) {
	var file []byte
	for {
		piece, err := peer.Call(ctx, client, Fetch{Name: name, Offset: uint32(len(file))})
		if err != nil {
			return nil, err
		}
		file = append(file, piece.Data...)
		if uint32(len(file)) >= piece.Total {
			return file, nil
		}
	}
}

// downloadWhilePlaying returns how long the download took, and the greatest age of the client's
// world meanwhile. The path has 4 Mbit/s and a round trip of 60 ms.
func downloadWhilePlaying(t *testing.T, file []byte, serve func(*peer.Server[*peer.Conn])) (took, oldest time.Duration) {
	const tick = 50 * time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		server, client := newServer(), peer.NewClient(Protocol)
		server.ResumeWindow = 30 * time.Second
		serve(server)
		var shown atomic.Uint32
		peer.OnSnapshot(client, func(w *World, _, _ iter.Seq[snapshot.Entity]) { shown.Store(w.Tick) })
		listener := serveInMemory(t, server)
		client.Redial = listener.Dial
		connectOver(t, netpath.Path{RoundTrip: 60 * time.Millisecond, Rate: 4_000_000}, listener, client)

		start := time.Now()
		go func() {
			source := snapshot.NewSource[World]()
			for n := uint32(0); t.Context().Err() == nil; n++ {
				if err := peer.BroadcastSnapshot(source, server.Conns(), &World{Tick: n}); err != nil {
					t.Error(err)
				}
				time.Sleep(tick)
			}
		}()
		time.Sleep(time.Second)
		var finished atomic.Bool
		go func() {
			defer finished.Store(true)
			got, err := download(t.Context(), client, "map")
			if err != nil || !bytes.Equal(file, got) {
				t.Errorf("got %d bytes of %d, and %v", len(got), len(file), err)
			}
		}()
		for !finished.Load() {
			oldest = max(oldest, time.Since(start)-time.Duration(shown.Load())*tick)
			time.Sleep(time.Millisecond)
		}
		took = time.Since(start) - time.Second
	})
	t.Logf("it took %v, and the world was at most %v old", took, oldest)
	return took, oldest
}

func TestADownloadInPiecesKeepsTheWorldFresh(t *testing.T) {
	file := wiretest.Noise(1, 5_000_000)
	took, oldest := downloadWhilePlaying(t, file, func(server *peer.Server[*peer.Conn]) {
		serveFiles(server, map[string][]byte{"map": file})
	})
	if oldest > 150*time.Millisecond || took > 20*time.Second {
		t.Error("the manual promises 150 ms and 20 s")
	}
}

func TestADownloadInOneReplyFreezesTheWorld(t *testing.T) {
	file := wiretest.Noise(1, 5_000_000)
	_, oldest := downloadWhilePlaying(t, file, func(server *peer.Server[*peer.Conn]) {
		server.Config.MaxSendSize = 6_000_000
		peer.HandleCall(server, func(*peer.Conn, Fetch) (Piece, error) { return Piece{Data: file}, nil })
	})
	if oldest < 10*time.Second {
		t.Error("the manual says ten seconds")
	}
}

func TestOnlyPiecesThatExistAreServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := newServer(), peer.NewClient(Protocol)
		serveFiles(server, map[string][]byte{"empty": nil})
		connectOver(t, netpath.Path{}, serveInMemory(t, server), client)
		file, err := download(t.Context(), client, "empty")
		wiretest.NoError(t, err)
		wiretest.Equal(t, 0, len(file))
		for _, wrong := range []Fetch{{Name: "../secret"}, {Name: "empty", Offset: 1 << 31}} {
			_, err = peer.Call(t.Context(), client, wrong)
			wiretest.ErrorIs(t, err, peer.Refusal("there is no such piece"))
		}
	})
}
