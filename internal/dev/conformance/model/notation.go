package model

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Format spells v in the notation that the conformance tests of package shapes define.
func (t *Type) Format(v Value) string { return strings.Join(t.words(nil, v), " ") }

var brackets = map[Kind][2]string{Slice: {"[", "]"}, Array: {"[", "]"}, Map: {"<", ">"}, Struct: {"{", "}"}}

func (t *Type) words(words []string, v Value) []string {
	switch t.Kind {
	case Bool:
		return append(words, strconv.FormatBool(v.Bits != 0))
	case Integer:
		prefix := "i"
		if t.Bits == 64 {
			prefix = "l"
		}
		if t.Signed {
			return append(words, prefix+strconv.FormatInt(int64(v.Bits), 10))
		}
		return append(words, prefix+strconv.FormatUint(v.Bits, 10))
	case Float:
		return append(words, fmt.Sprintf("f%016x", math.Float64bits(t.float(v))))
	case Time:
		return append(words, fmt.Sprintf("t%d", int64(v.Bits)))
	case Duration:
		return append(words, fmt.Sprintf("d%d", int64(v.Bits)))
	case String:
		return append(words, fmt.Sprintf("s%x", v.Text))
	case Bytes, ByteArray:
		return append(words, fmt.Sprintf("b%x", v.Text))
	case Pointer, Union:
		if len(v.Items) == 0 {
			return append(words, "null")
		} else if t.Kind == Pointer {
			return t.Elem.words(words, v.Items[0])
		}
		variant := t.variant(v.Bits)
		return variant.words(append(words, "u", url.QueryEscape(variant.Name)), v.Items[0])
	}
	words = append(words, brackets[t.Kind][0])
	for i, item := range v.Items {
		if t.isRetired(i) {
			continue
		}
		if t.Kind == Struct {
			words = append(words, url.QueryEscape(t.Fields[i].Name))
		}
		words = t.itemType(i).words(words, item)
	}
	return append(words, brackets[t.Kind][1])
}

// Parse reads what Format writes, and the looser forms that a runner may answer with.
func (t *Type) Parse(text string) (v Value, err error) {
	p := parser{strings.Split(text, " ")}
	f := catch(func() {
		v = p.value(t, t.Name)
		p.expect(len(p.words) == 0, "the end", t.Name)
	})
	if f.Failed() {
		return Value{}, fmt.Errorf("%s: %s", f.Field, f.Cause)
	}
	return v, nil
}

type parser struct{ words []string }

func (p *parser) expect(ok bool, what, path string) {
	if !ok {
		fail(fmt.Sprintf("expected %s, with %d words left", what, len(p.words)), path, 0)
	}
}

// accept takes the next word if it is this one.
func (p *parser) accept(word string) bool {
	if len(p.words) == 0 || p.words[0] != word {
		return false
	}
	p.words = p.words[1:]
	return true
}

// prefixed takes the next word, which must start with one of the letters.
func (p *parser) prefixed(letters, path string) (letter byte, rest string) {
	p.expect(len(p.words) > 0 && strings.IndexAny(p.words[0], letters) == 0, "a word that starts with one of "+letters, path)
	word := p.words[0]
	p.words = p.words[1:]
	return word[0], word[1:]
}

// name takes the next word, and returns a test of whether it stands for a name in Go.
func (p *parser) name(path string) func(goName string) bool {
	p.expect(len(p.words) > 0, "a name", path)
	name, err := url.QueryUnescape(p.words[0])
	p.expect(err == nil, "a name", path)
	p.words = p.words[1:]
	return func(goName string) bool {
		return strings.EqualFold(strings.TrimRight(name, "_"), strings.TrimRight(goName, "_"))
	}
}

