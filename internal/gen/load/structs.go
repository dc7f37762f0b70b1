package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// record is a struct type, with each wire form that tag options have given it.
type record struct {
	origin *origin
	err    error // why a struct of another package cannot be sent

	forms       []*schema.Struct // the first is under no option
	options     []numbers        // of each form
	byOptions   map[numbers]*schema.Struct
	bySignature map[string]*schema.Struct
}

func (l *loader) structOf(t types.Type, fields *types.Struct, n numbers, at *origin) (*schema.Type, error) {
	r := l.records[identity(t)]
	if r == nil {
		r = &record{origin: at, byOptions: map[numbers]*schema.Struct{}, bySignature: map[string]*schema.Struct{}}
		if _, named := t.(*types.Named); !named {
			r.origin = &origin{parent: at, anonymous: fields}
		}
		l.addForm(r, t, fields, numbers{})
		l.records[identity(t)] = r
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.byOptions[n] == nil {
		l.addForm(r, t, fields, n)
	}
	s := r.byOptions[n]
	return &schema.Type{Kind: schema.KindStruct, Struct: s, Go: s.Go}, nil
}

// addForm loads a struct under the options n. Options that change none of its
// bytes give no new form.
func (l *loader) addForm(r *record, t types.Type, fields *types.Struct, n numbers) {
	s := &schema.Struct{Fields: []*schema.Field{}}
	outer := l.source
	l.source = &s.Source
	defer func() { l.source = outer }()
	if named, ok := t.(*types.Named); ok {
		s.Doc, s.Go.Code = l.docAt(named.Obj().Pos()), l.spell(named)
		l.restateType(&s.Source, named)
	}
	s.Go.Size, s.Go.Locks = l.memoryOf(t).size, l.memoryOf(t).locks

	var foreign []error
	for i := range fields.NumFields() {
		v := fields.Field(i)
		err := l.addField(s, t, v, fields.Tag(i), n, &origin{parent: r.origin, field: v.Name()})
		if err == nil {
			continue
		}
		subject := r.origin.name(false) + "." + v.Name()
		if v.Pkg() == l.pkg {
			l.refuse(l.where(v.Pos()), subject, err)
			continue
		}
		// The user may not be able to change this package, so their own field is blamed.
		for _, fault := range split(err) {
			foreign = append(foreign, fmt.Errorf("%s.%s: %v", v.Pkg().Name(), subject, fault))
		}
	}
	l.checkFields(s, r.origin.name(false))
	r.err = errors.Join(foreign...)

	var parts []string
	for _, f := range s.Fields {
		parts = append(parts, signature(f.Type))
	}
	key := strings.Join(parts, ";")
	if r.bySignature[key] == nil {
		r.bySignature[key], r.forms, r.options = s, append(r.forms, s), append(r.options, n)
	}
	r.byOptions[n] = r.bySignature[key]
}

// signature is equal for two nodes of one Go type if their bytes are.
func signature(t *schema.Type) string {
	if t == nil {
		return ""
	}
	return fmt.Sprintf("(%s %g %p %s %s)", t.Encoding, t.Step, t.Struct, signature(t.Key), signature(t.Elem))
}

// addField adds v to s, a form of owner, unless it is skipped. A field that is refused is added as a
// byte, so that the checks of s as a whole can still run.
func (l *loader) addField(s *schema.Struct, owner types.Type, v *types.Var, tag string, outer numbers, at *origin) error {
	o, tagErr := parseTag(tag)
	if o.skip {
		s.Go.Skips = true
		return nil
	}
	if o.extension {
		// One list holds the values of all instances, which may be under different options.
		outer = numbers{}
	}
	f := &schema.Field{
		Name: v.Name(), Was: o.was, Key: o.key, Ext: o.id,
		Doc: l.docAt(v.Pos()), Position: l.where(v.Pos()), Embedded: v.Embedded(),
	}
	o.asBody = o.asBody || l.leadsBack(owner, v.Type(), o.extension)
	t, typeErr := l.fieldType(v, o, outer, at)
	var useErr error
	_, embedsStruct := v.Type().Underlying().(*types.Struct)
	switch {
	case v.Name() == "_" && len(o.was) > 0:
		useErr = l.retire(f, v, typeErr == nil)
	case v.Name() == "_":
		typeErr, useErr = nil, errors.New(`a blank field cannot be read; add was=OldName to its tag if it is retired, name it to send it as padding, or tag it wire:"-"`)
	case !v.Exported() && v.Pkg() != l.pkg:
		typeErr, useErr = nil, errors.New(`it is unexported, so its data would be lost; send the value as a number, a string or a struct of your own, or tag the field wire:"-"`)
	case typeErr != nil && !v.Exported() && !o.send:
		typeErr, useErr = nil, errors.New(`it is unexported, and cannot be sent as it is; tag it wire:"-"`)
	case !v.Exported() && !o.send && !(v.Embedded() && embedsStruct) && tagErr == nil:
		useErr = errors.New(`it is unexported, and may be private; add send to its wire tag to send it, or tag it wire:"-"`)
	case o.asBody && typeErr == nil && !t.Innermost().IsBody():
		useErr = errors.New("body is for a field that holds a struct, outside any union; drop it")
	case o.key && o.extension:
		useErr = errors.New("a key cannot be an extension, since every peer needs it; drop one of the two")
	case o.key && typeErr == nil && (!t.Kind.IsInteger() || t.Kind == schema.KindTime || t.Kind == schema.KindDuration):
		useErr = errors.New("a key is an integer; drop key, or move it to an integer field")
	}
	f.Type = cmp.Or(t, &schema.Type{Kind: schema.KindUint8})
	f.Unexported = l.unexportedIn(f.Type)
	s.Go.Skips = s.Go.Skips || f.Type.Go.Skips
	if o.extension {
		f.Required = !o.optional && f.Type.Kind != schema.KindOptional
		s.Extensions = append(s.Extensions, f)
	} else {
		s.Fields = append(s.Fields, f)
	}
	return errors.Join(tagErr, useErr, typeErr)
}

// fieldType returns the node of v's type under its tag.
func (l *loader) fieldType(v *types.Var, o options, outer numbers, at *origin) (*schema.Type, error) {
	if o.asBody {
		// The types that are open may come again, since loading stops at the body.
		open := l.open
		l.open = nil
		defer func() { l.open = open }()
	}
	under := func(n numbers) (*schema.Type, error) {
		n.body = o.asBody
		t, err := l.typeOf(v.Type(), n, at)
		if err != nil {
			return nil, l.explain(err, v.Pos())
		}
		return t, applyCount(t, o, n)
	}
	t, err := under(o.within(outer))
	if err != nil || o.numbers == (numbers{}) {
		return t, err
	}
	// An option that changes no byte is a mistake, and the user would not get the
	// format that they expect. A single byte is big-endian enough.
	bare, _ := under(numbers{})
	for _, option := range o.each() {
		tagged, _ := under(option)
		switch {
		case option.integers == schema.Zigzag && t.Kind.IsInteger() && !t.Kind.IsSigned():
			err = errors.Join(err, errors.New("zigzag is for signed integers; use varint"))
		case signature(tagged) == signature(bare) && !(option.bigEndian && t.Kind.Width() == 1):
			err = errors.Join(err, fmt.Errorf("%v changes nothing here: %s; drop it", option, option.scope()))
		}
	}
	return t, err
}

// scope says what the first of n's options applies to.
func (n numbers) scope() string {
	what := "integers"
	if n.bigEndian {
		what = "numbers and len16 or len32 counts"
	} else if n.step != 0 {
		what = "floats"
	}
	return "it is for " + what + ", outside any union, body or extension within the field"
}

// checkFields refuses tags that contradict another field's.
func (l *loader) checkFields(s *schema.Struct, name string) {
	promoteKeys(s)
	nameRetired(s)
	var key *schema.Field
	for _, f := range s.Fields {
		if f.Key && key != nil {
			l.refuse(f.Position, name+"."+f.Name, fmt.Errorf("%s is already the key; keep one", key.Name))
		} else if f.Key {
			key = f
		}
		for _, was := range f.Was {
			if slices.ContainsFunc(s.Fields, func(other *schema.Field) bool {
				return other != f && (other.Name == was || slices.Contains(other.Was, was))
			}) {
				l.refuse(f.Position, name+"."+f.Name, fmt.Errorf("another field is or was called %s too, so a swap of the two could not be seen; rename that one", was))
			}
		}
	}
}
