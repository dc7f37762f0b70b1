package schema

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outline spells a group as its columns' paths and widths, then its tables and its extensions.
func outline(g *Group) (parts []string) {
	for _, c := range g.Columns {
		parts = append(parts, fmt.Sprint(c.Path, " ", []any{c.Bits, c.Bits, c.Bits, "text", "content"}[c.Kind]))
	}
	for _, t := range g.Tables {
		parts = append(parts, fmt.Sprint(t.Path, " by ", len(t.Keys), outline(t.Group)))
	}
	for _, x := range g.Extensions {
		parts = append(parts, fmt.Sprint("ext ", x.ID, outline(x)))
	}
	return parts
}

// Which columns a type has is part of the wire format, and a round trip cannot see it change.
func TestSnapshotColumns(t *testing.T) {
	of := func(kind Kind) *Type { return &Type{Kind: kind} }
	array := func(n int64, elem *Type) *Type { return &Type{Kind: KindArray, Length: n, Elem: elem} }
	named := func(name string) *Type { return &Type{Kind: KindStruct, Name: name} }
	for _, c := range []struct {
		field *Type
		count int    // of the parts
		last  string // of them
	}{
		{of(KindBool), 1, "M.F 1"},
		{of(KindTime), 2, "M.F 32"},
		{&Type{Kind: KindFloat64, Encoding: Stepped, Step: 1}, 1, "M.F 32"},
		{&Type{Kind: KindOptional, Elem: of(KindInt16)}, 2, "M.F 16"},
		{array(64, of(KindInt8)), 64, "M.F[63] 8"},
		{array(65, of(KindInt8)), 1, "M.F by 1 [M.F[] 8]"},
		{array(2, array(33, of(KindBool))), 2, "M.F[1] by 1 [M.F[1][] 1]"},
		{&Type{Kind: KindBytes, Count: CountFixed, Length: 64}, 64, "M.F[63] 8"},
		{&Type{Kind: KindBytes, Count: CountFixed, Length: 65}, 1, "M.F content"},
		{&Type{Kind: KindBytes, Count: Count8}, 1, "M.F text"},
		{&Type{Kind: KindString, Count: CountCString}, 1, "M.F content"},
		{&Type{Kind: KindList, Elem: of(KindInt8)}, 1, "M.F content"},
		{&Type{Kind: KindMap, Key: of(KindString), Elem: of(KindInt8)}, 1, "M.F content"},
		{&Type{Kind: KindMap, Key: of(KindUint64), Elem: of(KindString)}, 1, "M.F by 2 [M.F[] text]"},
		{&Type{Kind: KindList, Elem: named("E")}, 1, "M.F by 1 [M.F[].A 8 ext 3 [M.F[].X 16]]"},
		{array(2, named("E")), 5, "ext 3 [M.F[0].X 16 M.F[1].X 16]"},
	} {
		p := &Protocol{
			Messages: []*Message{{Name: "M", Role: RoleSnapshot, StructID: "M"}},
			Structs: []*Struct{{ID: "M", Fields: []*Field{{Name: "F", Type: c.field}}}, {
				ID:         "E",
				Fields:     []*Field{{Name: "A", Type: of(KindUint8)}, {Name: "ID", Type: of(KindInt32), Key: true}},
				Extensions: []*Field{{Name: "X", Type: of(KindUint16), Ext: 3}},
			}},
		}
		if err := p.Resolve(); err != nil {
			t.Fatal(err)
		}
		parts := outline(p.Messages[0].Snapshot.Tables[0].Group)
		if diff := cmp.Diff(fmt.Sprint(c.count, " ", c.last), fmt.Sprint(len(parts), " ", parts[len(parts)-1])); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.field, diff)
		}
	}
}
