package inspect

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/schema"
)

// BytesPerItem is how many bytes of a string or of hex count as one item in [Options.Short].
const BytesPerItem = 16

// writer spells values as text or as JSON, in printable ASCII.
type writer struct {
	buf       []byte
	json      bool
	short     int
	constants map[*schema.Enum]map[string]string
	// While muted is above 0 nothing is written. The part of a message that is left out
	// is still read, so that its faults are found.
	muted int
}

// either writes punctuation or a word of this package's own.
func (w *writer) either(text, json string) {
	if w.muted > 0 {
		return
	}
	if w.json {
		text = json
	}
	w.buf = append(w.buf, text...)
}

func (w *writer) both(s string) { w.either(s, s) }

// next starts an element or a member, with a separator unless it is the first.
func (w *writer) next() {
	if n := len(w.buf); n > 0 && w.buf[n-1] != '{' && w.buf[n-1] != '[' {
		w.either(" ", ",")
	}
}

// member starts a named value.
func (w *writer) member(name string) {
	if w.muted == 0 {
		w.next()
		w.word(name)
		w.either("=", ":")
	}
}

// word writes a name. In text it has no quotes, unless it could be misread without them.
func (w *writer) word(s string) {
	if w.muted > 0 {
		return
	}
	for i := range len(s) {
		if !inWord[s[i]] {
			w.quoted(s)
			return
		}
	}
	if w.json {
		w.buf = append(append(append(w.buf, '"'), s...), '"')
	} else {
		w.buf = append(w.buf, s...)
	}
}

var inWord = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$./+-:()[]" {
		table[c] = true
	}
	return table
}()

// quoted writes all of s. In JSON, s must be valid UTF-8.
func (w *writer) quoted(s string) {
	if w.muted > 0 {
		return
	}
	if !w.json {
		w.buf = strconv.AppendQuoteToASCII(w.buf, s)
		return
	}
	// Package json would let DEL, C1 controls and bidirectional overrides through.
	w.buf = append(w.buf, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			w.buf = append(w.buf, '\\', byte(r))
		case ' ' <= r && r <= '~':
			w.buf = append(w.buf, byte(r))
		default:
			for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				w.buf = hex.AppendEncode(append(w.buf, `\u`...), []byte{byte(unit >> 8), byte(unit)})
			}
		}
	}
	w.buf = append(w.buf, '"')
}

func (w *writer) integer(n int64) {
	if w.muted == 0 {
		w.buf = strconv.AppendInt(w.buf, n, 10)
	}
}

func (w *writer) null() { w.either("nil", "null") }

// shown returns how many to show of n things, of which perItem count as one item.
func (w *writer) shown(n, perItem int) int {
	if w.short <= 0 || w.short > n/perItem {
		return n
	}
	return w.short * perItem
}

// more ends a list of which n elements were left out.
func (w *writer) more(n int) {
	if n > 0 {
		w.next()
		w.either("...+", `{"$more":`)
		w.integer(int64(n))
		w.either("", "}")
	}
}

// blob writes a string or bytes, shortened. In JSON, one that is cut or is not UTF-8
// becomes an object, so that it cannot be taken for the real text.
func (w *writer) blob(s string, isText bool) {
	if w.muted > 0 {
		return
	}
	n := w.shown(len(s), BytesPerItem)
	valid := isText && utf8.ValidString(s)
	for valid && n < len(s) && !utf8.RuneStart(s[n]) {
		n--
	}
	isObject := n < len(s) || isText && !valid
	if isObject && valid {
		w.either("", `{"$text":`)
	} else if isObject {
		w.either("", `{"$hex":`)
	}
	if valid || isText && !w.json {
		w.quoted(s[:n])
	} else {
		w.either("0x", `"`)
		w.buf = hex.AppendEncode(w.buf, []byte(s[:n]))
		w.either("", `"`)
	}
	if n < len(s) {
		w.either("...+", `,"$more":`)
		w.integer(int64(len(s) - n))
	}
	if isObject {
		w.either("", "}")
	}
}

// number writes a value in the form that [readNumber] returns.
func (w *writer) number(t *schema.Type, bits uint64) {
	if w.muted > 0 {
		return
	}
	switch t.Kind {
	case schema.KindBool:
		w.buf = strconv.AppendBool(w.buf, bits != 0)
	case schema.KindFloat32:
		w.float(float64(math.Float32frombits(uint32(bits))), bits, 32)
	case schema.KindFloat64:
		w.float(math.Float64frombits(bits), bits, 64)
	case schema.KindTime:
		w.word(time.UnixMicro(int64(bits)).UTC().Format(time.RFC3339Nano))
	case schema.KindDuration:
		w.word(strings.Replace(time.Duration(bits).String(), "\u00b5", "u", 1))
	default:
		digits := appendInteger(make([]byte, 0, 20), t, bits)
		if name, ok := w.constants[t.Enum][string(digits)]; ok {
			w.word(name)
		} else if w.json && t.Kind.Width() == 8 {
			// JavaScript and jq round a number past 2^53.
			w.buf = append(append(append(w.buf, '"'), digits...), '"')
		} else {
			w.buf = append(w.buf, digits...)
		}
	}
}

func appendInteger(dst []byte, t *schema.Type, bits uint64) []byte {
	if t.Kind.IsSigned() {
		return strconv.AppendInt(dst, int64(bits), 10)
	}
	return strconv.AppendUint(dst, bits, 10)
}

// float writes the fewest digits that read back as x. JSON has no NaN or infinity, so
// there they are strings.
func (w *writer) float(x float64, bits uint64, width int) {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		w.word(fmt.Sprintf("NaN(%#x)", bits))
	case math.IsInf(x, 0):
		w.word(fmt.Sprint(x))
	case size == 0 || 1e-6 <= size && size < 1e15:
		w.buf = strconv.AppendFloat(w.buf, x, 'f', -1, width)
	default:
		w.buf = strconv.AppendFloat(w.buf, x, 'e', -1, width)
	}
}

// beginTagged starts a value whose type must be named: a variant or an unknown extension.
// It is Name(value) in text and {"Name":value} in JSON.
func (w *writer) beginTagged(name string) {
	w.either("", "{")
	w.word(name)
	w.either("(", ":")
}

func (w *writer) endTagged() { w.either(")", "}") }

// beginPair starts a map's entry. JSON gets a list of entries, since the keys of an
// object could not hold every Go string.
func (w *writer) beginPair()  { w.either("", `{"key":`) }
func (w *writer) beginValue() { w.either(":", `,"value":`) }
func (w *writer) endPair()    { w.either("", "}") }
