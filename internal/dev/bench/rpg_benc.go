package main

import (
	"time"

	bstd "github.com/deneonet/benc/std"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
	"github.com/gamewire/gamewire/message"
)

// These call benc's functions for single values in one loop, and so spare the calls
// through its helpers for slices and maps. Numbers have fixed sizes, and strings are copied.

func bencInput(buf []byte, v *rpg.Input) []byte {
	b, n := resized(buf, bstd.SizeUint32()+3*bstd.SizeFloat32()+bstd.SizeBool()), 0
	n = bstd.MarshalUint32(n, b, v.Seq)
	n = bstd.MarshalFloat32(n, b, v.Move.X)
	n = bstd.MarshalFloat32(n, b, v.Move.Y)
	n = bstd.MarshalFloat32(n, b, v.Move.Z)
	n = bstd.MarshalBool(n, b, v.Attack)
	return b[:n]
}

func unbencInput(b []byte, v *rpg.Input) (err error) {
	var n int
	n, v.Seq, err = bstd.UnmarshalUint32(n, b)
	if err != nil {
		return err
	}
	n, v.Move.X, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	n, v.Move.Y, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	n, v.Move.Z, err = bstd.UnmarshalFloat32(n, b)
	if err != nil {
		return err
	}
	_, v.Attack, err = bstd.UnmarshalBool(n, b)
	return err
}

func bencWorld(buf []byte, v *rpg.Snapshot) []byte {
	size := bstd.SizeUint32() + bstd.SizeInt64() + bstd.SizeUint(uint(len(v.Entities)))
	for i := range v.Entities {
		size += bstd.SizeUint32() + bstd.SizeInt32() + 7*bstd.SizeFloat32() +
			2*bstd.SizeUint16() + bstd.SizeByte() + bstd.SizeBool()
		if v.Entities[i].Target != nil {
			size += bstd.SizeUint32()
		}
	}
	b, n := resized(buf, size), 0
	n = bstd.MarshalUint32(n, b, v.Tick)
	n = bstd.MarshalInt64(n, b, v.Time.UnixMicro())
	n = bstd.MarshalUint(n, b, uint(len(v.Entities)))
	for i := range v.Entities {
		e := &v.Entities[i]
		n = bstd.MarshalUint32(n, b, uint32(e.ID))
		n = bstd.MarshalInt32(n, b, int32(e.Kind))
		n = bstd.MarshalFloat32(n, b, e.Pos.X)
		n = bstd.MarshalFloat32(n, b, e.Pos.Y)
		n = bstd.MarshalFloat32(n, b, e.Pos.Z)
		n = bstd.MarshalFloat32(n, b, e.Vel.X)
		n = bstd.MarshalFloat32(n, b, e.Vel.Y)
		n = bstd.MarshalFloat32(n, b, e.Vel.Z)
		n = bstd.MarshalFloat32(n, b, e.Yaw)
		n = bstd.MarshalUint16(n, b, e.HP)
		n = bstd.MarshalUint16(n, b, e.MaxHP)
		n = bstd.MarshalByte(n, b, byte(e.Anim))
		n = bstd.MarshalBool(n, b, e.Target != nil)
		if e.Target != nil {
			n = bstd.MarshalUint32(n, b, uint32(*e.Target))
		}
	}
	return b[:n]
}

