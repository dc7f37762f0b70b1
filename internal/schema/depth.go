package schema

// A struct may contain itself through a variant or a body. Those have lengths and extension
// areas of their own, so sizes, areas and skipping all stop there. What is left to bound is
// how deep a value goes, which every codec counts as it enters a variant or a body.

// findDepths sets [Struct.Deep] and [Union.Counted]. It returns the structs in an order in
// which each follows those that it uses, but for those that lead back to it.
func findDepths(structs []*Struct) []*Struct {
	w := depthWalk{depths: map[*Struct]int{}}
	for _, s := range structs {
		w.depthOf(s)
	}
	visited := map[*Struct]bool{}
	for _, s := range structs {
		if s.Deep {
			countUnions(s, visited)
		}
	}
	return w.order
}

type depthWalk struct {
	depths map[*Struct]int // how many variants and bodies can nest in each, up to tooDeep
	order  []*Struct
}

const tooDeep = MaxDepth + 1

func (w *depthWalk) depthOf(s *Struct) int {
	if depth, seen := w.depths[s]; seen {
		return depth
	}
	w.depths[s] = tooDeep // for whatever leads back to s
	depth := 0
	for _, f := range s.AllFields() {
		t := f.Type.Innermost()
		for _, inner := range t.Structs() {
			if t.isInline() {
				depth = max(depth, w.depthOf(inner))
			} else {
				depth = max(depth, min(w.depthOf(inner)+1, tooDeep))
			}
		}
	}
	w.depths[s] = depth
	s.Deep = depth == tooDeep
	w.order = append(w.order, s)
	return depth
}

func countUnions(s *Struct, visited map[*Struct]bool) {
	if visited[s] {
		return
	}
	visited[s] = true
	for _, f := range s.AllFields() {
		t := f.Type.Innermost()
		if t.Union != nil {
			t.Union.Counted = true
		}
		for _, inner := range t.Structs() {
			countUnions(inner, visited)
		}
	}
}

// Structs returns t's struct, or those of its variants if it is a union.
func (t *Type) Structs() (all []*Struct) {
	if t.Struct != nil {
		return []*Struct{t.Struct}
	}
	if t.Union != nil {
		for _, v := range t.Union.Variants {
			all = append(all, v.Struct)
		}
	}
	return all
}
