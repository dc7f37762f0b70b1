//go:build interop

// These tests hold each client language to the model. Package runner says how to run them.

package shapes

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/runner"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestInteropProperties(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		all := wiretest.Properties{}
		for _, m := range messages {
			all[m.Name] = func(t *rapid.T) {
				d := drawer(t)
				anyText := bytesOf(t, m, d.Value(m.Type))
				d.UTF8 = true
				v := c.Holdable(m, d.Value(m.Type))
				c.Write(t, m, v)
				good := bytesOf(t, m, v)
				for _, content := range [][]byte{bytesOf(t, m, d.Value(m.Type)), d.Damaged(m.Type), good, anyText} {
					c.Read(t, "reread", m, content)
				}
				c.Read(t, "read", m, good)
				c.Read(t, "read", m, d.Damaged(m.Type))
				d.Faulty = true
				c.Write(t, m, c.Holdable(m, d.Value(m.Type)))
			}
		}
		all.Check(t)
	})
}

func TestInteropEveryCutAndChangedByte(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for _, m := range messages {
			t.Run(m.Name, func(t *testing.T) {
				for _, content := range nearMisses(bytesOf(t, m, m.Sample())) {
					c.Read(t, "reread", m, content)
				}
				for _, content := range cuts(bytesOf(t, m, m.Sample())) {
					c.ReadOneFault(t, m, content)
				}
				for _, content := range m.Extremes() {
					c.Read(t, "reread", m, content)
				}
				c.Read(t, "reread", m, bytesOf(t, m, m.Zero()))
			})
		}
	})
}

func TestInteropLimits(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for over := range 2 {
			values := atLimits(over)
			for _, field := range slices.Sorted(maps.Keys(values)) {
				t.Run(field, func(t *testing.T) {
					m := modelOf(values[field])
					v := m.ValueOf(values[field])
					if over > 0 {
						c.WriteOneFault(t, m, v)
						return
					}
					c.Write(t, m, v)
					c.Read(t, "read", m, bytesOf(t, m, v))
				})
			}
		}
	})
}

// twoFaults names the one vector for which a client may report another fault than the row gives.
const twoFaults = "a count over max, and over the bytes left"

// The other tests hold the model to these rows, so here it stands for them.
func TestInteropVectors(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for _, vectors := range []wiretest.Vectors[vector]{loadVectors(t, "declared"), loadVectors(t, "released"), valueVectors(t)} {
			eachRow(t, slices.Concat(vectors.Decodable(), vectors.Invalid), func(t *testing.T, row vector) {
				c.Read(t, "read", messageNamed(t, row.Message), row.Wire)
				if row.Name != twoFaults {
					c.ReadOneFault(t, messageNamed(t, row.Message), row.Wire)
				}
			})
			eachRow(t, vectors.Valid, func(t *testing.T, row vector) {
				m := messageNamed(t, row.Message)
				v, _ := m.Decode(row.Wire)
				c.Write(t, m, c.Holdable(m, v))
			})
		}
	})
}

// Each element takes a byte or two, and dozens of times that as objects.
func TestInteropManyTinyElements(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for field, count := range map[string]int{"Shelves": 40_000, "Tables": 25_000} {
			c.Read(t, "read", messageNamed(t, "Hungry"), hungry(field, count))
		}
	})
}

func TestInteropDepth(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for i, deepest := range nestings(100) {
			m := modelOf(deepest)
			c.WriteOneFault(t, m, m.ValueOf(nestings(101)[i]))
			c.Write(t, m, m.ValueOf(deepest))
			c.ReadOneFault(t, m, deepContents(101)[i])
			c.ReadOneFault(t, m, deepContents(2000)[i])
			c.Read(t, "reread", m, deepContents(100)[i])
		}
	})
}
