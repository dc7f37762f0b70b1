package main

import (
	"context"
	"errors"
	"iter"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

func TestBuyingAPotion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, listener := new(accounts), peer.NewMemoryListener()
		db.add("token", "Knight")
		go run(t.Context(), db, listener)
		t.Cleanup(func() { time.Sleep(time.Second) }) // the server stops when the test's context has ended

		client := peer.NewClient(Protocol)
		client.Credentials = []byte("token")
		conn, _ := listener.Dial(t.Context())
		if err := client.Connect(t.Context(), conn); err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		purse, err := peer.Call(t.Context(), client, BuyPotion{})
		if err != nil || purse.Potions != 1 {
			t.Errorf("got %v, %v", purse, err)
		}
	})
}

// bot is a player whose network can go down.
type bot struct {
	*peer.Client
	socket  net.Conn
	offline atomic.Bool
	world   atomic.Pointer[World]
	notice  atomic.Int64
}

func logIn(t *testing.T, listener *peer.MemoryListener, token string) (*bot, error) {
	b := &bot{Client: peer.NewClient(Protocol)}
	b.Credentials = []byte(token)
	b.Redial = func(ctx context.Context) (net.Conn, error) {
		if b.offline.Load() {
			return nil, errors.New("no network")
		}
		return listener.Dial(ctx)
	}
	peer.OnSnapshot(b.Client, func(world *World, _, _ iter.Seq[snapshot.Entity]) { b.world.Store(world) })
	peer.On(b.Client, func(closing Closing) { b.notice.Store(int64(closing.In)) })
	b.socket, _ = listener.Dial(t.Context())
	return b, b.Connect(t.Context(), b.socket)
}

func TestALiveGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, listener := &accounts{delay: time.Second}, peer.NewMemoryListener()
		db.add("k", "Knight")
		db.add("w", "Wizard")
		deploy, beginDeploy := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- run(deploy, db, listener) }()

		_, err := logIn(t, listener, "stolen")
		wiretest.ErrorIs(t, err, peer.ErrKicked)
		first, err := logIn(t, listener, "k")
		wiretest.NoError(t, err)
		knight, err := logIn(t, listener, "k")
		wiretest.NoError(t, err)
		wiretest.ErrorIs(t, first.Wait(), peer.ErrKicked)
		wizard, err := logIn(t, listener, "w")
		wiretest.NoError(t, err)

		// The knight buys a potion in a tunnel, and a deploy begins meanwhile.
		knight.offline.Store(true)
		knight.socket.Close()
		time.AfterFunc(10*time.Second, func() {
			wiretest.Equal(t, []Hero{{ID: 1, Name: "Knight", Away: true}, {ID: 2, Name: "Wizard"}}, wizard.world.Load().Heroes)
			beginDeploy()
			knight.offline.Store(false)
		})
		purse, err := peer.Call(t.Context(), knight.Client, BuyPotion{})
		wiretest.NoError(t, err)
		wiretest.Equal(t, Purse{Gold: 40, Potions: 1}, purse)
		time.Sleep(time.Second)
		wiretest.Equal(t, false, wizard.world.Load().Heroes[0].Away)
		wiretest.Equal(t, noticeTime, time.Duration(knight.notice.Load()))

		_, err = logIn(t, listener, "w")
		wiretest.ErrorIs(t, err, stream.ErrShutdown)
		wiretest.NoError(t, wizard.Close())
		wiretest.ErrorIs(t, knight.Wait(), stream.ErrShutdown)
		wiretest.ErrorIs(t, <-stopped, stream.ErrShutdown)
		time.Sleep(time.Minute) // for connections that are still closing
	})
}