func (p *parser) value(t *Type, path string) (v Value) {
	switch t.Kind {
	case Bool:
		if p.accept("true") {
			return Value{Bits: 1}
		}
		p.expect(p.accept("false"), "a bool", path)
	case Integer, Float, Time, Duration:
		return p.number(t, path)
	case String:
		v.Text = p.text("s", path)
	case Bytes, ByteArray:
		if len(p.words) > 0 && strings.HasPrefix(p.words[0], "s") { // a map's key, as a string of hex digits
			p.words[0] = "b" + (&parser{p.words[:1]}).text("s", path)
		}
		if !p.accept("[") {
			return Value{Text: p.text("b", path)}
		}
		for !p.accept("]") {
			v.Text += string([]byte{byte(p.number(&Type{Kind: Integer, Bits: 8}, path).Bits)})
		}
	case Pointer:
		if !p.accept("null") {
			v.Items = []Value{p.value(t.Elem, path)}
		}
	case Union:
		if !p.accept("null") {
			p.expect(p.accept("u"), "a union", path)
			is := p.name(path)
			i := slices.IndexFunc(t.Variants, func(v Variant) bool { return is(v.Type.Name) })
			p.expect(i >= 0, "a variant's name", path)
			return Value{Bits: uint64(t.Variants[i].Number), Items: []Value{p.value(t.Variants[i].Type, path)}}
		}
	case Struct:
		return p.fields(t, path)
	default:
		if p.accept(brackets[t.Kind][0]) {
			for i := 0; !p.accept(brackets[t.Kind][1]); i++ {
				v.Items = append(v.Items, p.value(t.itemType(i), path+"[]"))
			}
			p.expect(t.Kind != Map || len(v.Items)%2 == 0, "a value for each key", path)
			return v
		}
		p.expect(t.Kind != Map && t.Elem.Bits == 8 && !t.Elem.Signed, brackets[t.Kind][0], path)
		for _, b := range []byte(p.text("b", path)) {
			v.Items = append(v.Items, Value{Bits: uint64(b)})
		}
	}
	return v
}

func (p *parser) fields(t *Type, path string) Value {
	p.expect(p.accept("{"), "a struct", path)
	v, given := t.Zero(), map[string]bool{}
	for _, f := range t.Fields {
		if f.Retired {
			given[f.Name] = true // so that it may not be
		}
	}
	for !p.accept("}") {
		is := p.name(path)
		i := slices.IndexFunc(t.Fields, func(f Field) bool { return is(f.Name) && !given[f.Name] })
		p.expect(i >= 0, "a field's name", path)
		f := t.Fields[i]
		v.Items[i], given[f.Name] = p.value(f.Type, path+"."+f.Name), true
	}
	p.expect(len(given) == len(t.Fields), "every field", path)
	return v
}

func (p *parser) text(letter, path string) string {
	_, digits := p.prefixed(letter, path)
	b, err := hex.DecodeString(digits)
	p.expect(err == nil, "hex digits", path)
	return string(b)
}

func (p *parser) number(t *Type, path string) Value {
	letter, digits := p.prefixed(map[Kind]string{Integer: "ilf", Float: "f", Time: "t", Duration: "df"}[t.Kind], path)
	if letter != 'f' {
		n, ok := new(big.Int).SetString(digits, 10)
		p.expect(ok && (t.Signed && n.IsInt64() || !t.Signed && n.IsUint64()), "an integer of the right sign", path)
		if t.Signed {
			return signed(n.Int64())
		}
		return Value{Bits: n.Uint64()}
	}
	bits, err := strconv.ParseUint(digits, 16, 64)
	p.expect(err == nil, "a float's bits", path)
	switch x := math.Float64frombits(bits); t.Kind {
	case Float:
		p.expect(math.IsNaN(x) || t.float(t.ofFloat(x)) == x, "a value that a float32 holds", path)
		return t.ofFloat(x)
	case Duration:
		// The longest durations round to 2^63 ns, which is just past an int64.
		p.expect(math.Abs(x) < 1e13, "a duration", path)
		return signed(int64(max(min(math.Round(x*1e6), math.Nextafter(1<<63, 0)), -1<<63)))
	default:
		p.expect(x == math.Trunc(x) && math.Abs(x) <= 1<<53 && (t.Signed || x >= 0), "a whole number", path)
		return signed(int64(x))
	}
}
