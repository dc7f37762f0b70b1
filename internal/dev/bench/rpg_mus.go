package main

import (
	"time"

	"github.com/mus-format/mus-go/ord"
	"github.com/mus-format/mus-go/unsafe"
	"github.com/mus-format/mus-go/varint"

	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
	"github.com/gamewire/gamewire/message"
)

// These call mus-go's serializers for single values in one loop, and so spare the calls
// through its serializers for slices, maps and pointers. Numbers go through package
// unsafe, its fastest. Strings do not, since they would then point into the input.

func musInput(buf []byte, v *rpg.Input) []byte {
	b, n := resized(buf, unsafe.Uint32.Size(0)+3*unsafe.Float32.Size(0)+unsafe.Bool.Size(false)), 0
	n += unsafe.Uint32.Marshal(v.Seq, b[n:])
	n += unsafe.Float32.Marshal(v.Move.X, b[n:])
	n += unsafe.Float32.Marshal(v.Move.Y, b[n:])
	n += unsafe.Float32.Marshal(v.Move.Z, b[n:])
	n += unsafe.Bool.Marshal(v.Attack, b[n:])
	return b[:n]
}

func unmusInput(b []byte, v *rpg.Input) (err error) {
	var n, used int
	v.Seq, used, err = unsafe.Uint32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	v.Move.X, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	v.Move.Y, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	v.Move.Z, used, err = unsafe.Float32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	v.Attack, _, err = unsafe.Bool.Unmarshal(b[n:])
	return err
}

func musWorld(buf []byte, v *rpg.Snapshot) []byte {
	size := unsafe.Uint32.Size(0) + unsafe.Int64.Size(0) + varint.PositiveInt.Size(len(v.Entities))
	for i := range v.Entities {
		size += unsafe.Uint32.Size(0) + unsafe.Int32.Size(0) + 7*unsafe.Float32.Size(0) +
			2*unsafe.Uint16.Size(0) + unsafe.Byte.Size(0) + unsafe.Bool.Size(false)
		if v.Entities[i].Target != nil {
			size += unsafe.Uint32.Size(0)
		}
	}
	b, n := resized(buf, size), 0
	n += unsafe.Uint32.Marshal(v.Tick, b[n:])
	n += unsafe.Int64.Marshal(v.Time.UnixMicro(), b[n:])
	n += varint.PositiveInt.Marshal(len(v.Entities), b[n:])
	for i := range v.Entities {
		e := &v.Entities[i]
		n += unsafe.Uint32.Marshal(uint32(e.ID), b[n:])
		n += unsafe.Int32.Marshal(int32(e.Kind), b[n:])
		n += unsafe.Float32.Marshal(e.Pos.X, b[n:])
		n += unsafe.Float32.Marshal(e.Pos.Y, b[n:])
		n += unsafe.Float32.Marshal(e.Pos.Z, b[n:])
		n += unsafe.Float32.Marshal(e.Vel.X, b[n:])
		n += unsafe.Float32.Marshal(e.Vel.Y, b[n:])
		n += unsafe.Float32.Marshal(e.Vel.Z, b[n:])
		n += unsafe.Float32.Marshal(e.Yaw, b[n:])
		n += unsafe.Uint16.Marshal(e.HP, b[n:])
		n += unsafe.Uint16.Marshal(e.MaxHP, b[n:])
		n += unsafe.Byte.Marshal(byte(e.Anim), b[n:])
		n += unsafe.Bool.Marshal(e.Target != nil, b[n:])
		if e.Target != nil {
			n += unsafe.Uint32.Marshal(uint32(*e.Target), b[n:])
		}
	}
	return b[:n]
}

func unmusWorld(b []byte, v *rpg.Snapshot) (err error) {
	var n, used int
	var micros int64
	v.Tick, used, err = unsafe.Uint32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	micros, used, err = unsafe.Int64.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	var count int
	count, used, err = varint.PositiveInt.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	if uint(count) > uint(len(b)) {
		return message.ErrTruncated
	}
	v.Time, v.Entities = time.UnixMicro(micros).UTC(), resized(v.Entities, count)
	for i := range v.Entities {
		e := &v.Entities[i]
		var kind int32
		var present bool
		*(*uint32)(&e.ID), used, err = unsafe.Uint32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		kind, used, err = unsafe.Int32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Pos.X, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Pos.Y, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Pos.Z, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Vel.X, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Vel.Y, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Vel.Z, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Yaw, used, err = unsafe.Float32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.HP, used, err = unsafe.Uint16.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.MaxHP, used, err = unsafe.Uint16.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		*(*byte)(&e.Anim), used, err = unsafe.Byte.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		present, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		e.Kind, e.Target = rpg.EntityKind(kind), nil
		if present {
			e.Target = new(rpg.EntityID)
			*(*uint32)(e.Target), used, err = unsafe.Uint32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
		}
	}
	return nil
}

