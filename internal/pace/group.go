package pace

// groupSize is how many queues share a goroutine in a Group. It is small, so that a large
// broadcast still uses every core.
const groupSize = 16

// Group lets the receivers of a broadcast share goroutines.
//
// Starting a goroutine for each receiver adds a tenth to the cost of a small write. So idle
// queues that can write without blocking are linked into a list, and one goroutine drains them in
// turn. A queue whose peer is slow does not keep the others waiting.
type Group struct {
	first Queue
	len   int
}

// Add may hold back what is sent to c from now on. [Group.Start] must follow soon.
func (g *Group) Add(c conn) {
	if g.len == groupSize {
		g.Start()
	}
	q := Of(c)
	if q.Hold(g.first) {
		g.first = q
		g.len++
	}
}

// Start begins to write what was held back, and leaves g empty.
func (g *Group) Start() {
	if g.first != nil {
		g.first.Release()
	}
	*g = Group{}
}
