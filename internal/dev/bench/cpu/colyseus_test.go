//go:build linux && interop

package main

import "testing"

func TestColyseusPlays(t *testing.T) {
	checkPlays(t, row{60, shared, colyseus})
	checkPlays(t, row{60, views, colyseus})
}
