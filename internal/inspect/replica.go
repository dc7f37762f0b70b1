package inspect

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// replica follows one type of snapshot with the library's own Replica. Where generated
// code would describe the tables and turn their rows into a Go value, this file describes
// them from the schema, and state.go writes the rows out.
type replica struct {
	declared *schema.Message
	*snapshot.Replica[state]
	newest  uint32 // the last sequence number that was applied
	started bool
	misfit  bool               // some snapshot did not fit the schema, and later ones may build on it
	skipped []skippedExtension // in the snapshot that is being applied
}

// skippedExtension is one that the sender has and the schema lacks.
type skippedExtension struct {
	table *schema.Table
	id    uint8
}

// state is a replica's tables, which are valid until it applies the next snapshot.
type state struct {
	tables []wire.Rows
	// plain is the ordinary message of a plain snapshot, on its way to being packed.
	plain []byte
}

func newReplica(m *schema.Message) *replica {
	r := &replica{declared: m}
	description := &wire.Snapshot[state]{
		Read: r.readPlain,
		Pack: r.packPlain,
		Unpack: func(tables []wire.Rows, s *state) error {
			s.tables = tables
			return nil
		},
	}
	for _, t := range m.Snapshot.Tables {
		table := wire.Table{
			Path: t.Path, Words: t.Words, Blobs: t.Blobs, RowSize: int64(t.FixedRowSize()),
			Keys: describeColumns(t.Keys), Group: describeGroup(t.Group),
			Skipped: func(id uint8) { r.noteSkipped(t, id) },
		}
		if t.Kind == schema.TableArray {
			table.Parent, table.Array, table.Limit = t.Parent.Index, true, int(t.Type.Length)
		} else if t.Kind != schema.TableRoot {
			table.Parent, table.Limit = t.Parent.Index, int(t.Type.Limit())
		}
		description.Tables = append(description.Tables, table)
	}
	r.Replica = snapshot.NewReplicaOf(description)
	return r
}

func (r *replica) noteSkipped(t *schema.Table, id uint8) {
	if x := (skippedExtension{t, id}); !slices.Contains(r.skipped, x) {
		r.skipped = append(r.skipped, x)
	}
}

func describeGroup(g *schema.Group) wire.Group {
	group := wire.Group{ID: g.ID, Required: g.Required, Path: g.Path, Columns: describeColumns(g.Columns)}
	for _, t := range g.Tables {
		group.Tables = append(group.Tables, t.Index)
	}
	for _, x := range g.Extensions {
		group.Extensions = append(group.Extensions, describeGroup(x))
	}
	return group
}

func describeColumns(columns []*schema.Column) (described []wire.Column) {
	for _, c := range columns {
		column := wire.Column{Kind: wire.ColumnKind(c.Kind), Path: c.Path, At: c.At, Bits: uint8(c.Bits), Signed: c.Signed, Time: c.Time}
		switch c.Kind {
		case schema.ColumnText:
			column.Limit = int(c.Node.Type.Limit())
		case schema.ColumnContent:
			column.Check = func(in *wire.Decoder) error { return checkContent(in, c.Node) }
		}
		described = append(described, column)
	}
	return described
}

// checkContent reads the bytes of a content column, and writes nothing.
func checkContent(in *wire.Decoder, n *schema.Node) error {
	content := in.View(in.Len())
	d := decoder{writer: writer{muted: 1}}
	d.start(len(content))
	if !d.contentColumn(content, n) {
		return d.err("")
	}
	return nil
}

// describe applies a snapshot, and writes its numbers, who came and went, and the state.
// If the snapshot is sound but cannot be applied, the note says why.
func (r *replica) describe(d *decoder, data []byte) (note string, err error) {
	var now state
	r.skipped = r.skipped[:0]
	seq, err := r.Apply(data, &now)
	switch {
	case errors.Is(err, snapshot.ErrStale):
		return "it is no newer than an earlier snapshot, so a client drops it", nil
	case errors.Is(err, snapshot.ErrNoBaseline) && r.misfit:
		return "this snapshot's baseline did not fit the schema, or the capture lacks it", nil
	case errors.Is(err, snapshot.ErrNoBaseline) && !r.started:
		return "the capture starts after this snapshot's baseline, so the state is unknown until a full snapshot comes", nil
	case errors.Is(err, snapshot.ErrNoBaseline):
		return fmt.Sprintf("the capture lacks this snapshot's baseline; the last that could be applied was %d", r.newest), nil
	case err != nil:
		r.misfit = true
		return "", err
	}
	r.newest, r.started = seq, true
	if d.muted > 0 {
		return "", nil
	}
	d.member("seq")
	d.integer(int64(seq))
	d.member("baseline")
	if baselineAge(data) == 0 {
		d.either("none", "null")
	} else {
		d.integer(int64(seq - baselineAge(data)))
	}
	r.entities(d, "came", r.Came())
	r.entities(d, "went", r.Went())
	if len(r.skipped) > 0 {
		d.member("unknown")
		d.list(len(r.skipped), func(i int) bool {
			d.word(fmt.Sprintf("%s.$ext%d", r.skipped[i].table.Path, r.skipped[i].id))
			return true
		})
	}
	root := r.declared.Snapshot.Tables[0]
	return "", d.body(root.Path, func() bool { return d.node(now.tables, root.Row, row{root, 0}) })
}

// baselineAge returns how much older the baseline of a valid snapshot is, or 0 if it has
// none. That is the number after the first 16 bits, and is under 64. A snapshot whose first
// bit is set is the ordinary message, which builds on nothing.
func baselineAge(data []byte) uint32 {
	if data[0] >= 0x80 {
		return 0
	}
	c := cursor.New(append(slices.Clone(data[2:min(len(data), 4)]), 0))
	next := uint16(c.Uint(2, true))
	zeros := bits.LeadingZeros16(next)
	return uint32(next >> (16 - 2*zeros))
}

// entities writes those that came or went, if there are any, as in "Teams[1].Players[7]".
func (r *replica) entities(d *decoder, label string, all iter.Seq[snapshot.Entity]) {
	count := 0
	for entity := range all {
		count++
		if count == 1 {
			d.member(label)
			d.both("[")
		}
		if d.shown(count, 1) == count {
			d.next()
			d.word(r.entityName(entity))
		}
	}
	if count > 0 {
		d.more(count - d.shown(count, 1))
		d.both("]")
	}
}

func (r *replica) entityName(entity snapshot.Entity) string {
	tables := r.declared.Snapshot.Tables
	t := tables[1+slices.IndexFunc(tables[1:], func(t *schema.Table) bool { return t.Path == entity.List })]
	name, keys := "", append(entity.Within, entity.Key)
	for ; t.Parent != nil && len(keys) > 0; t, keys = t.Parent, keys[:len(keys)-1] {
		field := strings.TrimPrefix(t.Path[len(t.Parent.Path):], "[]")
		name = fmt.Sprintf("%s[%s]%s", field, appendInteger(nil, t.Key.Type, uint64(keys[len(keys)-1])), name)
	}
	return strings.TrimPrefix(name, ".")
}
