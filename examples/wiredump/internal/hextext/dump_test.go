package hextext

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

const (
	zeros = "00000000  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|\n"
	// xxd and hexdump -C wrote these two.
	fromXXD = `00000000: 0000 0000 0000 0000 0000 0000 0000 0000  ................
*
00000060: 0000 0000                                ....
`
	fromHexdump = `00000000  61 62 63 64 65 66 67 68  69 6a 6b 6c 6d 6e 6f 70  |abcdefghijklmnop|
00000010  30 30 30 30 30 30 30 30  30 30 30 30 30 30 30 30  |0000000000000000|
*
00000050  20 61 62                                          | ab|
00000053
`
)

var acceptedDumps = map[string]string{
	fromXXD:                       strings.Repeat("\x00", 100),
	fromHexdump:                   "abcdefghijklmnop" + strings.Repeat("0", 64) + " ab",
	zeros + "*\n00000030\n":       strings.Repeat("\x00", 48),
	"00000000: 6162  ab":          "ab",
	"00000000: 61 62 63  abc":     "abc",
	"0000   7c 7c   ||":           "||",
	"0000   e9 00   \u00e9\u00b7": "\xe9\x00",
	"0000\u00a0\u00a0 01 02":      "\x01\x02",
	"0000\t01 02":                 "\x01\x02",
	// Plain hex that starts much as a dump does.
	"6869  6869": "hihi",
	"1234  01":   "\x12\x34\x01",
}

func TestDumps(t *testing.T) {
	for text, want := range acceptedDumps {
		for _, src := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader("\ufeff\r\n" + text))} {
			got, err := io.ReadAll(NewHex(src, false))
			wiretest.NoError(t, err)
			wiretest.Equal(t, want, string(got))
		}
	}
}

var refusedDumps = map[string]string{
	"00000010: 0102  ..":                         "line 1: the dump starts at offset 0x10",
	"1230   01 00":                               "line 1: the dump starts at offset 0x1230",
	zeros + zeros:                                "line 2: the offset is 0x0, but 0x10 bytes",
	zeros + "00000011\n":                         "line 2: the offset is 0x11",
	zeros + "*\n":                                `ends after "*"`,
	zeros + "*\n00000031\n":                      "line 3: the offset is 0x31, which",
	zeros + "*\nfffffff0\n":                      "up to 64 MiB",
	zeros + "$ exit\n":                           "line 2: the line does not start with an offset",
	zeros + strings.Repeat("0", 1<<17):           "line 2: the line is too long",
	"00000000: 64636261  abcd":                   "either byte order",
	"00000000: 6261  ab":                         "not the text of its bytes",
	"00000000: 6162 6g63  abc":                   "not the text of its bytes",
	"0000   01 02  03":                           "not the text of its bytes",
	"00000000: 6162 ab":                          "may be the text column",
	"0000   " + strings.Repeat("01 ", 32) + "\n": "not the text of its bytes",
}

func TestDumpsThatCouldBeMisreadAreRefused(t *testing.T) {
	for text, want := range refusedDumps {
		_, err := io.ReadAll(NewHex(strings.NewReader(text), false))
		refusal(t, err, want)
	}
	_, err := datagrams(NewHex(strings.NewReader("00000000  14   .\n00000001  14   .\n"), true))
	refusal(t, err, "line 2", "where each datagram ends")
}

func TestTheFirstRowsTextDoesNotHideTheSecondSide(t *testing.T) {
	for _, style := range []string{"Follow Stream", "an older Wireshark's Follow"} {
		for _, first := range []string{"|a", "||", "|a|", "a:"} {
			text := rowStyles[style](0, []byte(first)) + "\n    " + rowStyles[style](0, []byte("b"))
			if !NewHex(strings.NewReader(text), false).(*Dump).TwoSided() {
				t.Errorf("only one side was found in\n%s", text)
			}
		}
	}
}

func TestOneSidedDumpsAreStreamed(t *testing.T) {
	for _, style := range []string{"xxd", "hexdump -C"} {
		unfinished := io.MultiReader(strings.NewReader(rowStyles[style](0, []byte("ab"))+"\n"), iotest.ErrReader(io.ErrNoProgress))
		got, _ := io.ReadAll(NewHex(unfinished, false))
		wiretest.Equal(t, style+": ab", style+": "+string(got))
	}
}

