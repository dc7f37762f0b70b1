package hextext

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func readHex(text string) ([]byte, error) {
	return io.ReadAll(newHexReader(strings.NewReader(text), false))
}

var acceptedHex = map[string]string{
	"":                                    "",
	"01 AB cD":                            "01abcd",
	"01abcd":                              "01abcd",
	"01-AB-CD":                            "01abcd",
	"01-AB-\nCD":                          "01abcd",
	"01-AB-CD 68-69":                      "01abcd6869",
	"01:ab:cd:ef":                         "01abcdef",
	"0x01, 0xab, 0XCD,":                   "01abcd",
	"0x1,0x2 , 0x0,\n\t0xf,\n":            "0102000f",
	"0x01 0xab":                           "01ab",
	"\ufeff01 ab\r\n\r\ncd\r\n":           "01abcd",
	"01\rab\rcd":                          "01abcd",
	"\t01\tab  cd\u00a0ef\u3000 \n":       "01abcdef",
	"0100 0200 0000 6869\n6869 21":        "0100020000006869686921",
	"010002000000 6869":                   "0100020000006869",
	"0100 02000000 6869":                  "0100020000006869",
	"00 00 02000000 6869":                 "0000020000006869",
	"6869  6869":                          "68696869",
	"00000000\n0000":                      "000000000000",
	"00112233445566778899aabbccddeeff 01": "00112233445566778899aabbccddeeff01",
	"00 01 02 03 04 05 06 07  08 09":      "00010203040506070809",
	"0x30,  0x31,  0x01":                  "303101",
}

func TestHexAsPeoplePasteIt(t *testing.T) {
	for text, want := range acceptedHex {
		t.Run(fmt.Sprintf("%q", text), func(t *testing.T) {
			got, err := readHex(text)
			wiretest.NoError(t, err)
			wiretest.Equal(t, want, hex.EncodeToString(got))
		})
	}
}

var refusedHex = []struct {
	name, text   string
	before       string // the bytes that come out first
	line, column int
	hint         string
}{
	{"single digits", "1 2", "", 1, 1, oddDigits},
	{"odd word", "01 ab\r\ncd 012", "01abcd", 2, 4, oddDigits},
	{"odd run", "00112233445566778", "0011223344556677", 1, 1, oddDigits},
	{"byte cut by a line end", "01 a\nb", "01", 1, 4, oddDigits},
	{"wide number", "0x01, 0x0102", "01", 1, 7, widePrefixed},
	{"very wide number", "0x00112233445566778899", "", 1, 1, widePrefixed},
	{"prefix alone", "0x", "", 1, 1, widePrefixed},
	{"decimal list", "10, 20, 30", "", 1, 1, maybeDecimal},
	{"decimal among hex", "0x01, 0x02, 10", "0102", 1, 13, maybeDecimal},
	{"decimal on the next line", "0x01,\n10", "01", 2, 1, maybeDecimal},
	{"offset with 0x", "0x10 01 02", "10", 1, 6, maybeDecimal},
	{"missing element", "0x01,, 0x02", "01", 1, 6, strayComma},
	{"comma first", ", 0x02", "", 1, 1, strayComma},
	{"negative number", "0x01, -0x02", "01", 1, 7, strayJoiner},
	{"joined prefixes", "0x01-0x02", "", 1, 5, strayJoiner},
	{"joined run", "01-0203", "01", 1, 4, strayJoiner},
	{"dash after a run", "001122334455667788-01", "001122334455667788", 1, 19, strayJoiner},
	{"short offset", "00: 01 02", "00", 1, 5, strayJoiner},
	{"time of day", "12:30:45 01 02 03", "123045", 1, 10, mixedColons},
	{"date and time", "01-02-27 12:30:45", "01022712", 1, 13, mixedColons},
	{"xxd", "00000000: 0100 0200 0000 6869  ......hi", "", 1, 9, strayJoiner},
	{"tcpdump", "\t0x0000:  0100 0200", "", 1, 2, widePrefixed},
	{"hexdump -C", "00000000  01 00 02 00  |....|", "", 1, 1, offsetColumn},
	{"Wireshark", "0000   01 00 02 00", "", 1, 1, offsetColumn},
	{"Wireshark, cut", "1230   01 00 02 00", "", 1, 1, offsetColumn},
	{"Wireshark, first offset not selected", "01 00\n0002   02 00", "0100", 2, 1, offsetColumn},
	{"od", "0000000 000001 000002", "", 1, 1, oddDigits},
	{"od -Ax -tx1, cut", "000005 01 00", "", 1, 1, offsetColumn},
	{"eight-digit offset, cut", "00000010 01 00", "", 1, 1, offsetColumn},
	{"offset after a tab", "0010\t0100", "", 1, 1, offsetColumn},
	{"offset as wide as the data", "0000 0100 0200", "", 1, 1, offsetColumn},
	{"text column", "01 68 69  .hi", "016869", 1, 11, "'.' is not hex"},
	{"text column that starts as hex", "61 62 00  ab.", "616200", 1, 13, "'.' is not hex"},
	{"text column that is all hex", "20 61 62 63 64   abcd", "2061626364", 1, 18, textColumn},
	{"letter", "01 ab\n\ncdzz", "01abcd", 3, 3, "'z' is not hex"},
	{"letter after a word", "01ab z", "01ab", 1, 6, "'z' is not hex"},
	{"letter after a run", "001122334455667788z", "001122334455667788", 1, 19, "'z' is not hex"},
	{"second prefix", "0x0x1", "", 1, 4, "'x' is not hex"},
	{"second prefix in a list", "0x1, 0x2, 0x0x03, ", "0102", 1, 14, "'x' is not hex"},
	{"letter after a prefixed byte", "0x01, 0x12g", "01", 1, 11, "'g' is not hex"},
	{"cut text column", "01 00  ab.", "0100", 1, 10, "'.' is not hex"},
	{"letter in an indented line", "  01abz", "01ab", 1, 7, "'z' is not hex"},
	{"binary", "01 \x80", "01", 1, 4, "leave out -hex"},
	{"braces", "{0x01}", "", 1, 1, "'{' is not hex"},
	{"escape", "01 \x1b[2J", "01", 1, 4, `'\x1b' is not hex`},
	{"bidi", "\u00a001\u202e", "01", 1, 4, `'\u202e' is not hex`},
	{"UTF-16", "\xff\xfe0\x001\x00", "", 1, 1, "UTF-16"},
	{"UTF-16 with no mark", "0\x001\x00", "", 1, 2, "UTF-16"},
}

