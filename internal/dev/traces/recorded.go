package traces

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// Credit goes with every figure that is measured on the recorded traces.
const Credit = "crowd: HERMES run bot-360-160-160, Forschungszentrum Jülich, by way of crowdbotp/OpenTraj. " +
	"football: Last Row (@lastrowview), from Friends of Tracking. cubes: simulated with Rapier."

// readRecorded reads dir/name.csv.gz, whose rows are a tick, an ID and at least that
// many numbers, and calls add for each row after the heading.
func readRecorded[T any](dir, name string, numbers int, add func(state *T, id uint32, values []float32)) ([]T, error) {
	file, err := os.Open(filepath.Join(dir, name+".csv.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	table := csv.NewReader(text)
	table.FieldsPerRecord = 2 + numbers
	rows, err := table.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	var states []T
	for i := 1; i < len(rows); i++ {
		values := make([]float32, len(rows[i]))
		for j, field := range rows[i] {
			value, err := strconv.ParseFloat(field, 32)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file.Name(), i+1, err)
			}
			values[j] = float32(value)
		}
		if i == 1 || rows[i][0] != rows[i-1][0] {
			states = append(states, *new(T))
		}
		add(&states[len(states)-1], uint32(values[1]), values[2:])
	}
	if len(states) == 0 {
		return nil, fmt.Errorf("%s has no rows", file.Name())
	}
	return states, nil
}

// ReadCrowd reads a recording of positions from dir/name.csv.gz.
func ReadCrowd(dir, name string) ([]Crowd, error) {
	return readRecorded(dir, name, 3, func(c *Crowd, id uint32, v []float32) {
		c.Walkers = append(c.Walkers, Walker{ID: id, X: v[0], Y: v[1], Z: v[2]})
	})
}

// ReadPile reads a recording of positions and rotations from dir/name.csv.gz.
func ReadPile(dir, name string) ([]Pile, error) {
	return readRecorded(dir, name, 7, func(p *Pile, id uint32, v []float32) {
		p.Bodies = append(p.Bodies, Body{ID: id, X: v[0], Y: v[1], Z: v[2], QX: v[3], QY: v[4], QZ: v[5], QW: v[6]})
	})
}