// datagrams returns each that is not empty, as its line and its hex.
func datagrams(r Reader) (all []string, err error) {
	for line, ok := r.NextDatagram(); ok && err == nil; line, ok = r.NextDatagram() {
		var datagram []byte
		if datagram, err = io.ReadAll(r); len(datagram) > 0 {
			all = append(all, fmt.Sprintf("%d:%x", line, datagram))
		}
	}
	return all, err
}

// rowStyles spell a row as each tool does.
var rowStyles = map[string]func(offset int, row []byte) string{
	"xxd": func(offset int, row []byte) string {
		var groups []string
		for pair := range slices.Chunk(row, 2) {
			groups = append(groups, hex.EncodeToString(pair))
		}
		return fmt.Sprintf("%08x: %-39s  %s", offset, strings.Join(groups, " "), column(row))
	},
	"hexdump -C": func(offset int, row []byte) string {
		return fmt.Sprintf("%08x%s", offset, strings.TrimSuffix(hex.Dump(row)[8:], "\n"))
	},
	"Wireshark's Hex Dump": func(offset int, row []byte) string {
		return fmt.Sprintf("%04x   %-47s   %s", offset, fmt.Sprintf("% x", row), column(row))
	},
	"Follow Stream":               followStyle(51),
	"an older Wireshark's Follow": followStyle(49),
}

func followStyle(hexWidth int) func(int, []byte) string {
	return func(offset int, row []byte) string {
		left, right := row[:min(8, len(row))], row[min(8, len(row)):]
		return fmt.Sprintf("%08X  %-*s%s %s", offset, hexWidth, fmt.Sprintf("% x  % x", left, right), column(left), column(right))
	}
}

func column(row []byte) string {
	dump := hex.Dump(row)
	if dump == "" {
		return ""
	}
	return dump[strings.IndexByte(dump, '|')+1 : len(dump)-len("|\n")]
}

func dumpGivesItsBytes(t *rapid.T) {
	// These bytes make text columns that look like hex, gaps and bars.
	piece := rapid.SliceOfN(rapid.SampledFrom([]byte("ab01 |:.\x00\xff")), 1, 40)
	name := rapid.SampledFrom([]string{"xxd", "hexdump -C", "Wireshark's Hex Dump", "Follow Stream", "an older Wireshark's Follow"}).Draw(t, "style")
	margin := rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "margin")
	end := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n"}).Draw(t, "end")
	pieces := 1
	if strings.Contains(name, "Follow") {
		pieces = rapid.IntRange(1, 5).Draw(t, "pieces")
	}
	var text strings.Builder
	var want [2][]byte
	for range pieces {
		side := rapid.IntRange(0, min(1, pieces-1)).Draw(t, "side")
		for row := range slices.Chunk(piece.Draw(t, "piece"), 16) {
			text.WriteString(margin + strings.Repeat("    ", side) + rowStyles[name](len(want[side]), row) + end)
			want[side] = append(want[side], row...)
		}
	}
	if want[0] == nil { // with one side, nothing tells which it is
		want[0], want[1] = want[1], nil
	}
	d := NewHex(&wiretest.Source{Chunks: wiretest.Split([]byte(text.String()), wiretest.ChunkSizes().Draw(t, "sizes")...)}, false).(*Dump)
	wiretest.Equal(t, want[1] != nil, d.TwoSided())
	var got [2][]byte
	for {
		row, fromServer, err := d.Next()
		if err == io.EOF {
			break
		}
		wiretest.NoError(t, err)
		side := map[bool]int{true: 1}[fromServer]
		got[side] = append(got[side], row...)
	}
	wiretest.Equal(t, want, got)
}

// FuzzText checks that how the text is cut into reads changes nothing.
func FuzzText(f *testing.F) {
	for _, texts := range []map[string]string{acceptedDumps, refusedDumps, acceptedDecimal, refusedDecimal} {
		for text := range texts {
			f.Add(text[:min(len(text), 1000)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, open := range []func(io.Reader, bool) Reader{NewHex, NewDecimal} {
			got, err := io.ReadAll(io.LimitReader(open(strings.NewReader(text), false), 1<<16))
			slowly, slowErr := io.ReadAll(io.LimitReader(open(iotest.OneByteReader(strings.NewReader(text)), false), 1<<16))
			wiretest.Equal(t, true, bytes.Equal(got, slowly))
			wiretest.Equal(t, fmt.Sprint(err), fmt.Sprint(slowErr))
			refusal(t, err)
		}
	})
}
