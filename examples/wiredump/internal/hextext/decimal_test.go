package hextext

import (
	"io"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var acceptedDecimal = map[string]string{
	"":                        "",
	"1,0,72,73,":              "\x01\x00HI",
	"[1 0 72 73]\n[255]":      "\x01\x00HI\xff",
	"\ufeff{ 1,\r\n\t2 }\r\n": "\x01\x02",
	"[[1, 2], [3]]":           "\x01\x02\x03",
	"[-1, -128, 127]":         "\xff\x80\x7f",
}

var refusedDecimal = map[string]string{
	"1 256":           "line 1, column 3: a byte is",
	"1\r\n-129":       "line 2, column 1: a byte is",
	"1 1234567890123": "column 3: a byte is",
	"1 - 2":           "column 3: a byte is",
	"1 -01":           "column 3: a byte is",
	"10 00":           "column 4: a number with a leading zero",
	"1,,2":            "column 3: " + strayComma,
	"1-2":             "'-' is not decimal",
	"1.5":             "'.' is not decimal",
	"0x10":            "use -hex",
	"(2) [1, 2]":      "'(' is not decimal",
	"\xff\xfe1\x00":   "UTF-16",
}

func TestDecimal(t *testing.T) {
	for text, want := range acceptedDecimal {
		got, err := io.ReadAll(NewDecimal(strings.NewReader(text), false))
		wiretest.NoError(t, err)
		wiretest.Equal(t, want, string(got))
	}
	for text, want := range refusedDecimal {
		_, err := io.ReadAll(NewDecimal(strings.NewReader(text), false))
		refusal(t, err, want)
	}
	got, err := datagrams(NewDecimal(strings.NewReader("1 2\r\n\r\n3"), true))
	wiretest.NoError(t, err)
	wiretest.Equal(t, []string{"1:0102", "3:03"}, got)
}
