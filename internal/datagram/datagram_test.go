package datagram

import (
	"bytes"
	"crypto/cipher"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func testKeys(plain bool) *Keys {
	keys := &Keys{ID: 0x04030201, Plain: plain}
	for i := range keys.Up {
		keys.Up[i] = byte(i)
		keys.Down[i] = byte(i + len(keys.Up))
	}
	return keys
}

// The vector is that of RFC 9605, appendix C.2, for cipher suite 1.
func TestTheCipherIsThatOfTheRFC(t *testing.T) {
	var nonce [nonceSize]byte
	for i := range nonce {
		nonce[i] = byte(0x10 + i)
	}
	cipher, associated, text := newAEAD(&testKeys(false).Up), []byte("IETF SFrame WG"), []byte("draft-ietf-sframe-enc")
	tag := bytes.Clone(cipher.seal(&nonce, associated, text))
	wiretest.Equal(t, "6339af04ada1d064688a442b8dc69d5b6bfa40f4bef0583e8081069cc60705", hex.EncodeToString(slices.Concat(text, tag)))
	wiretest.Equal(t, true, cipher.open(&nonce, associated, text, tag))
	wiretest.Equal(t, "draft-ietf-sframe-enc", string(text))
}

// The RFC's vector has two blocks, and a datagram has up to 75.
func TestTheKeystreamIsThatOfTheStandardLibrary(t *testing.T) {
	ours, nonce := newAEAD(&testKeys(false).Up), nonceOf(maxNumber)
	want := make([]byte, MaxSize)
	cipher.NewCTR(ours.block, append(nonce[:], 0, 0, 0, 0)).XORKeyStream(want, want)
	for size := range MaxSize + 1 {
		got := make([]byte, size)
		ours.seal(&nonce, nil, got)
		wiretest.Equal(t, string(want[:size]), string(got))
	}
}

func TestOnlyANewUnalteredDatagramOpens(t *testing.T) {
	up, _ := testKeys(false).ForClient()
	down, opener := testKeys(false).ForServer()
	opens := func(datagram []byte) bool {
		_, ok := opener.Open(bytes.Clone(datagram))
		return ok
	}
	first, second := up.Seal(nil, []byte("head"), []byte("body")), up.Seal(nil, []byte("head"), []byte("body"))
	wiretest.Equal(t, false, bytes.Contains(first, []byte("body")) || bytes.Equal(first[8:16], second[8:16]))
	for bit := range 8 * len(second) {
		altered := bytes.Clone(second)
		altered[bit/8] ^= 1 << (bit % 8)
		wiretest.Equal(t, false, opens(altered) || opens(second[:bit/8]))
	}
	wiretest.Equal(t, false, opens(down.Seal(second[:4:4], nil, []byte("reflected"))))
	wiretest.Equal(t, false, opens(up.Seal(nil, nil, make([]byte, MaxUp+reportSize+1))))
	wiretest.Equal(t, []bool{true, false, false}, []bool{opens(second), opens(second), opens(first)})
	wiretest.Equal(t, true, opens(up.Seal(nil, nil, make([]byte, MaxUp+reportSize))))
}

func TestAPlainDatagramNeedsTheToken(t *testing.T) {
	up, _ := testKeys(true).ForClient()
	_, opener := testKeys(true).ForServer()
	datagram := up.Seal(nil, nil, []byte("hi"))
	wiretest.Equal(t, "01020304"+"01000000"+"6869"+"00010203040506070809", hex.EncodeToString(datagram))
	datagram[len(datagram)-1]++
	_, ok := opener.Open(datagram)
	wiretest.Equal(t, false, ok)
}

func TestNoNumberIsUsedTwice(t *testing.T) {
	sealer, _ := testKeys(false).ForServer()
	sealer.number = maxNumber - 1
	wiretest.Equal(t, numberSize+tagSize, len(sealer.Seal(nil, nil, nil)))
	wiretest.Equal(t, 0, len(sealer.Seal(nil, nil, nil)))
}

func TestPiecesJoinOnlyIfAllArrive(t *testing.T) {
	for _, size := range []int{0, 1, MaxPiece, MaxPiece + 1, MaxPieces * MaxPiece} {
		want := bytes.Repeat([]byte("abcdefg"), size)[:size]
		count := max((size+MaxPiece-1)/MaxPiece, 1)
		for lost := range count + 1 { // the last loses none
			sealer, _ := testKeys(false).ForServer()
			_, opener := testKeys(false).ForClient()
			var joiner Joiner
			var got [][]byte
			for range 2 {
				index := 0
				for head, piece := range Pieces(want) {
					text, ok := opener.Open(sealer.Seal(nil, []byte{head}, piece))
					wiretest.Equal(t, true, ok)
					if index != lost {
						if messages, complete := joiner.Add(opener.Number(), text); complete {
							got = append(got, bytes.Clone(messages))
						}
					}
					index++
				}
			}
			if lost < count {
				wiretest.Equal(t, 0, len(got))
			} else {
				wiretest.Equal(t, true, len(got) == 2 && bytes.Equal(want, got[1]))
			}
		}
	}
}

func TestNoPieceFollowsTheLastOrTheFourth(t *testing.T) {
	for pieces, want := range map[string]string{
		"80aa 81bb 82cc 03dd": "aabbccdd", "80aa 81bb 82cc 83dd 04ee": "", "80aa 00bb 01cc": "bb", "80aa 01bb 02cc": "aabb",
	} {
		var joiner Joiner
		got := ""
		for i, piece := range strings.Fields(pieces) {
			text, _ := hex.DecodeString(piece)
			messages, complete := joiner.Add(uint32(i+1), text)
			if complete {
				got += hex.EncodeToString(messages)
			}
		}
		wiretest.Equal(t, want, got)
	}
}

// vector is a datagram of testKeys, as testdata/datagrams.json has it.
type vector struct {
	wiretest.Row
	Up     bool
	Number uint32
	Text   wiretest.Hex
}

func TestVectors(t *testing.T) {
	for _, row := range wiretest.Load[vector](t, "datagrams").Valid {
		sealer, _ := testKeys(false).ForServer()
		_, opener := testKeys(false).ForClient()
		if row.Up {
			sealer, _ = testKeys(false).ForClient()
			_, opener = testKeys(false).ForServer()
		}
		sealer.number = row.Number - 1
		wiretest.Equal(t, []byte(row.Wire), sealer.Seal(nil, nil, row.Text))
		text, _ := opener.Open(row.Wire)
		wiretest.Equal(t, []byte(row.Text), text)
	}
	for _, row := range wiretest.Load[vector](t, "datagrams").Invalid {
		_, opener := testKeys(false).ForClient()
		_, ok := opener.Open(row.Wire)
		wiretest.Equal(t, false, ok)
	}
}

func TestSealingAllocatesNothing(t *testing.T) {
	sealer, _ := testKeys(false).ForServer()
	_, opener := testKeys(false).ForClient()
	datagram, body := make([]byte, MaxSize), make([]byte, 400)
	wiretest.Allocs(t, 0, func() { opener.Open(sealer.Seal(datagram[:0], nil, body)) })
}

// FuzzDatagram gives both sides any bytes, as a stranger can, and any text, as a peer can.
func FuzzDatagram(f *testing.F) {
	for _, row := range wiretest.Load[vector](f, "datagrams").Valid {
		f.Add([]byte(row.Text), []byte{0x80, 1, 2})
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		_, opener := testKeys(false).ForServer()
		if _, ok := opener.Open(append(bytes.Clone(first), 0)); ok {
			t.Fatal("a forgery opened")
		}
		var joiner Joiner
		joiner.Add(1, second)
		joined, _ := joiner.Add(2, first)
		report, rest, _ := CutReport(first)
		for _, messages := range [][]byte{joined, rest} {
			var again []byte
			for m := range Messages(messages) {
				again = AppendMessage(again, m)
			}
			wiretest.Equal(t, slices.Collect(Messages(messages)), slices.Collect(Messages(again)))
		}

		var congestion Congestion
		now := time.Now()
		congestion.Reset(Report{}, time.Millisecond, now)
		for number := range uint32(300) {
			congestion.Sent(number, MaxSize, now)
		}
		congestion.Reported(report, now.Add(time.Second))
		if congestion.window < leastWindow || congestion.inFlight < 0 {
			t.Fatalf("the window is %d, with %d in flight", congestion.window, congestion.inFlight)
		}
	})
}