func TestHexThatCouldBeMisreadIsRefused(t *testing.T) {
	for _, c := range refusedHex {
		t.Run(c.name, func(t *testing.T) {
			got, err := readHex(c.text)
			refusal(t, err, fmt.Sprintf("line %d, column %d: ", c.line, c.column), c.hint)
			wiretest.Equal(t, c.before, hex.EncodeToString(got))
		})
	}
}

func TestOneLongLineIsStreamed(t *testing.T) {
	for _, unit := range []string{"ab", "ab ", "AB-", "0xab, ", "abcd "} {
		const chunks, perChunk = 100, 100
		src := &wiretest.Source{Chunks: slices.Repeat([][]byte{bytes.Repeat([]byte(unit), perChunk)}, chunks)}
		h := newHexReader(src, false)
		for left := chunks - 1; left >= 0; left-- {
			_, err := h.Read(make([]byte, 2*perChunk))
			wiretest.NoError(t, err)
			wiretest.Equal(t, left, len(src.Chunks))
		}
		wiretest.Equal(t, true, h.out.Cap() < 4<<10)
	}
}

var properties = wiretest.Properties{
	"hex in any style gives its bytes": func(t *rapid.T) {
		lines := rapid.SliceOfN(wiretest.Bytes(40), 0, 5).Draw(t, "lines")
		var text strings.Builder
		for _, line := range lines {
			format := rapid.SampledFrom([]string{"%02x", "%02X", "%#x", "0x%02X"}).Draw(t, "format")
			separators := []string{"", " ", "-", ":"}
			if !strings.HasPrefix(format, "%02") {
				separators = []string{", ", ",", " ", ",\t"}
			}
			separator := rapid.SampledFrom(separators).Draw(t, "separator")
			words := make([]string, len(line))
			for i, b := range line {
				words[i] = fmt.Sprintf(format, b)
			}
			text.WriteString(strings.Join(words, separator) + rapid.SampledFrom([]string{"\n", "\r\n", "\r", " \n\n"}).Draw(t, "end"))
		}
		src := &wiretest.Source{Chunks: wiretest.Split([]byte(text.String()), wiretest.ChunkSizes().Draw(t, "sizes")...)}
		got, err := io.ReadAll(newHexReader(src, false))
		wiretest.NoError(t, err)
		wiretest.Equal(t, bytes.Join(lines, nil), got)
	},
	"any mix of hex and punctuation is read soundly": func(t *rapid.T) {
		pieces := []string{"ab ", "01-", "61:", "0x1f, ", "0", "00112233445566778899", "0x", " ", ",", "\n", "z"}
		checkHex(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
	},
	"a dump gives its bytes": dumpGivesItsBytes,
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

var hexWord = regexp.MustCompile(`(?i)0x([0-9a-f]+)|[0-9a-f]+`)

// checkHex holds the reader to a plain model, and to itself on single characters,
// which leave it no short cut.
func checkHex(t wiretest.TB, text string) {
	got, err := readHex(text)
	slowly, slowErr := io.ReadAll(newHexReader(iotest.OneByteReader(strings.NewReader(text)), false))
	wiretest.Equal(t, got, slowly)
	wiretest.Equal(t, fmt.Sprint(err), fmt.Sprint(slowErr))

	var digits strings.Builder
	for _, m := range hexWord.FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			m[0] = fmt.Sprintf("%02s", m[1])
		}
		digits.WriteString(strings.ToLower(m[0]))
		if err == nil && (len(m[0])%2 != 0 || len(m[1]) > 2) {
			t.Fatalf("took the word %q", m[0])
		}
	}
	if err == nil {
		wiretest.Equal(t, digits.String(), hex.EncodeToString(got))
		return
	}
	wiretest.Equal(t, true, strings.HasPrefix(digits.String(), hex.EncodeToString(got)))
	refusal(t, err, "hex: line ")
}

func FuzzHex(f *testing.F) {
	for text := range acceptedHex {
		f.Add(text)
	}
	for _, c := range refusedHex {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkHex(t, text) })
}

// refusal checks that err says all of parts, in printable ASCII.
func refusal(t wiretest.TB, err error, parts ...string) {
	t.Helper()
	text := fmt.Sprint(err)
	lacks := func(part string) bool { return !strings.Contains(text, part) }
	if slices.ContainsFunc(parts, lacks) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Fatalf("the error is %q; want printable ASCII with %q", text, parts)
	}
}