func musInventory(buf []byte, v *rpg.Inventory) []byte {
	size := unsafe.Int32.Size(0) + varint.PositiveInt.Size(len(v.Slots))
	for _, item := range v.Slots {
		size += 2*unsafe.Byte.Size(0) + unsafe.Uint32.Size(0) + unsafe.Int32.Size(0) + 4*unsafe.Bool.Size(false)
		if item.CustomName != nil {
			size += ord.String.Size(*item.CustomName)
		}
		if item.Durability != nil {
			size += unsafe.Uint16.Size(0)
		}
		if item.Enchant != nil {
			size += ord.String.Size(item.Enchant.Name) + unsafe.Byte.Size(0)
		}
		if item.ExpiresAt != nil {
			size += unsafe.Int64.Size(0)
		}
		switch item.Data.(type) {
		case rpg.Weapon:
			size += 2*unsafe.Int32.Size(0) + unsafe.Float32.Size(0)
		case rpg.Potion:
			size += unsafe.Int32.Size(0) + unsafe.Int64.Size(0)
		case rpg.Key:
			size += unsafe.Uint32.Size(0)
		}
	}
	b, n := resized(buf, size), 0
	n += unsafe.Int32.Marshal(int32(v.Gold), b[n:])
	n += varint.PositiveInt.Marshal(len(v.Slots), b[n:])
	for slot, item := range v.Slots {
		n += unsafe.Byte.Marshal(byte(slot), b[n:])
		n += unsafe.Uint32.Marshal(item.ID, b[n:])
		n += unsafe.Int32.Marshal(int32(item.Count), b[n:])
		n += unsafe.Bool.Marshal(item.CustomName != nil, b[n:])
		if item.CustomName != nil {
			n += ord.String.Marshal(*item.CustomName, b[n:])
		}
		n += unsafe.Bool.Marshal(item.Durability != nil, b[n:])
		if item.Durability != nil {
			n += unsafe.Uint16.Marshal(*item.Durability, b[n:])
		}
		n += unsafe.Bool.Marshal(item.Enchant != nil, b[n:])
		if item.Enchant != nil {
			n += ord.String.Marshal(item.Enchant.Name, b[n:])
			n += unsafe.Byte.Marshal(item.Enchant.Level, b[n:])
		}
		n += unsafe.Bool.Marshal(item.ExpiresAt != nil, b[n:])
		if item.ExpiresAt != nil {
			n += unsafe.Int64.Marshal(item.ExpiresAt.UnixMicro(), b[n:])
		}
		switch data := item.Data.(type) {
		case rpg.Weapon:
			n += unsafe.Byte.Marshal(1, b[n:])
			n += unsafe.Int32.Marshal(int32(data.MinDamage), b[n:])
			n += unsafe.Int32.Marshal(int32(data.MaxDamage), b[n:])
			n += unsafe.Float32.Marshal(data.Speed, b[n:])
		case rpg.Potion:
			n += unsafe.Byte.Marshal(2, b[n:])
			n += unsafe.Int32.Marshal(int32(data.Heal), b[n:])
			n += unsafe.Int64.Marshal(int64(data.Duration), b[n:])
		case rpg.Key:
			n += unsafe.Byte.Marshal(3, b[n:])
			n += unsafe.Uint32.Marshal(uint32(data.Door), b[n:])
		default:
			n += unsafe.Byte.Marshal(0, b[n:])
		}
	}
	return b[:n]
}

func unmusInventory(b []byte, v *rpg.Inventory) (err error) {
	var n, used int
	var gold int32
	gold, used, err = unsafe.Int32.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	var count int
	count, used, err = varint.PositiveInt.Unmarshal(b[n:])
	if err != nil {
		return err
	}
	n += used
	if uint(count) > uint(len(b)) {
		return message.ErrTruncated
	}
	v.Gold, v.Slots = int(gold), make(map[rpg.Slot]rpg.Item, count)
	for range count {
		var slot, variant byte
		var item rpg.Item
		var first, second int32
		var long int64
		var present bool
		slot, used, err = unsafe.Byte.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		item.ID, used, err = unsafe.Uint32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		first, used, err = unsafe.Int32.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		item.Count = int(first)
		present, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		if present {
			item.CustomName = new(string)
			*item.CustomName, used, err = ord.String.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
		}
		present, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		if present {
			item.Durability = new(uint16)
			*item.Durability, used, err = unsafe.Uint16.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
		}
		present, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		if present {
			item.Enchant = new(rpg.Enchantment)
			item.Enchant.Name, used, err = ord.String.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			item.Enchant.Level, used, err = unsafe.Byte.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
		}
		present, used, err = unsafe.Bool.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		if present {
			long, used, err = unsafe.Int64.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			expires := time.UnixMicro(long).UTC()
			item.ExpiresAt = &expires
		}
		variant, used, err = unsafe.Byte.Unmarshal(b[n:])
		if err != nil {
			return err
		}
		n += used
		switch variant {
		case 1:
			var speed float32
			first, used, err = unsafe.Int32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			second, used, err = unsafe.Int32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			speed, used, err = unsafe.Float32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			item.Data = rpg.Weapon{MinDamage: int(first), MaxDamage: int(second), Speed: speed}
		case 2:
			first, used, err = unsafe.Int32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			long, used, err = unsafe.Int64.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			item.Data = rpg.Potion{Heal: int(first), Duration: time.Duration(long)}
		case 3:
			var door uint32
			door, used, err = unsafe.Uint32.Unmarshal(b[n:])
			if err != nil {
				return err
			}
			n += used
			item.Data = rpg.Key{Door: rpg.EntityID(door)}
		}
		v.Slots[rpg.Slot(slot)] = item
	}
	return nil
}
