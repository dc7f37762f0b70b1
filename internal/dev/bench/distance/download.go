package main

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/tunnel"
)

// playBesideDownload plays a game, and has a TCP download share its link from a quarter of the way
// through. The shares are those of the second half.
func playBesideDownload(s scenario, c contender, l link, t *tunnel.Tunnel) (result, error) {
	quarter := time.Duration(len(s.game.ticks)) * s.game.interval / 4
	var gameShare, downloadShare float64
	done := make(chan error, 1)
	go func() {
		time.Sleep(quarter)
		stop, err := startDownload(t, s.download)
		if err == nil {
			time.Sleep(quarter)
			game, download := t.CarriedFrom(gamePort), t.CarriedFrom(downloadPort)
			time.Sleep(2 * quarter)
			capacity := float64(s.path.Rate) / 8 * (2 * quarter).Seconds()
			gameShare = float64(t.CarriedFrom(gamePort)-game) / capacity
			downloadShare = float64(t.CarriedFrom(downloadPort)-download) / capacity
			stop()
		}
		done <- err
	}()
	r, err := play(s.game, c, l)
	// A download can starve a game's TCP, whose waits before it sends again then double. That is a result too.
	r.stalled = errors.Is(err, errStalled)
	if err != nil && !r.stalled {
		return r, err
	}
	err = <-done
	r.gameShare, r.downloadShare = gameShare, downloadShare
	return r, err
}

// startDownload sends the client bytes as fast as TCP will with that congestion control.
func startDownload(t *tunnel.Tunnel, congestionControl string) (stop func(), err error) {
	listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(t.Listen, downloadPort)))
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	client, err := net.DialTimeout("tcp4", netip.AddrPortFrom(t.Dial, downloadPort).String(), patience)
	if err != nil {
		return nil, err
	}
	server, err := listener.AcceptTCP()
	if err != nil {
		client.Close()
		return nil, err
	}
	stop = func() {
		server.SetLinger(0) // or the system would go on sending what it has buffered
		server.Close()
		client.Close()
	}
	if err := tunnel.SetCongestionControl(server, congestionControl); err != nil {
		stop()
		return nil, err
	}
	go io.Copy(io.Discard, client)
	go func() {
		chunk := make([]byte, 64<<10)
		for {
			if _, err := server.Write(chunk); err != nil {
				return
			}
		}
	}()
	return stop, nil
}
