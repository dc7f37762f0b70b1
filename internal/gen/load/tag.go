package load

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// options is what a field's wire tag says.
type options struct {
	numbers
	count  schema.Count
	length int64 // with schema.CountFixed
	max    int64

	skip, send, key     bool
	extension, optional bool
	asBody              bool
	id                  uint8
	was                 []string
}

// numbers are the options that reach into structs, lists, maps and pointers.
type numbers struct {
	integers  schema.Encoding // Varint, Zigzag or neither
	bigEndian bool
	step      float64
	// body says that the struct at the end of those is a body. It reaches no further.
	body bool
}

// within returns what applies to a field with the options n in a struct that is
// under outer. The field's own options win.
func (n numbers) within(outer numbers) numbers {
	if n.bigEndian {
		return n
	}
	if n.integers != "" {
		outer.integers = n.integers
	}
	if n.step != 0 {
		outer.step = n.step
	}
	return outer
}

// each returns n's options one at a time, in the order of their names.
func (n numbers) each() (single []numbers) {
	for _, one := range []numbers{{bigEndian: n.bigEndian}, {step: n.step}, {integers: n.integers}} {
		if one != (numbers{}) {
			single = append(single, one)
		}
	}
	return single
}

// String spells the first of n's options as in a tag.
func (n numbers) String() string {
	switch {
	case n.bigEndian:
		return "be"
	case n.step != 0:
		return "step=" + strconv.FormatFloat(n.step, 'f', -1, 64)
	}
	return string(n.integers)
}

var (
	// tagPair is looser than the convention, so as to find what Lookup passes over.
	tagPair = regexp.MustCompile(`(\w+)\s*[:=]?\s*("(?:[^"\\]|\\.)*"|[^\s"]*)`)
	// nearKey and wireValue tell a typing mistake from another library's tag.
	nearKey   = regexp.MustCompile(`(?i)^(w[ire]{2,4}s?|iwre|(game)?wire(gen)?)$`)
	wireValue = regexp.MustCompile(`^"?(len(8|16|32)|cstring|(fixed|ext)=\d+(,optional)?)"?$`)
)

// parseTag reads a field's whole struct tag. It returns the good options even if
// others are bad.
func parseTag(tag string) (o options, err error) {
	value, found := reflect.StructTag(tag).Lookup("wire")
	meant := 0
	for _, pair := range tagPair.FindAllStringSubmatch(tag, -1) {
		otherLibrary := pair[1] == "json" || pair[1] == "yaml" || pair[1] == "db"
		if nearKey.MatchString(pair[1]) || wireValue.MatchString(pair[0]) || wireValue.MatchString(pair[2]) && !otherLibrary && !found {
			meant++
		}
	}
	switch {
	case meant > 1 || meant == 1 && !found:
		return o, fmt.Errorf(`the tag %#q looks misspelt; write wire:"..." once, with quotes and with commas between its options`, tag)
	case !found:
		return o, nil
	case strings.TrimSpace(value) == "-":
		return options{skip: true}, nil
	}
	var faults []error
	given := map[string]string{} // by group: a field has one option of each
	for option := range strings.SplitSeq(value, ",") {
		option = strings.TrimSpace(option)
		group, err := o.set(option)
		if earlier := given[group]; err == nil && earlier != "" && group != "was" {
			err = fmt.Errorf("%s and %s cannot both apply; keep one", earlier, option)
		}
		given[group], faults = option, append(faults, err)
	}
	if o.optional && given["ext"] == "" {
		faults = append(faults, errors.New("optional is for an extension; add ext=N, or drop it and make the field a pointer"))
	}
	return o, errors.Join(faults...)
}

// set applies one option, and returns the name of its group.
func (o *options) set(option string) (group string, err error) {
	switch option {
	case "len8", "len16", "len32", "cstring":
		o.count = schema.Count(option)
		return "count", nil
	case "varint", "zigzag":
		o.integers = schema.Encoding(option)
		return "integers", nil
	case "be":
		o.bigEndian = true
	case "optional":
		o.optional = true
	case "key":
		o.key = true
	case "body":
		o.asBody = true
	case "send":
		o.send = true
	case "-":
		return option, errors.New(`a field that is not sent takes no other option; write just wire:"-"`)
	default:
		return o.setValue(option)
	}
	return option, nil
}

func (o *options) setValue(option string) (group string, err error) {
	name, value, _ := strings.Cut(option, "=")
	switch name {
	case "fixed", "max":
		n, err := strconv.ParseUint(value, 10, 31)
		if err != nil || n == 0 {
			return name, fmt.Errorf("%q needs a size from 1 to 2147483647, as in %s=20", option, name)
		}
		if name == "fixed" {
			o.count, o.length = schema.CountFixed, int64(n)
			return "count", nil
		}
		o.max = int64(n)
	case "ext":
		id, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return name, fmt.Errorf("%q needs an ID from 0 to 255, as in ext=2", option)
		}
		o.extension, o.id = true, uint8(id)
	case "step":
		// Within these bounds every multiple that can be sent is a finite float32.
		step, err := strconv.ParseFloat(value, 64)
		if err != nil || !(1e-20 <= step && step <= 1e20) {
			return name, fmt.Errorf("%q needs a number from 1e-20 to 1e20, as in step=0.01", option)
		}
		o.step = step
	case "was":
		if !token.IsIdentifier(value) {
			return name, fmt.Errorf("%q needs the field's earlier name, as in was=Health", option)
		}
		o.was = append(o.was, value)
	default:
		return name, fmt.Errorf("unknown wire option %q; use len8, len16, len32, fixed=N, cstring, max=N, varint, zigzag, be, step=X, ext=N, optional, key, body, was=Name, send or -", option)
	}
	return name, nil
}