func unbencWorld(b []byte, v *rpg.Snapshot) (err error) {
	var n int
	var micros int64
	n, v.Tick, err = bstd.UnmarshalUint32(n, b)
	if err != nil {
		return err
	}
	n, micros, err = bstd.UnmarshalInt64(n, b)
	if err != nil {
		return err
	}
	var count uint
	n, count, err = bstd.UnmarshalUint(n, b)
	if err != nil {
		return err
	}
	if count > uint(len(b)) {
		return message.ErrTruncated
	}
	v.Time, v.Entities = time.UnixMicro(micros).UTC(), resized(v.Entities, int(count))
	for i := range v.Entities {
		e := &v.Entities[i]
		var kind int32
		var present bool
		n, *(*uint32)(&e.ID), err = bstd.UnmarshalUint32(n, b)
		if err != nil {
			return err
		}
		n, kind, err = bstd.UnmarshalInt32(n, b)
		if err != nil {
			return err
		}
		n, e.Pos.X, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Pos.Y, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Pos.Z, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Vel.X, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Vel.Y, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Vel.Z, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.Yaw, err = bstd.UnmarshalFloat32(n, b)
		if err != nil {
			return err
		}
		n, e.HP, err = bstd.UnmarshalUint16(n, b)
		if err != nil {
			return err
		}
		n, e.MaxHP, err = bstd.UnmarshalUint16(n, b)
		if err != nil {
			return err
		}
		n, *(*byte)(&e.Anim), err = bstd.UnmarshalByte(n, b)
		if err != nil {
			return err
		}
		n, present, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		e.Kind, e.Target = rpg.EntityKind(kind), nil
		if present {
			e.Target = new(rpg.EntityID)
			n, *(*uint32)(e.Target), err = bstd.UnmarshalUint32(n, b)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func bencInventory(buf []byte, v *rpg.Inventory) []byte {
	size := bstd.SizeInt32() + bstd.SizeUint(uint(len(v.Slots)))
	for _, item := range v.Slots {
		size += 2*bstd.SizeByte() + bstd.SizeUint32() + bstd.SizeInt32() + 4*bstd.SizeBool()
		if item.CustomName != nil {
			size += bstd.SizeString(*item.CustomName)
		}
		if item.Durability != nil {
			size += bstd.SizeUint16()
		}
		if item.Enchant != nil {
			size += bstd.SizeString(item.Enchant.Name) + bstd.SizeByte()
		}
		if item.ExpiresAt != nil {
			size += bstd.SizeInt64()
		}
		switch item.Data.(type) {
		case rpg.Weapon:
			size += 2*bstd.SizeInt32() + bstd.SizeFloat32()
		case rpg.Potion:
			size += bstd.SizeInt32() + bstd.SizeInt64()
		case rpg.Key:
			size += bstd.SizeUint32()
		}
	}
	b, n := resized(buf, size), 0
	n = bstd.MarshalInt32(n, b, int32(v.Gold))
	n = bstd.MarshalUint(n, b, uint(len(v.Slots)))
	for slot, item := range v.Slots {
		n = bstd.MarshalByte(n, b, byte(slot))
		n = bstd.MarshalUint32(n, b, item.ID)
		n = bstd.MarshalInt32(n, b, int32(item.Count))
		n = bstd.MarshalBool(n, b, item.CustomName != nil)
		if item.CustomName != nil {
			n = bstd.MarshalString(n, b, *item.CustomName)
		}
		n = bstd.MarshalBool(n, b, item.Durability != nil)
		if item.Durability != nil {
			n = bstd.MarshalUint16(n, b, *item.Durability)
		}
		n = bstd.MarshalBool(n, b, item.Enchant != nil)
		if item.Enchant != nil {
			n = bstd.MarshalString(n, b, item.Enchant.Name)
			n = bstd.MarshalByte(n, b, item.Enchant.Level)
		}
		n = bstd.MarshalBool(n, b, item.ExpiresAt != nil)
		if item.ExpiresAt != nil {
			n = bstd.MarshalInt64(n, b, item.ExpiresAt.UnixMicro())
		}
		switch data := item.Data.(type) {
		case rpg.Weapon:
			n = bstd.MarshalByte(n, b, 1)
			n = bstd.MarshalInt32(n, b, int32(data.MinDamage))
			n = bstd.MarshalInt32(n, b, int32(data.MaxDamage))
			n = bstd.MarshalFloat32(n, b, data.Speed)
		case rpg.Potion:
			n = bstd.MarshalByte(n, b, 2)
			n = bstd.MarshalInt32(n, b, int32(data.Heal))
			n = bstd.MarshalInt64(n, b, int64(data.Duration))
		case rpg.Key:
			n = bstd.MarshalByte(n, b, 3)
			n = bstd.MarshalUint32(n, b, uint32(data.Door))
		default:
			n = bstd.MarshalByte(n, b, 0)
		}
	}
	return b[:n]
}

func unbencInventory(b []byte, v *rpg.Inventory) (err error) {
	var n int
	var gold int32
	n, gold, err = bstd.UnmarshalInt32(n, b)
	if err != nil {
		return err
	}
	var count uint
	n, count, err = bstd.UnmarshalUint(n, b)
	if err != nil {
		return err
	}
	if count > uint(len(b)) {
		return message.ErrTruncated
	}
	v.Gold, v.Slots = int(gold), make(map[rpg.Slot]rpg.Item, count)
	for range count {
		var slot, variant byte
		var item rpg.Item
		var first, second int32
		var long int64
		var present bool
		n, slot, err = bstd.UnmarshalByte(n, b)
		if err != nil {
			return err
		}
		n, item.ID, err = bstd.UnmarshalUint32(n, b)
		if err != nil {
			return err
		}
		n, first, err = bstd.UnmarshalInt32(n, b)
		if err != nil {
			return err
		}
		item.Count = int(first)
		n, present, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		if present {
			item.CustomName = new(string)
			n, *item.CustomName, err = bstd.UnmarshalString(n, b)
			if err != nil {
				return err
			}
		}
		n, present, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		if present {
			item.Durability = new(uint16)
			n, *item.Durability, err = bstd.UnmarshalUint16(n, b)
			if err != nil {
				return err
			}
		}
		n, present, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		if present {
			item.Enchant = new(rpg.Enchantment)
			n, item.Enchant.Name, err = bstd.UnmarshalString(n, b)
			if err != nil {
				return err
			}
			n, item.Enchant.Level, err = bstd.UnmarshalByte(n, b)
			if err != nil {
				return err
			}
		}
		n, present, err = bstd.UnmarshalBool(n, b)
		if err != nil {
			return err
		}
		if present {
			n, long, err = bstd.UnmarshalInt64(n, b)
			if err != nil {
				return err
			}
			expires := time.UnixMicro(long).UTC()
			item.ExpiresAt = &expires
		}
		n, variant, err = bstd.UnmarshalByte(n, b)
		if err != nil {
			return err
		}
		switch variant {
		case 1:
			var speed float32
			n, first, err = bstd.UnmarshalInt32(n, b)
			if err != nil {
				return err
			}
			n, second, err = bstd.UnmarshalInt32(n, b)
			if err != nil {
				return err
			}
			n, speed, err = bstd.UnmarshalFloat32(n, b)
			if err != nil {
				return err
			}
			item.Data = rpg.Weapon{MinDamage: int(first), MaxDamage: int(second), Speed: speed}
		case 2:
			n, first, err = bstd.UnmarshalInt32(n, b)
			if err != nil {
				return err
			}
			n, long, err = bstd.UnmarshalInt64(n, b)
			if err != nil {
				return err
			}
			item.Data = rpg.Potion{Heal: int(first), Duration: time.Duration(long)}
		case 3:
			var door uint32
			n, door, err = bstd.UnmarshalUint32(n, b)
			if err != nil {
				return err
			}
			item.Data = rpg.Key{Door: rpg.EntityID(door)}
		}
		v.Slots[rpg.Slot(slot)] = item
	}
	return nil
}
