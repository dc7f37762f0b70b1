// Package released tests that today's code keeps its promises to the release at commit
// d6cb0cb: what that release stored still opens, and its clients still play.
//
// The files in the module's testdata/d6cb0cb are the stored half, and the README there says how
// they were made. This package has their layout, which the recorder and the tests share.
package released

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// Record is one message of a recording, and a line of its file.
type Record struct {
	// Sender is "client" or "server".
	Sender string `json:"sender"`
	// Name is that of the declared type that the message carries, or else of a control
	// message, such as "peer.Ping".
	Name string `json:"name"`
	// Form says how a snapshot was encoded.
	Form string `json:"form,omitempty"`
	// Seq is a snapshot's sequence number.
	Seq uint32 `json:"seq,omitempty"`
	// Hex is the whole message, with its header.
	Hex string `json:"hex"`
	// Value is what the sender was given, in the notation of [Describe].
	Value any `json:"value,omitempty"`
}

// Describe returns v in the notation of wiredump -json, less the fields that are zero or
// empty. So a value reads the same in a version of its type that has gained extensions.
// It uses no generated code.
func Describe(v any) any { return describe(reflect.ValueOf(v)) }

func describe(v reflect.Value) any {
	switch value := v.Interface().(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case time.Duration:
		return value.String()
	case []byte:
		return hex.EncodeToString(value)
	case int64, uint64:
		return fmt.Sprint(value)
	}
	if v.Type().Name() == "Mood" {
		return []string{"Calm", "Angry", "Sleepy"}[v.Uint()]
	}
	switch v.Kind() {
	case reflect.Pointer:
		return describe(v.Elem())
	case reflect.Interface:
		return map[string]any{v.Elem().Type().Name(): describe(v.Elem())}
	case reflect.Struct:
		return describeFields(v)
	case reflect.Map:
		return describeEntries(v)
	case reflect.Slice, reflect.Array:
		var elements []any
		for _, element := range v.Seq2() {
			elements = append(elements, describe(element))
		}
		return elements
	case reflect.Bool, reflect.String:
		return v.Interface()
	}
	return number(v)
}

func describeFields(v reflect.Value) map[string]any {
	fields := map[string]any{}
	for i := range v.NumField() {
		field := v.Field(i)
		isList := field.Kind() == reflect.Slice || field.Kind() == reflect.Map
		if field.IsZero() || isList && field.Len() == 0 {
			continue
		}
		fields[v.Type().Field(i).Name] = describe(field)
	}
	return fields
}

func describeEntries(v reflect.Value) []any {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		if a.Kind() == reflect.String {
			return cmp.Compare(a.String(), b.String())
		}
		return cmp.Compare(number(a), number(b))
	})
	var entries []any
	for _, key := range keys {
		entries = append(entries, map[string]any{"key": describe(key), "value": describe(v.MapIndex(key))})
	}
	return entries
}

// number returns v as encoding/json reads any number.
func number(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }
