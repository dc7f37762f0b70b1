package main

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// options is what a field's wire tag says.
type options struct {
	skip      bool
	prefix    int   // 8, 16 or 32
	fixed     int64 // above 0
	extension bool
	id        uint8
}

var (
	// tagPair is looser than the convention, so as to find what Lookup passes over.
	tagPair = regexp.MustCompile(`(\w+)\s*[:=]?\s*("(?:[^"\\]|\\.)*"|[^\s"]*)`)
	// nearKey and wireValue tell a slip of the finger from another library's tag.
	nearKey   = regexp.MustCompile(`(?i)^(w[ire]{2,4}s?|iwre|(game)?wire(gen)?)$`)
	wireValue = regexp.MustCompile(`^"?(len(8|16|32)|(fixed|ext)=\d+)"?$`)
)

// parseTag reads a field's whole struct tag.
func parseTag(tag string) (options, error) {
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
		return options{}, fmt.Errorf(`the tag %#q looks misspelt; write wire:"..." once, with quotes and no spaces`, tag)
	case !found:
		return options{}, nil
	case strings.Contains(value, ","):
		return options{}, errors.New("a field takes one wire option; an extension has its own count, and is of fixed size as a [N]byte")
	}
	return parseOption(value)
}

func parseOption(option string) (options, error) {
	switch name, number, _ := strings.Cut(option, "="); {
	case option == "-":
		return options{skip: true}, nil
	case option == "len8", option == "len16", option == "len32":
		bits, err := strconv.Atoi(option[len("len"):])
		return options{prefix: bits}, err
	case name == "fixed":
		n, err := strconv.ParseUint(number, 10, 31)
		if err != nil || n == 0 {
			return options{}, fmt.Errorf("%q needs a size from 1 to 2147483647, as in fixed=20", option)
		}
		return options{fixed: int64(n)}, nil
	case name == "ext":
		id, err := strconv.ParseUint(number, 10, 8)
		if err != nil {
			return options{}, fmt.Errorf("%q needs an ID from 0 to 255, as in ext=2", option)
		}
		return options{extension: true, id: uint8(id)}, nil
	}
	return options{}, fmt.Errorf("unknown wire option %q; use len8, len16, len32, fixed=N, ext=N or -", option)
}
