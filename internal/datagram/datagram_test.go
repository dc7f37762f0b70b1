package datagram

import (
	"bytes"
	"crypto/cipher"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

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
	wiretest.Equal(t, []bool{true, false, true, false}, []bool{opens(second), opens(second), opens(first), opens(first)})
	wiretest.Equal(t, true, opens(up.Seal(nil, nil, make([]byte, MaxUp+reportSize))))
}

func TestALateDatagramOpensOnceAndAForgeryUsesUpNoNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sealer, _ := testKeys(false).ForServer()
		_, opener := testKeys(false).ForClient()
		opened, newest := map[uint32]bool{0: true}, uint32(0)
		for _, number := range rapid.SliceOfN(rapid.Uint32Range(0, 100), 20, 100).Draw(t, "numbers") {
			sealer.number = number - 1
			datagram := sealer.Seal(nil, nil, nil)
			forged := rapid.Bool().Draw(t, "forged")
			if forged {
				datagram[numberSize]++
			}
			_, ok := opener.Open(datagram)
			wiretest.Equal(t, !forged && !opened[number] && number+32 > newest, ok)
			if ok {
				opened[number] = true
				newest = max(newest, number)
				wiretest.Equal(t, number, opener.Number())
			}
			wiretest.Equal(t, newest, opener.Newest())
		}
	})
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

// Each piece is its datagram's number, its head and one byte. That fills a piece that another follows.
func TestPiecesJoinInAnyOrderAndOnlyOnce(t *testing.T) {
	for pieces, want := range map[string]string{
		"1:80a 2:81b 3:82c 4:03d":       "abcd",
		"4:03d 2:81b 1:80a 3:82c":       "abcd",
		"2:01b 3:00x 1:80a":             "xab",
		"1:80a 4:01d 2:01b 3:80c":       "cd",
		"1:80a 2:81b 3:82c 4:83d 5:04e": "",
		"1:80a 2:00b 3:01c":             "b",
		"1:80a 2:01b 3:02c":             "ab",
		"1:03x 2:80a 3:01b":             "ab",
	} {
		var joiner Joiner
		var got []byte
		for _, piece := range strings.Fields(pieces) {
			var number uint32
			var head, filler byte
			fmt.Sscanf(piece, "%d:%2x%c", &number, &head, &filler)
			text := []byte{head, filler}
			if head&morePieces != 0 {
				text = append(text[:1], bytes.Repeat(text[1:], MaxPiece)...)
			}
			messages, _ := joiner.Add(number, text)
			got = append(got, messages...)
		}
		wiretest.Equal(t, want, string(slices.Compact(got)))
	}
}

func TestOnlyTheLastPieceMayBeShort(t *testing.T) {
	var joiner Joiner
	joiner.Add(1, []byte{morePieces, 'a'})
	_, complete := joiner.Add(2, []byte{1, 'b'})
	wiretest.Equal(t, false, complete)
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
		f.Add([]byte(row.Text), []byte{3, 1, 2})
	}
	f.Add([]byte{1, 1, 2}, []byte{0})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		_, opener := testKeys(false).ForServer()
		if _, ok := opener.Open(append(bytes.Clone(first), 0)); ok {
			t.Fatal("a forgery opened")
		}
		var joiner Joiner
		fullPiece := func(head byte) []byte { return append([]byte{head}, make([]byte, MaxPiece)...) }
		var joined []byte
		for i, text := range [][]byte{first, fullPiece(morePieces), second, fullPiece(morePieces | 2)} {
			if messages, complete := joiner.Add([]uint32{2, 1, 4, 3}[i], text); complete {
				joined = bytes.Clone(messages)
			}
		}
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
