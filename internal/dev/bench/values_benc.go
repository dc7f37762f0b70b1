package main

import (
	bstd "github.com/deneonet/benc/std"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/message"
)

// These loop by hand, which is faster than benc's slice helpers.

func bencSnapshot(buf []byte, s *entity.Snapshot) []byte {
	size := bstd.SizeUint32() + bstd.SizeUint(uint(len(s.Entities)))
	for i := range s.Entities {
		size += bstd.SizeUint32() + bstd.SizeByte() + 4*bstd.SizeFloat32() + bstd.SizeInt16() + bstd.SizeBool() + bstd.SizeString(s.Entities[i].Name)
	}
	b := resized(buf, size)
	n := bstd.MarshalUint32(0, b, s.Tick)
	n = bstd.MarshalUint(n, b, uint(len(s.Entities)))
	for i := range s.Entities {
		e := &s.Entities[i]
		n = bstd.MarshalUint32(n, b, e.ID)
		n = bstd.MarshalByte(n, b, e.Kind)
		n = bstd.MarshalFloat32(n, b, e.X)
		n = bstd.MarshalFloat32(n, b, e.Y)
		n = bstd.MarshalFloat32(n, b, e.Z)
		n = bstd.MarshalFloat32(n, b, e.Yaw)
		n = bstd.MarshalInt16(n, b, e.Health)
		n = bstd.MarshalBool(n, b, e.Alive)
		n = bstd.MarshalString(n, b, e.Name)
	}
	return b[:n]
}

func unbencSnapshot(b []byte, s *entity.Snapshot) (err error) {
	var n int
	var count uint
	n, s.Tick, err = bstd.UnmarshalUint32(n, b)
	if err != nil {
		return err
	}
	n, count, err = bstd.UnmarshalUint(n, b)
	if err != nil {
		return err
	}
	if count > uint(len(b)/minEntitySize) {
		return message.ErrTruncated
	}
	s.Entities = resized(s.Entities, int(count))
	for i := range s.Entities {
		e := &s.Entities[i]
		n, e.ID, err = bstd.UnmarshalUint32(n, b)
		if err != nil {
			return err
		}
		n, e.Kind, err = bstd.UnmarshalByte(n, b)
		if err != nil {
			return err
		}
		n, e.X, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Y, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Z, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Yaw, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Health, err = bstd.UnmarshalInt16(n, b)
		if err != nil {
			return err
		}
		n, e.Alive, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		n, e.Name, err = bstd.UnmarshalString(n, b)
		if err != nil {
			return err
		}
	}
	return nil
}
